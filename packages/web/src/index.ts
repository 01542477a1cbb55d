export { chatHandler } from './chat-handler.ts';
export type { Approval, RunEnd, UnfinishedCall, WebEvent } from './events.ts';
export type { Access, Grant, Handler, HandlerOptions } from './options.ts';
export { sseHandler } from './sse-handler.ts';
export type { UserContent } from './user-message.ts';

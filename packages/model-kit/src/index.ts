export {
  assistantMessage,
  classifyError,
  type FailedReply,
  isCall,
  isCallOutput,
  isFromModel,
  isMessage,
  retryAfterMs,
  textOf,
} from 'turnloop/internal';
export { withoutFetchTimeouts } from './fetch-timeouts.ts';
export type { HistoryRules } from './history.ts';
export { type MediaRules, urlMediaType } from './media.ts';
export { withoutRoundedNumbers } from './numbers.ts';
export type { OutputRules } from './output.ts';
export { type ProviderRules, type Respond, withRules } from './rules.ts';
export type { SchemaRules } from './schema.ts';
export { decodeText } from './text.ts';
export { ThinkTags } from './think-tags.ts';
export type { ToolRules } from './tools.ts';
export {
  type ChatTurn,
  isMedia,
  moveMedia,
  readableArguments,
  splitDataUrl,
  type ToolResult,
  toTurns,
  unreadableMedia,
} from './turns.ts';

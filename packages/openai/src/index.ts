export { type ChatOptions, openaiChat } from './chat/model.ts';
export type { DialectName } from './dialects/servers.ts';
export { type EmbeddingOptions, openaiEmbeddings } from './embeddings/model.ts';
export type { OpenAIClient } from './http/client-transport.ts';
export type { ConnectionOptions } from './http/endpoint.ts';
export { openaiResponses, type ResponsesOptions } from './responses/model.ts';

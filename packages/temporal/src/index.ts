export { type TemporalClient, temporalClient, type TemporalClientOptions } from './client.ts';
export { type NeedsContext, temporalWorker, type TemporalWorkerOptions, workflowsPath } from './worker.ts';
export type { TemporalResult } from './waiting.ts';
export type { SdkClient, SdkConnection, TemporalWorker } from './sdk.ts';

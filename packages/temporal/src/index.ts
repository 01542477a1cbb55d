export { type TemporalClient, temporalClient, type TemporalClientOptions } from './client.ts';
export { temporalWorker, type TemporalWorkerOptions, workflowsPath } from './worker.ts';
export type { TemporalResult } from './waiting.ts';
export type { TemporalWorker } from './sdk.ts';

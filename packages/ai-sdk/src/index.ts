export { type AiSdkOptions, fromAiSdk } from './model.ts';
export type { AiSdkModel } from './spec.ts';

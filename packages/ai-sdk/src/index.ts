export { type AiSdkOptions, fromAiSdk } from './model.ts';

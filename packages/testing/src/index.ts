export { type MockRequest, mockServer, type MockServer, type MockServerOptions } from './mock/server.ts';
export type { SavedRun } from './replay/saved.ts';
export {
  customToolCall,
  type Reply,
  type Script,
  type ScriptRequest,
  type Step,
  toolCall,
  toolSearch,
  type Turn,
  type TurnMaker,
} from './script.ts';
export { scriptedModel, type ScriptedModel, type ScriptedModelOptions } from './scripted-model.ts';
export { type ConformanceCase, storeConformance } from './store-conformance/index.ts';
export { fork, type ForkOptions } from './replay/fork.ts';
export { replay, type ReplayOptions, type ReplayResult } from './replay/replay.ts';

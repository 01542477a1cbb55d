export { Agent, type AnyAgent, type CompactionOptions, type InputGuardrail, type Instructions } from './agent/agent.ts';
export type { AgentBuilder } from './agent/builder.ts';
export type { Guardrail, GuardrailVerdict } from './agent/guardrail.ts';
export type { Plugin } from './agent/plugin.ts';
export {
  type ErrorCode,
  GuardrailError,
  type GuardrailStage,
  IncompleteResponseError,
  ProviderError,
  type ProviderErrorDetails,
  RefusalError,
  ToolError,
  TurnloopError,
} from './errors.ts';
export type { ContentPart, Item, RunInput, ToolDefinition } from './items.ts';
export type {
  ApprovalAnswer,
  Budget,
  CallStatus,
  Decision,
  Entry,
  Interruption,
  Price,
  PriceFunction,
  SafetyCheck,
} from './journal/entries.ts';
export type {
  AgentUpdatedStreamEvent,
  RawModelStreamEvent,
  RunItemEventName,
  RunItemStreamEvent,
  RunStreamEvent,
  ToolProgressEvent,
} from './journal/events.ts';
export type { FollowedEvent, FollowOptions } from './journal/follow.ts';
export { RunState } from './journal/state.ts';
export type { RunStatus } from './journal/view.ts';
export {
  FUNCTIONS_ONLY,
  type Model,
  type ModelEvent,
  type ModelFeatures,
  type ModelRequest,
  type ModelResponse,
  type ModelSettings,
  type ModelStream,
  type PendingResponse,
  type RetryOptions,
  type TokenUsage,
  type ToolChoice,
  type Usage,
} from './model/model.ts';
export type { Citation, CodeExecution, GeneratedImage, Source } from './run/hosted-results.ts';
export type { LifecycleEvent, LifecycleName } from './run/lifecycle.ts';
export type { Middleware, ResumeOptions, RunnerOptions, RunOptions, StartOptions } from './run/options.ts';
export type { ResumedRun, ResumeReadyOptions } from './run/ready.ts';
export type { RunResult, ToolCall } from './run/result.ts';
export { Runner } from './run/runner.ts';
export type { Runs } from './run/runs.ts';
export type { StreamedRun } from './run/streamed-run.ts';
export type { Infer, JsonSchema, Schema, StandardSchema } from './schema/schema.ts';
export { memoryStore } from './stores/memory.ts';
export type {
  Batch,
  DueQuery,
  DueWork,
  InboxChange,
  Lease,
  LeaseStatus,
  Post,
  PostStatus,
  RunQuery,
  RunStore,
  RunSummary,
  RunWait,
  StoredSummary,
} from './stores/store.ts';
export type { AgentToolOptions } from './tools/agent-tool.ts';
export { type Computer, type ComputerAction, computerTool, type ComputerToolOptions } from './tools/computer.ts';
export { customTool, type CustomToolFormat, type CustomToolOptions } from './tools/custom.ts';
export { functionTool, type FunctionToolOptions } from './tools/function.ts';
export { type HandoffOptions, type HistoryFilter, messagesOnly } from './tools/handoff.ts';
export { Connector, type HostedMcpOptions, hostedMcpTool, type McpToolFilter } from './tools/hosted-mcp.ts';
export {
  type AttributeFilter,
  codeInterpreterTool,
  type ContainerOptions,
  type FileSearchOptions,
  fileSearchTool,
  hostedShellTool,
  type ImageGenerationOptions,
  imageGenerationTool,
  programmaticToolCalling,
  type WebSearchOptions,
  webSearchTool,
} from './tools/hosted.ts';
export { toolNamespace, type ToolNamespaceOptions } from './tools/namespace.ts';
export { filePart, imagePart, type MediaSource } from './tools/output.ts';
export { applyPatchTool, type ApplyPatchToolOptions, type Editor, type PatchOperation } from './tools/patch.ts';
export { type SearchableGroup, type SearchableTool, searchTools } from './tools/ranker.ts';
export { type SearchContext, type ToolSearchOptions, toolSearchTool } from './tools/search.ts';
export { type Shell, type ShellAction, type ShellResult, shellTool, type ShellToolOptions } from './tools/shell.ts';
export type {
  ApprovalCallback,
  HostedTool,
  LocalTool,
  RunContext,
  SideEffects,
  Tool,
  ToolContext,
  ToolGroup,
  ToolGuardrail,
  ToolOptions,
} from './tools/tool.ts';

export { Agent, type AgentBuilder, type AnyAgent } from './agent/agent.ts';
export type { AgentToolOptions } from './agent/as-tool.ts';
export type { CompactionOptions, Instructions, Plugin } from './agent/config.ts';
export { type HandoffOptions, type HistoryFilter, messagesOnly } from './agent/handoff.ts';
export type { Middleware, MiddlewareNext, ModelCall, ToolInvocation } from './agent/middleware.ts';
export type { RawModelStreamEvent, RunStreamEvent, ToolProgressEvent } from './engine/events.ts';
export type { LifecycleEvent, LifecycleName, LifecyclePayloads, ToolEvent } from './engine/lifecycle.ts';
export type { LiveOptions, SharedOptions } from './engine/options.ts';
export type {
  ApprovalAnswer,
  Budget,
  CallStatus,
  Decision,
  EarlierOutcome,
  Entry,
  EntryBody,
  Fingerprint,
  HistoryEdit,
  Interruption,
  ItemAuthor,
  LoadedTool,
  RunDriver,
  RunStarted,
  SessionBase,
  SideEffects,
  Spending,
  StepKind,
  SummaryProgress,
} from './journal/entries.ts';
export type {
  AgentUpdatedStreamEvent,
  EventOrigin,
  ItemEventFields,
  ItemEvents,
  JournalEvent,
  RunItemEventName,
  RunItemStreamEvent,
  RunWait,
} from './journal/events.ts';
export { RunState } from './journal/state.ts';
export type { RunStatus } from './journal/view.ts';
export {
  IncompleteResponseError,
  InvalidOutputError,
  ProviderError,
  type ProviderErrorDetails,
  RefusalError,
} from './model/errors.ts';
export {
  FUNCTIONS_ONLY,
  type Model,
  type ModelEvent,
  type ModelFeatures,
  type ModelRequest,
  type ModelResponse,
  type ModelStream,
  type PendingResponse,
  type RetryOptions,
} from './model/model.ts';
export type { OptionsFor, ResumeOptions, RunnerOptions, RunOptions, StartOptions } from './runner/options.ts';
export type { PartialOutput } from './runner/partial-output.ts';
export type { SendOptions } from './runner/posting.ts';
export type { BlockedRun } from './runner/preflight.ts';
export type {
  ContextOfAgents,
  ContextOption,
  OptionsWithContext,
  ResumedRun,
  ResumeReadyOptions,
} from './runner/ready.ts';
export type { ResultFields, RunResult, ToolCall } from './runner/result.ts';
export { type ResumeArguments, type RunArguments, Runner, type WorkflowArguments } from './runner/runner.ts';
export type { ListQuery, Runs, UnreadMessage } from './runner/runs.ts';
export type { Schedule } from './runner/schedules.ts';
export type { StreamedRun } from './runner/streamed-run.ts';
export type { RunWorker, WorkOptions } from './runner/worker.ts';
export type {
  Infer,
  JsonSchema,
  ParsedArguments,
  Schema,
  SchemaIssue,
  SchemaValidation,
  StandardSchema,
} from './schema/types.ts';
export { encrypted } from './store/encrypted.ts';
export type { FollowedEvent, FollowOptions } from './store/follow.ts';
export type { MessageMode } from './store/inbox.ts';
export { memoryStore } from './store/memory.ts';
export type { EncryptionKey, EncryptionOptions, KeyOwner } from './store/sealing.ts';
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
  StoredSummary,
} from './store/store.ts';
export type { RunContext, ToolContext } from './tools/context.ts';
export type { Guardrail, GuardrailVerdict, InputGuardrail, TextGuardrail } from './tools/guardrail.ts';
export {
  type Computer,
  type ComputerAction,
  computerTool,
  type ComputerToolOptions,
  type HeldKeys,
  type ScreenPoint,
} from './tools/kinds/computer.ts';
export { customTool, type CustomToolFormat, type CustomToolOptions } from './tools/kinds/custom.ts';
export {
  functionTool,
  type FunctionToolOptions,
  type OutputGuardrailOf,
  type ToolResult,
} from './tools/kinds/function.ts';
export { Connector, type HostedMcpOptions, hostedMcpTool, type McpToolFilter } from './tools/kinds/hosted-mcp.ts';
export {
  type AttributeFilter,
  codeInterpreterTool,
  type ContainerOptions,
  type FileSearchOptions,
  fileSearchTool,
  type HostedShellOptions,
  hostedShellTool,
  type HostedSkill,
  type ImageGenerationOptions,
  imageGenerationTool,
  programmaticToolCalling,
  type WebSearchOptions,
  webSearchTool,
} from './tools/kinds/hosted.ts';
export { applyPatchTool, type ApplyPatchToolOptions, type Editor } from './tools/kinds/patch.ts';
export { type Shell, shellTool, type ShellToolOptions } from './tools/kinds/shell.ts';
export { sleepUntil, waitFor, type WaitRequest } from './tools/kinds/wait.ts';
export { toolNamespace, type ToolNamespaceOptions } from './tools/namespace.ts';
export type { Embed, EmbeddingCache } from './tools/search/embeddings.ts';
export {
  type Searchable,
  type SearchableGroup,
  type SearchableMember,
  type SearchableTool,
  searchTools,
} from './tools/search/ranker.ts';
export { type SearchContext, type ToolSearchOptions, toolSearchTool } from './tools/search/tool.ts';
export type {
  ApprovalCallback,
  ContextNeed,
  ContextOf,
  HostedTool,
  LocalTool,
  NamedToolOptions,
  Tool,
  ToolGroup,
  ToolGuardrail,
  ToolOptions,
} from './tools/tool.ts';
export { type ErrorCode, GuardrailError, type GuardrailStage, ToolError, TurnloopError } from './util/errors.ts';
export type { JsonObject, MaybePromise } from './util/json.ts';
export type { Citation, CodeExecution, GeneratedImage, HostedResults, Source } from './wire/hosted-results.ts';
export type { ContentPart, Item, RunInput, ToolDefinition } from './wire/items.ts';
export type { SafetyCheck } from './wire/kinds/kind.ts';
export type { PatchOperation } from './wire/kinds/patch.ts';
export type { ShellAction, ShellResult } from './wire/kinds/shell.ts';
export { filePart, imagePart, type MediaSource } from './wire/output.ts';
export type { ModelSettings, ToolChoice } from './wire/settings.ts';
export type { Price, PriceFunction, Prices, TokenUsage, Usage } from './wire/usage.ts';
export type { Flow, Jsonified, NotWorkflow, StepOptions, TakesInput } from './workflow/flow.ts';
export { type InputOf, workflow, type Workflow, type WorkflowOptions } from './workflow/workflow.ts';

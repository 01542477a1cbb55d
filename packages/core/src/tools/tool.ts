import type { ApprovalAnswer, CallStatus, Interruption, SideEffects, StepKind } from '../journal/entries.ts';
import type { JsonSchema, ParsedArguments } from '../schema/types.ts';
import { configError } from '../util/errors.ts';
import type { JsonObject, MaybePromise } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, rule, type Rule, type Rules } from '../util/options.ts';
import { type Item, qualifiedName, type ToolDefinition } from '../wire/items.ts';
import type { ModelSettings } from '../wire/settings.ts';
import type { RunContext, ToolContext } from './context.ts';
import { checkGuardrail, type GuardrailVerdict } from './guardrail.ts';

/** Besides the usual verdicts, `reject` skips the call or hides its result, and gives the model that message. */
export interface ToolGuardrail<Value, Context = unknown> {
  name: string;
  check: (value: Value, ctx: ToolContext<Context>) => MaybePromise<GuardrailVerdict<Value> | { reject: string }>;
}

export type ApprovalCallback<Context = unknown> = (
  interruption: Interruption,
  ctx: ToolContext<Context>,
) => MaybePromise<ApprovalAnswer | undefined | void>;

/** The options of every tool that runs in this process. */
export interface ToolOptions<Args, Context = unknown> {
  /** A function may return `{reason}`, which asks and tells the approver why. */
  needsApproval?: boolean | ((args: Args, ctx: ToolContext<Context>) => MaybePromise<boolean | { reason: string }>);
  /** Decides an approval on the spot. Return nothing to pause the run instead. */
  onApproval?: ApprovalCallback<Context>;
  /** An approval that nobody decides within this time is rejected. */
  approvalTtlMs?: number;
  inputGuardrails?: readonly ToolGuardrail<Args, Context>[];
  outputGuardrails?: readonly ToolGuardrail<unknown, Context>[];
  timeoutMs?: number;
  /** What the model is told when the tool throws. */
  formatError?: (error: unknown, ctx: ToolContext<Context>) => MaybePromise<string>;
  isEnabled?: boolean | ((ctx: RunContext<Context>) => MaybePromise<boolean>);
  /** Longer text is cut, with a note that says so. */
  maxOutputLength?: number;
  /** Default `'unsafe'`. */
  sideEffects?: SideEffects;
  /**
   * Looks up an attempt that left no outcome, by `ctx.idempotencyKey`. `{output}` settles the call with that result.
   * Nothing, or a throw, leaves the question to a person. It never causes a second attempt.
   */
  reconcile?: (args: Args, ctx: ToolContext<Context>) => MaybePromise<{ output: unknown } | undefined | null | void>;
  /** Its result becomes the agent's final output, with no further request. */
  endsRun?: boolean;
  /** Keeps the call and its result word for word when the history is summarised. */
  keepResult?: boolean;
  /** `false` always shows the model the whole result, even if the agent has `offload`. */
  offload?: boolean;
}

/** The further options of tools that the model calls by name. */
export interface NamedToolOptions<Args, Context = unknown> extends ToolOptions<Args, Context> {
  name: string;
  description?: string;
  namespace?: string;
  /** Keeps the tool out of the model's context until tool search loads it. */
  deferLoading?: boolean;
  /** Earlier names (`name` or `namespace.name`), so that runs paused before a rename can continue. */
  formerNames?: readonly string[];
  /** Who may call it: the model itself, a program from `programmaticToolCalling()`, or both. */
  allowedCallers?: readonly ('direct' | 'programmatic')[];
}

/** Carries the context that a tool needs, for the type checker only. */
export interface ContextNeed<Context> {
  readonly '~context'?: (context: Context) => void;
}

/**
 * A tool whose calls pass through the pipeline. Make one with a factory such as `functionTool`. Applications may read
 * `name`, `namespace`, `description`, `parameters` and `definition()`; the rest is the runtime's, and may change.
 */
export interface LocalTool<Context = unknown> extends ContextNeed<Context> {
  readonly kind: 'local';
  /** The type of the wire item that calls it. */
  readonly callType: string;
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly description: string;
  readonly deferLoading?: boolean | undefined;
  /** The JSON Schema of its arguments, where that is at hand without waiting. */
  readonly parameters?: JsonSchema | undefined;
  readonly options: Partial<NamedToolOptions<unknown>>;
  /** Settings that every request with this tool needs. */
  readonly settings?: ModelSettings;
  /** A handoff waits for the other calls. An agent, workflow or code runs in the same journal, and so survives a crash. */
  readonly role?: 'handoff' | 'agent';
  /** The agent that it hands off to or runs. */
  readonly target?: { readonly name: string };
  /** For a tool that calls others from code: the one with this qualified name. */
  inner?(name: string): LocalTool | undefined;
  /** It is left out if the agent has another tool of this name. Code mode lists its search and its deferred tools so. */
  readonly isFallback?: boolean;
  /** It shares state with the shell or the editor, so its calls take their turn among theirs. */
  readonly isOrdered?: boolean;
  /** It reads what ordered calls change, so it takes its turn in a response that has any. */
  readonly followsOrder?: boolean;
  /** What its namespace is for, where no group of the agent says so. */
  readonly namespaceDescription?: string | undefined;
  /** Further attempts after a failure, for a workflow's step that is not unsafe. */
  readonly retries?: number | undefined;
  /** How the tool is declared to the model, without its namespace or deferral. */
  definition(): MaybePromise<ToolDefinition>;
  parse(json: unknown): MaybePromise<ParsedArguments>;
  /** What an approver should see besides the arguments. */
  preview?(args: unknown, ctx: ToolContext): MaybePromise<string | undefined>;
  run(args: unknown, ctx: ToolContext, site: CallSite): unknown;
}

/** What a built-in tool can reach of the loop that calls it. */
export interface CallSite {
  /** Runs a tool search for the agent at work. */
  loadTools(query: string, ctx: ToolContext): Promise<ToolDefinition[]>;
  /** The items that the agent has seen or made. */
  items(): Item[];
  /** Runs a nested agent or workflow, or continues it. Gives its output, or a `WaitRequest` that the tool returns. */
  delegate(agent: { readonly name: string }, input: Item[], signal: AbortSignal, maxTurns?: number): Promise<unknown>;
  /** The same for code. */
  runScript(script: Script, signal: AbortSignal): Promise<unknown>;
}

/** Code that makes durable calls: a workflow's function, or code that a model wrote. After a pause it runs again. */
export interface Script {
  run(host: ScriptHost): Promise<unknown>;
  /** Resolves when the code has done all it can with the results that it has. By default, promise callbacks have run. */
  idle?(): Promise<void>;
  /** Gives the error for code that returned while these steps were unfinished. By default they are just waited for. */
  leftRunning?(names: string[]): Error;
  /** The input with its defaults written out, if it has any. */
  completeInput?(input: readonly Item[]): Promise<Item[] | undefined>;
  /** How many agents it may run at once. */
  readonly concurrency?: number | undefined;
}

export interface StepRequest {
  /** The same on every run of the code, and unique in it. */
  name: string;
  kind: StepKind;
  tool: LocalTool<never>;
  /** JSON. A step that was requested before keeps the arguments that it had then. */
  args: unknown;
  /** Resolves when the code first waits for the result. Until then the step is no reason to pause. */
  awaited?: Promise<void>;
}

/** `value` is JSON, and `problem` is set when the status is not `completed` or `responded`. `at` is when it finished. */
export interface StepResult {
  status: CallStatus;
  value: unknown;
  problem: string | undefined;
  /** Whether its tool was started. */
  started: boolean;
  at: number;
}

/** A step as the journal has it. `args` is the JSON that the code gave, and `status` is set once it has finished. */
export interface SavedStep {
  name: string;
  tool: string;
  args: string;
  /** What it ran with instead, if an approver changed them. */
  editedArgs: string | undefined;
  started: boolean;
  status: CallStatus | undefined;
}

export interface ScriptHost {
  readonly ctx: RunContext;
  /** The input of a workflow. */
  readonly input: readonly Item[];
  /** When the code first began. */
  readonly startedAt: number;
  /** Results come one at a time, in the order in which they first finished. If the run pauses first, none comes. */
  request(step: StepRequest): Promise<StepResult>;
  /** The steps that this or an earlier run of the code has requested, in that order. */
  savedSteps(): SavedStep[];
  /** Fails the run in a way that the code cannot catch. */
  fail(error: Error): Promise<never>;
}

/** A tool that the provider runs. */
export interface HostedTool<Context = unknown> extends ContextNeed<Context> {
  readonly kind: 'hosted';
  readonly name: string;
  readonly deferLoading?: boolean | undefined;
  readonly settings?: ModelSettings;
  /** Answers the provider's requests for approval. */
  readonly approver?: LocalTool;
  /** Whether a request that holds these new items may act on the outside world. */
  mayAct?(newItems: readonly Item[]): boolean;
  /** It may hold credentials, so it is never saved. */
  definition(): ToolDefinition;
}

/** A group of tools, fixed or listed anew before each turn. */
export interface ToolGroup<Context = unknown> extends ContextNeed<Context> {
  readonly kind: 'group';
  /** The namespace of its members, if they share one. */
  readonly name?: string;
  readonly description?: string;
  readonly deferLoading?: boolean | undefined;
  /** A function must give the same array for as long as nothing has changed. */
  readonly tools: readonly LocalTool<never>[] | ((ctx: RunContext) => MaybePromise<readonly LocalTool<never>[]>);
}

export type Tool<Context = unknown> = LocalTool<Context> | HostedTool<Context> | ToolGroup<Context>;

/** The context that satisfies every one of these tools. */
export type ContextOf<Tools extends readonly unknown[]> = {
  [K in keyof Tools]: Tools[K] extends ContextNeed<infer Context> ? (context: Context) => void : never;
}[number] extends (context: infer Context) => void
  ? Context
  : unknown;

export const TOOL_RULES: Rules<ToolOptions<unknown>> = {
  needsApproval: is.flag,
  onApproval: is.function,
  approvalTtlMs: is.positive,
  inputGuardrails: is.list,
  outputGuardrails: is.list,
  timeoutMs: is.positive,
  formatError: is.function,
  isEnabled: is.flag,
  maxOutputLength: is.integer(1, LIMITS.toolOutputLength),
  sideEffects: is.oneOf('none', 'idempotent', 'unsafe'),
  reconcile: is.function,
  endsRun: is.boolean,
  keepResult: is.boolean,
  offload: is.boolean,
};

export const NAMED_TOOL_RULES: Rules<NamedToolOptions<unknown>> = {
  name: is.string,
  description: is.string,
  namespace: is.string,
  deferLoading: is.boolean,
  formerNames: is.strings,
  allowedCallers: rule(
    'an array of "direct", "programmatic" or both',
    (list) => Array.isArray(list) && list.length > 0 && list.every((it) => it === 'direct' || it === 'programmatic'),
  ),
  ...TOOL_RULES,
};

/** Checks a factory's options, and gives them in the form that the pipeline reads. */
export function toolOptions(
  where: string,
  options: object,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): LocalTool['options'] {
  const checked: LocalTool['options'] = checkOptions(where, options, rules, required);
  for (const guardrail of checked.inputGuardrails ?? []) checkGuardrail(guardrail, where);
  for (const guardrail of checked.outputGuardrails ?? []) checkGuardrail(guardrail, where);
  return { ...checked };
}

/** The fields that function and custom tools have in common. */
export function namedTool(
  options: LocalTool['options'],
): Pick<LocalTool, 'kind' | 'name' | 'namespace' | 'description' | 'deferLoading' | 'options'> {
  const { name, namespace, description = '', deferLoading } = options;
  return { kind: 'local', name: name!, namespace, description, deferLoading, options };
}

export const callersOf = ({ allowedCallers }: LocalTool['options']): JsonObject =>
  allowedCallers ? { allowed_callers: allowedCallers } : {};

export function checkName(name: string, what: string, maxLength: number): void {
  if (/^[\w-]+$/.test(name) && name.length <= maxLength) return;
  throw configError(
    `${JSON.stringify(name)} is not a valid ${what} name. Use 1 to ${maxLength} letters, digits, _ or -.`,
  );
}

/** Every name that a saved call may know a tool by. A former name counts with and without the tool's namespace. */
export function namesOf(tool: Pick<LocalTool, 'name' | 'namespace' | 'options'>): string[] {
  const { name, namespace, options } = tool;
  const former = options.formerNames ?? [];
  return [...[name, ...former].map((it) => qualifiedName({ name: it, namespace })), ...former];
}

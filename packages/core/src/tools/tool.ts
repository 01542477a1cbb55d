import { checkGuardrail, type GuardrailVerdict } from '../agent/guardrail.ts';
import { configError } from '../errors.ts';
import type { Item, ToolDefinition } from '../items.ts';
import type { ApprovalAnswer, Interruption } from '../journal/entries.ts';
import type { JsonObject, MaybePromise } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { ModelSettings } from '../model/model.ts';
import { checkOptions, is, rule, type Rule, type Rules } from '../options.ts';
import type { CallSite } from '../run/frame.ts';
import type { JsonSchema, Parsed } from '../schema/schema.ts';

export interface RunContext<Context = unknown> {
  /** The application's own value from the run's options. It is never saved or sent. */
  context: Context;
  signal: AbortSignal;
  runId: string;
  /** The name of the agent at work. */
  agent: string;
}

export interface ToolContext<Context = unknown> extends RunContext<Context> {
  /** The runtime's id for this call. It is unique, unlike the provider's. */
  callId: string;
  /** The same on every attempt at this call, in any process. Pass it to services that deduplicate. */
  idempotencyKey: string;
  /** Sends a `tool_progress_event` to a streamed run. It is not saved. */
  progress: (data: unknown) => void;
}

/** What may be done with a call that started and left no outcome: only `'unsafe'` calls are not run again. */
export type SideEffects = 'none' | 'idempotent' | 'unsafe';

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
interface Needs<Context> {
  readonly '~context'?: (context: Context) => void;
}

/**
 * A tool whose calls pass through the pipeline. Make one with a factory such as `functionTool`. Applications may read
 * `name`, `namespace`, `description`, `parameters` and `definition()`; the rest is the runtime's, and may change.
 */
export interface LocalTool<Context = unknown> extends Needs<Context> {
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
  /** A handoff waits for the other calls. An agent runs in the same journal, so it survives a crash by itself. */
  readonly role?: 'handoff' | 'agent';
  /** How the tool is declared to the model, without its namespace or deferral. */
  definition(): MaybePromise<ToolDefinition>;
  parse(json: unknown): MaybePromise<Parsed>;
  /** What an approver should see besides the arguments. */
  preview?(args: unknown, ctx: ToolContext): MaybePromise<string | undefined>;
  run(args: unknown, ctx: ToolContext, site: CallSite): unknown;
}

/** A tool that the provider runs. */
export interface HostedTool<Context = unknown> extends Needs<Context> {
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
export interface ToolGroup<Context = unknown> extends Needs<Context> {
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
  [K in keyof Tools]: Tools[K] extends Needs<infer Context> ? (context: Context) => void : never;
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

/** `namespace.name`, or the name alone. The API calls a deferred top-level tool under a namespace of its own name. */
export const qualifiedName = ({ name = '', namespace }: { name?: string; namespace?: string | undefined }): string =>
  namespace && namespace !== name ? `${namespace}.${name}` : name;

import {
  functionTool,
  type LocalTool,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolOptions,
  toolSearchTool,
} from 'turnloop/core';
import { type CallSite, checkOptions, configError, is, LIMITS, type Rules, TOOL_RULES } from 'turnloop/internal';
import { isSearch, Members, membersOf } from './members.ts';
import type { Limits } from './report.ts';
import { CodeFailure, CodeScript } from './script.ts';
import { declarationOf } from './signatures.ts';
import { searchEntry } from './stand-ins.ts';

export interface CodeToolOptions<Context = unknown> extends Pick<
  ToolOptions<{ code: string }, Context>,
  'needsApproval' | 'maxOutputLength'
> {
  /** What the code may call: function and custom tools, agents as tools, namespaces and MCP servers. */
  tools: readonly Tool<Context>[];
  /** Default `run_code`. */
  name?: string;
  /** How long the code itself may compute. Time spent waiting for tools or people is not counted. Default 5,000. */
  timeoutMs?: number;
  /** Default 64 MiB. */
  memoryBytes?: number;
  /** How many tool calls one piece of code may make. Default 1,000. */
  maxCalls?: number;
}

const MIB = 2 ** 20;
const CODE_LENGTH = 1_000_000;

const RULES: Rules<CodeToolOptions> = {
  tools: is.list,
  name: is.text,
  timeoutMs: is.positive,
  memoryBytes: is.integer(MIB / 4, 1024 * MIB),
  maxCalls: is.integer(0, LIMITS.stepsPerRun),
  needsApproval: TOOL_RULES.needsApproval,
  maxOutputLength: TOOL_RULES.maxOutputLength,
};

const PARAMETERS = {
  type: 'object',
  properties: { code: { type: 'string', description: 'The body of an async function, in plain JavaScript.' } },
  required: ['code'],
  additionalProperties: false,
};

const USAGE = `Runs JavaScript that calls the tools below, as in: const result = await tools.name(args); return result;
You see only what the code returns or gives to console.log, so return just what you need.
Await every call and async function. Calls in Promise.all run in parallel. A call that fails or is rejected throws. A result may be JSON as text.
There are no imports, timers, files or network, and no variable outlives the code.`;

async function describe({ enabled }: Members): Promise<string> {
  const declaration = await declarationOf(enabled.filter((tool) => !tool.deferLoading));
  const hasDeferred = enabled.some((tool) => tool.deferLoading);
  const more = hasDeferred
    ? ['There are more tools. Find their signatures with tool search, then call them here.']
    : [];
  return [USAGE, declaration, ...more].join('\n\n');
}

function runCodeTool(base: LocalTool, members: Members, limits: Limits): LocalTool {
  const define = async () => ({ ...(await base.definition()), description: await describe(members) });
  let definition: ReturnType<typeof define> | undefined;

  async function run(args: unknown, ctx: ToolContext, site: CallSite): Promise<unknown> {
    const { code } = args as { code: string };
    if (code.length > CODE_LENGTH) throw new ToolError(`The code has more than ${CODE_LENGTH} characters. Shorten it.`);
    // A fence would parse, as template strings, and fail with an error that explains nothing.
    if (/^\s*```/.test(code)) throw new ToolError('The code is in a Markdown fence. Give it without one.');
    const script = new CodeScript(code, ctx, members, limits);
    try {
      return await site.runScript(script, ctx.signal);
    } catch (error) {
      throw error instanceof CodeFailure ? new ToolError(script.explain(error)) : error;
    } finally {
      script.close();
    }
  }

  return {
    ...base,
    role: 'agent',
    definition: () => (definition ??= define()),
    inner: (name) => members.byName.get(name),
    run,
  };
}

/**
 * Lets the model write JavaScript that calls these tools, as the function `run_code({code})`. The code runs in QuickJS
 * with nothing of the host, and each of its calls is checked, approved and saved like a call of the model's own.
 * It needs the package `quickjs-emscripten`.
 *
 * @example
 * const agent = Agent.builder('billing')
 *   .model('gpt-5.5')
 *   .tool(codeTool({ tools: [listOrders, refund] }))
 *   .build();
 */
export function codeTool<Context = unknown>(options: CodeToolOptions<Context>): Tool<Context> {
  const {
    tools,
    name = 'run_code',
    timeoutMs = 5_000,
    memoryBytes = 64 * MIB,
    maxCalls = 1_000,
    ...ownOptions
  } = checkOptions('codeTool', options as CodeToolOptions, RULES, ['tools']);
  const [ownSearch, secondSearch] = tools.filter(isSearch);
  if (secondSearch) throw configError('codeTool has more than one toolSearchTool(). Keep exactly one.');
  const search = { ...(ownSearch ?? toolSearchTool()), isFallback: true };
  const base = functionTool({
    ...(ownOptions as object),
    name,
    description: USAGE,
    parameters: PARAMETERS,
    execute() {},
  });

  /** The tools that the agent gets. Deferred members are listed beside `run_code`, where its tool search finds them. */
  function offer(members: Members): LocalTool[] {
    const entries = members.enabled.filter((tool) => tool.deferLoading).map((tool) => searchEntry(tool, name));
    const runCode = runCodeTool(base, members, { timeoutMs, memoryBytes, maxCalls });
    return entries.length > 0 || ownSearch ? [runCode, search, ...entries] : [runCode];
  }

  const members = membersOf(tools.filter((tool) => !isSearch(tool)));
  if (members instanceof Members) {
    const offered = offer(members);
    return offered.length === 1 ? offered[0]! : { kind: 'group', tools: offered };
  }
  const offers = new WeakMap<Members, LocalTool[]>();
  return {
    kind: 'group',
    async tools(ctx) {
      const current = await members(ctx);
      if (!offers.has(current)) offers.set(current, offer(current));
      return offers.get(current)!;
    },
  };
}

import { configError, ToolError } from '../errors.ts';
import type { Item } from '../items.ts';
import { isObject, type MaybePromise } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { rule } from '../options.ts';
import { CompiledSchema } from '../schema/schema.ts';
import { type CallKind, notes, type Outcome, reply } from './call-kind.ts';
import { toText, truncate } from './output.ts';
import { type LocalTool, TOOL_RULES, type ToolContext, type ToolOptions, toolOptions } from './tool.ts';

export interface ShellAction {
  commands: string[];
  timeout_ms?: number | null;
  max_output_length?: number | null;
}

export interface ShellResult {
  stdout: string;
  stderr: string;
  outcome: { type: 'exit'; exit_code: number } | { type: 'timeout' };
}

export interface Shell<Context = unknown> {
  /** Gives one result for each command. */
  run(action: ShellAction, ctx: ToolContext<Context>): MaybePromise<ShellResult[]>;
  /**
   * The shell's own policy. A refusal, `'ask'` and `{ask: reason}` hold whatever `needsApproval` says. `'allow'` lifts the default of
   * asking, and nothing leaves the matter to `needsApproval`.
   */
  review?(action: ShellAction): 'allow' | 'ask' | { ask: string } | { refuse: string } | undefined;
}

export interface ShellToolOptions<Context = unknown> extends ToolOptions<ShellAction, Context> {
  shell: Shell<Context>;
}

export const SHELL_PARAMETERS = {
  type: 'object',
  properties: {
    commands: { type: 'array', items: { type: 'string' }, description: 'Shell commands, run one after another.' },
    timeout_ms: { type: ['integer', 'null'] },
    max_output_length: { type: ['integer', 'null'] },
  },
  required: ['commands'],
};

const RULES = {
  ...TOOL_RULES,
  shell: rule(
    'an object with a run(action, ctx) method',
    (shell) => isObject(shell) && typeof shell.run === 'function',
  ),
};

/** Lets the model run commands in a shell that you provide. It asks for approval unless told otherwise. */
export function shellTool<Context = unknown>(config: ShellToolOptions<Context>): LocalTool<Context> {
  if (isObject(config) && 'run' in config) throw configError('shellTool takes options. Wrap the shell: { shell }.');
  const options = toolOptions('shellTool', config, RULES, ['shell']);
  const shell = config.shell as Shell;
  const schema = new CompiledSchema(SHELL_PARAMETERS, 'shellTool');
  const { needsApproval } = options;
  options.needsApproval = (action, ctx) => {
    const verdict = shell.review?.(action as ShellAction);
    if (verdict === 'ask') return true;
    if (typeof verdict === 'object' && 'ask' in verdict) return { reason: verdict.ask };
    return typeof needsApproval === 'function' ? needsApproval(action, ctx) : (needsApproval ?? verdict !== 'allow');
  };
  return {
    kind: 'local',
    callType: 'shell_call',
    name: 'shell',
    description: 'Runs shell commands and gives their output.',
    options,
    definition: () => ({ type: 'shell', environment: { type: 'local' } }),
    async parse(json) {
      const parsed = await schema.parse(json);
      const verdict = parsed.problem === undefined ? shell.review?.(parsed.value as ShellAction) : undefined;
      if (typeof verdict === 'object' && 'refuse' in verdict) throw new ToolError(verdict.refuse);
      return parsed;
    },
    run: (action, ctx) => shell.run(action as ShellAction, ctx),
  };
}

function resultsOf(outcome: Outcome): ShellResult[] {
  if (outcome.problem !== undefined)
    return [{ stdout: '', stderr: outcome.problem, outcome: { type: 'exit', exit_code: 1 } }];
  const { value } = outcome;
  if (Array.isArray(value) && value.every((result) => isObject(result) && isObject(result.outcome))) return value;
  return [{ stdout: toText(value), stderr: '', outcome: { type: 'exit', exit_code: 0 } }];
}

export const shellCalls: CallKind = {
  outputType: 'shell_call_output',
  ordered: true,
  target: () => ({ name: 'shell' }),
  arguments: (call) => structuredClone(call.action),
  answer(call, outcome): Item[] {
    const asked = (call.action as ShellAction | undefined)?.max_output_length;
    const maxLength = outcome.maxLength ?? LIMITS.toolOutputLength;
    const output = resultsOf(outcome).map(({ stdout, stderr, outcome: end }) => ({
      stdout: truncate(toText(stdout), maxLength),
      stderr: truncate(toText(stderr), maxLength),
      outcome: end.type === 'timeout' ? { type: 'timeout' } : { type: 'exit', exit_code: end.exit_code ?? 1 },
    }));
    const fields = typeof asked === 'number' ? { output, max_output_length: asked } : { output };
    return [reply('shell_call_output', call, fields), ...notes(outcome.note)];
  },
};

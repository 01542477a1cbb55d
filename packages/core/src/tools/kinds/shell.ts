import { CompiledSchema } from '../../schema/schema.ts';
import { configError, ToolError } from '../../util/errors.ts';
import { isObject, type MaybePromise } from '../../util/json.ts';
import { rule } from '../../util/options.ts';
import { SHELL_PARAMETERS, type ShellAction, type ShellResult } from '../../wire/kinds/shell.ts';
import type { ToolContext } from '../context.ts';
import { type LocalTool, TOOL_RULES, type ToolOptions, toolOptions } from '../tool.ts';

export interface Shell<Context = unknown> {
  /** Gives one result for each command. */
  run(action: ShellAction, ctx: ToolContext<Context>): MaybePromise<ShellResult[]>;
  /**
   * The shell's own policy. A refusal and `'ask'` hold whatever `needsApproval` says. `'allow'` lifts the default of
   * asking, and nothing leaves the matter to `needsApproval`.
   */
  review?(action: ShellAction): 'allow' | 'ask' | { refuse: string } | undefined;
  /** Why the action is not simply allowed. It becomes the `reason` of the approval. */
  explain?(action: ShellAction): string | undefined;
}

export interface ShellToolOptions<Context = unknown> extends ToolOptions<ShellAction, Context> {
  shell: Shell<Context>;
}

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
  options.needsApproval = async (action, ctx) => {
    const verdict = shell.review?.(action as ShellAction);
    if (verdict !== 'ask' && typeof needsApproval === 'function') return needsApproval(action, ctx);
    if (verdict !== 'ask' && !(needsApproval ?? verdict !== 'allow')) return false;
    const reason = shell.explain?.(action as ShellAction);
    return reason ? { reason } : true;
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
      if (typeof verdict === 'object') throw new ToolError(verdict.refuse);
      return parsed;
    },
    // Output that streams as progress would get past the guardrails.
    run: (action, ctx) => shell.run(action as ShellAction, options.outputGuardrails ? { ...ctx, progress() {} } : ctx),
  };
}

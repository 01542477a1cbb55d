import { spawnSync } from 'node:child_process';
import type { Shell, ShellAction, ShellResult, ToolContext } from 'turnloop/core';
import { checkOptions, configError, is, isObject, LIMITS as CORE_LIMITS, rule, type Rules } from 'turnloop/internal';
import { folderOption } from '../paths.ts';
import { bubblewrap } from './bubblewrap.ts';
import { runCommand } from './command.ts';
import { container } from './container.ts';
import { Host, hosts } from './host.ts';
import type { Launch, StreamName } from './job.ts';
import { type CommandPolicy, compilePolicy } from '../policy/policy.ts';
import { confinementOf, type Sandbox, type SandboxOptions, unavailable, unconfined } from './sandbox.ts';

/** Each applies to every process of a command by itself. */
export interface ResourceLimits {
  cpuSeconds?: number;
  /** Private writable memory, whether or not it is in use. Node.js 24 takes 600 MB of it to start. */
  memoryBytes?: number;
  /** The size to which any one file can grow. */
  fileSizeBytes?: number;
}

export interface LocalShellOptions {
  /** The workspace: where commands start, and the only folder in which their changes last. */
  cwd: string;
  /** `false` runs commands with all the rights of this process. */
  sandbox?: boolean | SandboxOptions;
  policy?: CommandPolicy;
  /** Variables for commands, which inherit none that could hold a key. The model can read these. */
  env?: Readonly<Record<string, string>>;
  /** The longest that one command may run. Without it, that is 2 minutes, or up to 10 if the model asks. */
  timeoutMs?: number;
  /** The most output to keep of one command. The model may ask for less. Default 50,000. */
  maxOutputLength?: number;
  limits?: ResourceLimits;
}

/** A `Shell` that can also be called outside a run. */
export interface LocalShell extends Shell {
  run(action: ShellAction, ctx?: Partial<ToolContext>): Promise<ShellResult[]>;
  /** Why the policy does not simply allow these commands. Nothing if it does. */
  explain(action: ShellAction): string | undefined;
  /** Kills its commands and processes, waits until they are gone, and refuses new ones. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** The `data` of the `tool_progress_event`s that a running command sends. */
export interface ShellProgress {
  /** The command's place in the call, from 0. */
  index: number;
  stream: 'stdout' | 'stderr';
  text: string;
}

const isVariable = ([name, value]: [string, unknown]): boolean =>
  /^[A-Za-z_]\w*$/.test(name) && typeof value === 'string' && !value.includes('\0');

const RULES: Rules<LocalShellOptions> = {
  cwd: is.text,
  sandbox: rule('true, false or an object', (value) => typeof value === 'boolean' || isObject(value)),
  policy: is.object,
  env: rule('an object of variable names and strings', (env) => isObject(env) && Object.entries(env).every(isVariable)),
  timeoutMs: is.integer(1, 2 ** 31 - 1),
  maxOutputLength: is.integer(1, CORE_LIMITS.toolOutputLength),
  limits: is.object,
};
const LIMIT_RULES: Rules<ResourceLimits> = {
  cpuSeconds: is.integer(1, Number.MAX_SAFE_INTEGER),
  memoryBytes: is.integer(2 ** 20, Number.MAX_SAFE_INTEGER),
  fileSizeBytes: is.integer(0, Number.MAX_SAFE_INTEGER),
};

/** A script that sets the limits for good and then runs its first argument, in bash where there is one. */
function launcher(limits: ResourceLimits): string {
  const { cpuSeconds, memoryBytes, fileSizeBytes } = checkOptions('The limits of localShell', limits, LIMIT_RULES);
  const limit = (flag: string, amount: number | undefined, unit: number): string =>
    amount === undefined ? '' : `ulimit ${flag} ${Math.floor(amount / unit)} && `;
  const ulimits = limit('-t', cpuSeconds, 1) + limit('-d', memoryBytes, 1024) + limit('-f', fileSizeBytes, 512);
  // A bash whose input is a socket would take itself for a remote login, and read ~/.bashrc.
  const inBash = 'command -v bash >/dev/null && exec bash --norc -c -- "$1"';
  return `ulimit -c 0 && ${ulimits}{ ${inBash}; exec /bin/sh -c -- "$1"; }`;
}

function sandboxOf(cwd: string, { sandbox = true, env = {} }: LocalShellOptions): Sandbox {
  if (sandbox === false) return unconfined(env);
  const options = sandbox === true ? {} : sandbox;
  const confinement = confinementOf(cwd, env, options);
  return options.image ? container(confinement, options.image, options.engine) : bubblewrap(confinement);
}

/** Why a command that does nothing fails, if it does. */
function problemStarting({ argv: [file, ...args], env }: Launch, cwd: string): string | undefined {
  const { status, error, stderr } = spawnSync(file, args, {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
  if (status === 0) return undefined;
  return `a trial command failed with ${JSON.stringify(error?.message ?? (stderr.trim() || `status ${status}`))}.`;
}

const positive = (value: number | null | undefined): number | undefined => (value && value >= 1 ? value : undefined);

/**
 * A shell for `shellTool` that runs commands on this machine, confined to `cwd`. It tries its sandbox at once, so that
 * a machine without one throws `sandbox_unavailable` here, to the application, and not later to the model.
 *
 * @example
 * const shell = localShell({ cwd: '/srv/checkout', policy: { allow: ['ls', 'npm test'], deny: ['git push'] } });
 * const coder = Agent.builder('coder').model('gpt-5.5').shell({ shell }).build();
 */
export function localShell(options: LocalShellOptions): LocalShell {
  checkOptions('localShell', options, RULES, ['cwd']);
  const cwd = folderOption('localShell', 'cwd', options.cwd);
  const policy = options.policy && compilePolicy(options.policy, cwd);
  const host = new Host({
    cwd,
    policy,
    launcher: launcher(options.limits ?? {}),
    sandbox: sandboxOf(cwd, options),
    maxOutputLength: options.maxOutputLength ?? 50_000,
  });
  const problem = problemStarting(host.launch(':'), cwd);
  if (problem && options.sandbox !== false) throw unavailable(problem);
  if (problem) throw configError(`localShell needs /bin/sh, and limits that this user may set, but ${problem}`);

  const shell: LocalShell = {
    review({ commands }) {
      const verdict = policy?.judge(commands);
      if (verdict?.kind === 'refuse') return { refuse: verdict.reason };
      return verdict?.kind === 'unlisted' ? undefined : verdict?.kind;
    },
    explain: ({ commands }) => policy?.judge(commands).reason,
    async run(action, ctx) {
      host.checkCommands(action.commands);
      const timeoutMs = Math.min(
        positive(action.timeout_ms) ?? options.timeoutMs ?? 120_000,
        options.timeoutMs ?? 600_000,
      );
      const maxOutputLength = Math.min(positive(action.max_output_length) ?? Infinity, host.options.maxOutputLength);
      const results: ShellResult[] = [];
      for (const [index, command] of action.commands.entries()) {
        const report = (stream: StreamName, text: string): void =>
          ctx?.progress?.({ index, stream, text } satisfies ShellProgress);
        results.push(await runCommand(host, command, { timeoutMs, maxOutputLength, signal: ctx?.signal, report }));
      }
      return results;
    },
    close: () => host.close(),
    [Symbol.asyncDispose]: () => host.close(),
  };
  hosts.set(shell, host);
  return shell;
}

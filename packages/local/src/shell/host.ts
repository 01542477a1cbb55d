// What a shell's commands and its long-lived processes share: the sandbox, the policy, and one end.
import { ToolError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { type Job, type JobOptions, type Launch, startJob } from './job.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sandbox } from './sandbox.ts';

interface HostOptions {
  cwd: string;
  sandbox: Sandbox;
  policy: Policy | undefined;
  /** A script that sets the resource limits and runs its first argument. */
  launcher: string;
  maxOutputLength: number;
}

export class Host {
  readonly options: HostOptions;
  readonly #jobs = new Set<Promise<Job>>();
  #network: Promise<() => unknown> | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: HostOptions) {
    this.options = options;
  }

  launch(command: string): Launch {
    return this.options.sandbox.launch(['/bin/sh', '-c', this.options.launcher, 'sh', command]);
  }

  checkOpen(consequence: string): void {
    if (this.#closing) throw new ToolError(`The application has closed this shell. ${consequence}`);
  }

  /** Refuses commands that are past a limit or denied. The policy holds for callers other than the tools too. */
  checkCommands(commands: readonly string[]): void {
    const refuse = (problem: string): never => {
      throw new ToolError(`None of the commands ran. ${problem}`);
    };
    if (commands.length > LIMITS.commandsPerCall) refuse(`Send at most ${LIMITS.commandsPerCall} in one call.`);
    if (commands.some((command) => command.includes('\0'))) refuse('A command cannot hold a NUL character.');
    if (commands.some((command) => Buffer.byteLength(command) > LIMITS.commandBytes))
      refuse(`A command can have at most ${LIMITS.commandBytes} bytes. Write long text to a file in parts.`);
    const verdict = this.options.policy?.judge(commands);
    if (verdict?.kind === 'refuse') throw new ToolError(verdict.reason);
  }

  async start(command: string, options: Omit<JobOptions, 'cwd'>): Promise<Job> {
    const { cwd, sandbox } = this.options;
    // Until there is a process to reach, each command has a network of its own, which needs less of the system.
    if (options.background && !this.#closing) {
      this.#network ??= sandbox.shareNetwork?.().catch((error: unknown) => {
        this.#network = undefined;
        throw error;
      });
    }
    await (options.background ? this.#network : this.#network?.catch(() => {}));
    this.checkOpen('The command did not run.');
    const starting = startJob(this.launch(command), { ...options, cwd });
    this.#jobs.add(starting);
    const forget = (): boolean => this.#jobs.delete(starting);
    starting.then((job) => job.ended).then(forget, forget);
    return starting;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#killAll());
  }

  async #killAll(): Promise<void> {
    await Promise.allSettled([...this.#jobs].map(async (job) => (await job).kill()));
    const giveUp = await this.#network?.catch(() => {});
    await giveUp?.();
  }
}

/** The host of each shell that `localShell` has made. */
export const hosts = new WeakMap<object, Host>();

import {
  functionTool,
  type ToolContext,
  ToolError,
  type ToolGroup,
  toolNamespace,
  type ToolOptions,
} from 'turnloop/core';
import { checkOptions, configError, is, type Rules, TOOL_RULES } from 'turnloop/internal';
import { LIMITS } from '../limits.ts';
import { parameters } from '../parameters.ts';
import { type Host, hosts } from './host.ts';
import type { Verdict } from '../policy/policy.ts';
import { Processes } from './processes.ts';
import type { LocalShell } from './shell.ts';

export type ProcessStart = { command: string };
export type ProcessWrite = { id: string; input: string; end?: boolean | null };
export type ProcessApproval = 'needsApproval' | 'onApproval' | 'approvalTtlMs' | 'inputGuardrails';

/** Approvals and input guardrails are for `start` and `write`. The other options are for all four tools. */
export interface ProcessToolsOptions<Context = unknown> extends Pick<
  ToolOptions<ProcessStart | ProcessWrite, Context>,
  ProcessApproval | 'outputGuardrails' | 'isEnabled'
> {
  /** How many processes may run at once. Default 8. */
  maxProcesses?: number;
}

const RULES: Rules<ProcessToolsOptions> = {
  needsApproval: TOOL_RULES.needsApproval,
  onApproval: TOOL_RULES.onApproval,
  approvalTtlMs: TOOL_RULES.approvalTtlMs,
  inputGuardrails: TOOL_RULES.inputGuardrails,
  outputGuardrails: TOOL_RULES.outputGuardrails,
  isEnabled: TOOL_RULES.isEnabled,
  maxProcesses: is.integer(1, 1000),
};

const WAIT_MS = 1000;
const ID = { type: 'string', description: 'The id that start gave.' };

/** Agents that share a shell share its processes, however often they are built. */
const tables = new WeakMap<Host, Processes>();

/**
 * The namespace `process`, with which the model starts, reads, writes to and stops long-lived processes such as a dev
 * server. They run in the shell's sandbox and under its policy, and end with `shell.close()` or with the application.
 *
 * @example
 * const shell = localShell({ cwd: '/srv/checkout', policy: { allow: ['npm run dev', 'curl'] } });
 * const coder = Agent.builder('coder').model('gpt-5.5').shell({ shell }).tool(processTools(shell)).build();
 */
export function processTools<Context = unknown>(
  shell: LocalShell,
  options: ProcessToolsOptions<Context> = {},
): ToolGroup<Context> {
  const host = hosts.get(shell);
  if (!host) throw configError('processTools takes the shell that localShell() gave: processTools(shell, options).');
  const { maxProcesses = 8, needsApproval, ...rest } = checkOptions('processTools', options, RULES);
  const { outputGuardrails, isEnabled } = rest;
  // Plain JSON Schema gives the arguments no type.
  const guarded = rest as ToolOptions<Record<string, unknown>, Context>;
  const { policy } = host.options;
  const processes = tables.get(host) ?? new Processes(host);
  tables.set(host, processes);

  /** As for the shell itself. A call that the policy refuses is put to nobody, and fails when it runs. */
  async function ask(verdict: Verdict | undefined, args: ProcessStart | ProcessWrite, ctx: ToolContext<Context>) {
    if (verdict?.kind === 'refuse') return false;
    if (verdict?.kind === 'ask') return { reason: verdict.reason };
    if (typeof needsApproval === 'function') return needsApproval(args, ctx);
    return needsApproval ?? (verdict?.reason ? { reason: verdict.reason } : verdict?.kind !== 'allow');
  }

  const start = functionTool({
    ...guarded,
    name: 'start',
    description:
      'Starts a shell command that keeps running, such as a server or a watcher, and gives its id and first output. ' +
      'Do not end it with "&". Later shell commands can reach it on localhost. It has pipes, not a terminal.',
    parameters: parameters({ command: { type: 'string', minLength: 1 } }),
    needsApproval: (args, ctx: ToolContext<Context>) =>
      ask(policy?.judge([args.command as string]), args as ProcessStart, ctx),
    async execute({ command }, ctx) {
      const started = await processes.start(command as string, maxProcesses);
      try {
        return await started.report(WAIT_MS, ctx);
      } catch (error) {
        // The model will never learn its id, so nobody could stop it.
        await (await started.job).kill();
        throw error;
      }
    },
  });

  const read = functionTool({
    outputGuardrails,
    isEnabled,
    name: 'read',
    description: 'Gives the status of a process, and what it has printed since the last call.',
    parameters: parameters(
      { id: ID },
      {
        waitMs: {
          type: ['integer', 'null'],
          minimum: 0,
          maximum: LIMITS.processWaitMs,
          description: `How long to wait if there is no output yet. Default ${WAIT_MS}.`,
        },
      },
    ),
    // Reading uses the output up, so it must not start early for a response that may be dropped.
    sideEffects: 'idempotent',
    execute: ({ id, waitMs }, ctx) => processes.get(id as string).report((waitMs as number | null) ?? WAIT_MS, ctx),
  });

  const write = functionTool({
    ...guarded,
    name: 'write',
    description: 'Sends text to the standard input of a process, and gives its next output. End a line with "\\n".',
    parameters: parameters(
      { id: ID, input: { type: 'string' } },
      { end: { type: ['boolean', 'null'], description: 'Closes the input after this text.' } },
    ),
    needsApproval(args, ctx: ToolContext<Context>) {
      const { id, input } = args as ProcessWrite;
      const target = processes.find(id);
      return target !== undefined && ask(policy?.judgeInput(target.command, input), args as ProcessWrite, ctx);
    },
    async execute(args, ctx) {
      const { id, input, end } = args as ProcessWrite;
      const target = processes.get(id);
      const verdict = policy?.judgeInput(target.command, input);
      if (verdict?.kind === 'refuse') throw new ToolError(verdict.reason);
      await target.write(input, end ?? false);
      return target.report(WAIT_MS, ctx);
    },
  });

  const stop = functionTool({
    outputGuardrails,
    isEnabled,
    name: 'stop',
    description: 'Kills a process and all that it started, and gives its last output.',
    parameters: parameters({ id: ID }),
    sideEffects: 'idempotent',
    async execute({ id }, ctx) {
      const target = processes.get(id as string);
      await (await target.job).kill();
      return target.report(0, ctx);
    },
  });

  const description =
    'Long-lived processes in the workspace, such as servers and watchers: start, read, write and stop.';
  const tools = [start, read, write, stop].map((tool) => Object.assign(tool, { isOrdered: true }));
  return toolNamespace({ name: 'process', description, tools });
}

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, functionTool, Runner, workflow } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { failureOf, scratchDir } from '../support/serve.ts';
import { never } from '../support/tools.ts';

export const root = join(import.meta.dirname, '../..');
const bin = join(root, 'packages/cli/dist/bin.js');
const { TURNLOOP_DB: _, FORCE_COLOR: __, ...inherited } = process.env;
export const cleanEnv = { ...inherited, USER: 'tester', OPENAI_API_KEY: '', OPENAI_BASE_URL: '' };

/** Clears the screen, sets the title, returns the carriage, starts a C1 sequence and reverses the reading order. */
export const CONTROLS = '\x1b[2J\x1b]0;title\x07\r\x9b31m\u202e';
export const RAW_CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;
export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=';

export function runProgram(program, args, { env, ...options } = {}) {
  return new Promise((resolve) => {
    const all = { env: { ...cleanEnv, ...env }, maxBuffer: 1e8, ...options };
    execFile(program, args, all, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
  });
}

/** Runs the built command. */
export const turnloop = (args, options) => runProgram(process.execPath, [bin, ...args], options);
export const turnloopInShell = (rest, options) =>
  runProgram('bash', ['-c', `set -o pipefail; turnloop() { "$0" "$BIN" "$@"; }; ${rest}`, process.execPath], {
    ...options,
    env: { BIN: bin },
  });

/** Starts `turnloop inspect`, and gives the address that it prints. */
export async function inspect(args, { env, ...options } = {}) {
  const child = spawn(process.execPath, [bin, 'inspect', ...args], { env: { ...cleanEnv, ...env }, ...options });
  const exited = once(child, 'exit');
  const stop = async () => (child.kill('SIGTERM'), (await exited)[0]);
  onTestFinished(stop);
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  for await (const line of createInterface({ input: child.stdout }))
    return { url: /http:\S+/.exec(line)[0], stop, stderr: () => stderr };
  throw new Error(`The inspector did not start: ${stderr}`);
}

export function newStore() {
  const dir = scratchDir();
  const db = join(dir, 'runs.db');
  const store = sqliteStore(db);
  onTestFinished(() => store.close());
  return { dir, db, store, runner: new Runner({ store }), cli: (...args) => turnloop([...args, '--db', db]) };
}

/** An agent that asks for a refund, and then repeats what the tool said. */
export function refundAgent({ order = '17', result = (args) => `Paid ${args.cents}.`, ...options } = {}) {
  const paid = [];
  const refund = functionTool({
    name: 'refund',
    description: 'Refund an order.',
    parameters: z.object({ order: z.string(), cents: z.number().int() }),
    needsApproval: true,
    execute: (args) => (paid.push(args), result(args)),
    ...options,
  });
  const model = scriptedModel(({ input }) =>
    input.at(-1).output === undefined
      ? toolCall('refund', { order, cents: 9000 })
      : `Told: ${String(input.at(-1).output)}`,
  );
  return { agent: Agent.builder('support').model(model).tool(refund).build(), model, paid };
}

export async function pausedRefund({ runner, ...place } = newStore(), options = {}, runId = 'refund-17') {
  const { agent, paid } = refundAgent(options);
  const { interruptions } = await runner.run(agent, 'Refund order 17.', { runId });
  return { ...place, runner, agent, paid, runId, id: interruptions[0].id };
}

/** The run "cut" is cancelled while it pays a refund. `keys` are the idempotency keys of the attempts. */
export async function cancelledPayment({ runner, ...place } = newStore(), session) {
  const [stop, keys] = [new AbortController(), []];
  const { agent } = refundAgent({
    needsApproval: false,
    execute: (_, { idempotencyKey }) => (keys.push(idempotencyKey), stop.abort(), never()),
  });
  await failureOf(runner.run(agent, 'Refund order 17.', { runId: 'cut', session, signal: stop.signal }));
  const cancelled = await place.cli('cancel', 'cut');
  return { ...place, runner, agent, keys, cancelled };
}

/** The workflow's run "flow" asks about a step that was cut off. Its output is that step's value. */
export async function cutOffStep({ runner, ...place } = newStore()) {
  const stop = new AbortController();
  const claim = workflow({ name: 'claim', run: (flow) => flow.step('charge', () => (stop.abort(), never())) });
  await failureOf(runner.run(claim, {}, { runId: 'flow', session: 's', signal: stop.signal }));
  const { interruptions } = await runner.resume(claim, 'flow');
  return { ...place, runner, claim, id: interruptions[0].id };
}

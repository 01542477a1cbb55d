// The turnloop contestants differ only in their store and their model's options.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, functionTool, openaiResponses, Runner, RunState } from '../../packages/turnloop/dist/index.js';
import { API_KEY, INSTRUCTIONS, MODEL } from './fixtures.mjs';

/** Short, so that the process after a crash need not wait the default 15 s. */
const FAULT_LEASE_MS = 1000;

function textOf({ status, finalOutput, interruptions }) {
  if (status === 'completed') return finalOutput;
  throw new Error(`paused for a decision: ${interruptions.map(({ kind }) => kind).join()}`);
}

export async function turnloop(job, { durable, connection = { baseURL: job.baseURL, apiKey: API_KEY } } = {}) {
  const { dir, tools, maxTurns, hardened, store: mustRecover } = job;
  const timeoutMs = hardened ? 2000 : undefined;
  const agent = Agent.builder('bench')
    .model(openaiResponses(MODEL, { ...connection, stallTimeoutMs: timeoutMs }))
    .instructions(INSTRUCTIONS)
    .modelSettings({ store: false })
    .tool(
      ...tools.map(({ name, description, schema, execute, needsApproval, readOnly }) =>
        functionTool({
          name,
          description,
          parameters: schema,
          needsApproval,
          timeoutMs,
          sideEffects: readOnly ? 'none' : undefined,
          execute: (args, { signal }) => execute(args, signal),
        }),
      ),
    )
    .build();
  const store =
    durable || mustRecover
      ? (await import('../../packages/sqlite/dist/index.js')).sqliteStore(join(dir, 'runs.db'))
      : undefined;
  const runner = new Runner({ store, maxTurns, leaseMs: mustRecover && FAULT_LEASE_MS });
  // Starting a run again under its own id continues it.
  const runId = mustRecover && 'the-run';
  if (mustRecover && (await runner.runs.list()).length > 0) await sleep(FAULT_LEASE_MS);

  return {
    run: async (prompt, signal) => textOf(await runner.run(agent, prompt, { signal, runId })),
    async stream(prompt, onDelta, signal) {
      const run = runner.runStreamed(agent, prompt, { signal, runId });
      for await (const delta of run.textStream) await onDelta(delta);
      return textOf(await run.result);
    },
    async pause(prompt) {
      const { runId, state, interruptions } = await runner.run(agent, prompt);
      // The first line is what an approver would send back. A store needs only the run's id beside it.
      return () => `${interruptions[0].id}\n${store ? runId : String(state)}`;
    },
    async resume(saved) {
      const [id, run] = saved.split('\n');
      const decisions = [{ id, decision: 'approve' }];
      return textOf(await runner.resume(agent, store ? run : RunState.fromString(run), { decisions }));
    },
  };
}

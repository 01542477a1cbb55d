import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf, scratchDir, serve } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';

const stored = (store = memoryStore()) => new Runner({ store });

describe('stored runs', () => {
  test('two people can decide at once', async () => {
    const { agent } = await serve([[toolCall('pay', { n: 1 }), toolCall('pay', { n: 2 })]]);
    const runner = stored();
    const { runId, interruptions } = await runner.run(
      agent()
        .tool(spyTool('pay', { needsApproval: true }))
        .build(),
      'go',
    );
    await Promise.all(interruptions.map((it) => runner.runs.decide(runId, [approve(it)])));
    expect(await runner.runs.get(runId)).toMatchObject({ status: 'ready', interruptions: [] });
  });

  test('a decision makes a failed run ready', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const built = agent()
      .tool(spyTool('pay', { needsApproval: true }))
      .build();
    const runner = stored();
    const { state } = await failureOf(runner.run(built, 'go', { onApproval: () => Promise.reject(new Error('down')) }));
    await runner.runs.decide(state.runId, [approve(state.interruptions[0])]);
    expect(await runner.resumeReady([built])).toMatchObject([{ result: { finalOutput: 'done' } }]);
  });

  test('cancelling a live run records who did it and why', async () => {
    const { agent } = await serve([toolCall('wait')]);
    const runner = new Runner({ store: memoryStore(), leaseMs: 300 });
    const wait = spyTool('wait', { execute: (_, ctx) => untilAborted(ctx.signal) });
    const running = failureOf(runner.run(agent().tool(wait).build(), 'go', { runId: 'r' }));
    while (wait.runs.length === 0) await sleep(5);
    await runner.runs.cancel('r', { by: 'support', reason: 'Asked to.' });
    expect((await running).code).toBe('cancelled');
    expect((await runner.runs.state('r')).entries.at(-1)).toMatchObject({ by: 'support', reason: 'Asked to.' });
  });

  test('a repeated start takes a new limit, and many get the result at once', async () => {
    const { agent } = await serve([toolCall('read'), 'done']);
    const built = agent().tool(spyTool('read')).build();
    const runner = stored();
    const start = (maxTurns) => runner.run(built, 'go', { runId: 'r', maxTurns });
    expect((await failureOf(start(1))).code).toBe('max_turns');
    await start(2);
    expect((await Promise.all([start(1), start(1)])).map((it) => it.finalOutput)).toEqual(['done', 'done']);
  });

  test('a run can be resumed as soon as its store is back', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    let isDown = false;
    const failing =
      (method) =>
      (...args) =>
        isDown ? Promise.reject(new Error('down')) : method(...args);
    const runner = stored(Object.fromEntries(Object.entries(memoryStore()).map(([key, it]) => [key, failing(it)])));
    const built = agent()
      .tool(spyTool('pay', { execute: () => (isDown = true) }))
      .build();
    const { code, state } = await failureOf(runner.run(built, 'go'));
    isDown = false;
    expect([code, (await runner.resume(built, state)).finalOutput]).toEqual(['store_failed', 'done']);
  });

  test('a deleted run is gone from the file, and no page comes after it', async () => {
    const path = `${scratchDir()}/runs.db`;
    const store = sqliteStore(path);
    const { runs } = stored(store);
    await runs.create('a', 'Other.');
    const { runId } = await runs.create('a', 'private-marker '.repeat(500));
    await runs.delete(runId);
    expect((await failureOf(runs.list({ before: runId }))).code).toBe('run_not_found');
    store.close();
    expect(readFileSync(path, 'latin1')).not.toContain('private-marker');
  });

  test.each(['get', 'state', 'cancel', 'delete'])('runs.%s checks its id', async (method) => {
    expect((await failureOf(stored().runs[method]({ runId: 'r' }))).code).toBe('invalid_config');
  });
});

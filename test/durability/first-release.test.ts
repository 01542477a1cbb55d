// Release 0.1, built from git, beside this version: as in a rolling deploy, or after a rollback.
import * as now from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import * as testingNow from 'turnloop/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasRelease, importRelease, RELEASE_TIMEOUT_MS } from '../support/release.ts';
import { approve, failureOf, scratchDir } from '../support/serve.ts';

describe.skipIf(!hasRelease)('the first release', () => {
  const old = {};
  beforeAll(async () => {
    for (const name of ['turnloop', 'turnloop/testing', 'turnloop/sqlite'])
      Object.assign(old, await importRelease(name));
  }, RELEASE_TIMEOUT_MS);
  const current = { ...now, ...testingNow };

  /** It pays whenever the user says so, and otherwise tells how long its history is. */
  function cashier({ Agent, functionTool, scriptedModel, toolCall }, execute, needsApproval = true) {
    const model = scriptedModel(({ input }) => (input.at(-1).content === 'Pay.' ? toolCall('pay') : `${input.length}`));
    return Agent.builder('cashier')
      .model(model)
      .tool(functionTool({ name: 'pay', needsApproval, execute }))
      .build();
  }

  test('saved a state that resumes here, and refuses that state once this version has added to it', async () => {
    const paused = await old.Runner.run(
      cashier(old, () => 'paid'),
      'Pay.',
    );
    const state = now.RunState.fromString(String(paused.state));
    expect(old.RunState.fromString(String(state)).status).toBe('interrupted');

    const agent = cashier(current, () => now.sleepUntil(Date.now() + 60_000));
    const waiting = await now.Runner.resume(agent, state, { decisions: [approve(state.interruptions[0])] });
    expect(waiting.waits).toHaveLength(1);
    const newer = expect.objectContaining({ code: 'newer_format' });
    expect(() => old.RunState.fromString(String(waiting.state))).toThrow(newer);
    expect(() => old.RunState.fromString(JSON.stringify({ ...waiting.state.toJSON(), version: 1 }))).toThrow(newer);
  });

  test('refuses its own stored run as newer once this version has written to it', async () => {
    const store = now.memoryStore();
    const agent = cashier(old, () => 'paid');
    const { runId, interruptions } = await new old.Runner({ store }).run(agent, 'Pay.');
    const { runs } = new now.Runner({ store });
    expect(await runs.get(runId)).toMatchObject({ status: 'interrupted', usage: { requests: 1 } });
    expect((await new old.Runner({ store }).runs.get(runId)).status).toBe('interrupted');

    await runs.decide(runId, [approve(interruptions[0])]);
    expect((await failureOf(new old.Runner({ store }).resume(agent, runId))).code).toBe('newer_format');
    expect(
      (
        await new now.Runner({ store }).resume(
          cashier(current, () => 'paid'),
          runId,
        )
      ).finalOutput,
    ).toBe('3');
  });

  test('left a session in SQLite that goes on here, without a question about the run that it ended', async () => {
    const path = `${scratchDir()}/runs.db`;
    const before = old.sqliteStore(path);
    const stop = new AbortController();
    const stuck = cashier(old, () => (stop.abort(), new Promise(() => {})), false);
    await failureOf(new old.Runner({ store: before }).run(stuck, 'Pay.', { session: 's', signal: stop.signal }));
    const { history } = await new old.Runner({ store: before }).run(stuck, 'Hello?', { session: 's' });
    before.close();

    const store = sqliteStore(path);
    const runner = new now.Runner({ store });
    expect([await runner.runs.history('s'), await runner.runs.pending()]).toEqual([history, []]);
    const next = await runner.run(
      cashier(current, () => 'paid', false),
      'Pay.',
      { session: 's' },
    );
    expect(next.finalOutput).toBe(`${history.length + 3}`);
    store.close();
    expect(() => old.sqliteStore(path)).toThrow(expect.objectContaining({ code: 'newer_format' }));
  });

  test('has a store that still serves runs, sessions and approvals, and says what it lacks for the rest', async () => {
    const runner = new now.Runner({ store: old.memoryStore() });
    const agent = cashier(current, () => 'paid');
    await runner.run(agent, 'Hello.', { session: 's' });
    const { runId, interruptions } = await runner.run(agent, 'Pay.', { session: 's' });
    await runner.runs.decide(runId, [approve(interruptions[0])]);
    await runner.runs.create('cashier', 'Later.');
    expect((await runner.resumeReady([agent])).map(({ result }) => result.finalOutput)).toEqual(['5', '1']);
    expect(await failureOf(runner.runs.send('s', 'Hi.', { agent }))).toMatchObject({
      code: 'unsupported_feature',
      message: expect.stringContaining('readInbox'),
    });
  });
});

// Release 0.1, built from git, beside this version: as in a rolling deploy, or after a rollback.
import * as now from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import * as testingNow from 'turnloop/testing';
import { beforeAll, describe, expect, test, vi } from 'vitest';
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

  /** A file in which the first release has had the session "chat", and has then done `more`. */
  async function leftBehind(more) {
    const path = `${scratchDir()}/runs.db`;
    const store = old.sqliteStore(path);
    const [runner, agent] = [new old.Runner({ store, leaseMs: 200 }), cashier(old, () => 'paid')];
    await runner.run(agent, 'Hello.', { session: 'chat' });
    const runId = await more(runner, agent, store);
    store.close();
    return { runner: new now.Runner({ store: sqliteStore(path) }), runId };
  }

  const forked = async (runner, agent, store) => {
    const { runId } = await runner.run(agent, 'Again.', { session: 'chat' });
    return (await old.fork(runId, { store, turn: 1 })).runId;
  };
  const everything = () => ({ before: Date.now() + 1 });

  test('made forks that rest on their session, which a prune keeps', async () => {
    const { runner, runId } = await leftBehind(forked);
    expect(await runner.runs.prune(everything())).toEqual({ deleted: 0 });
    expect(
      (
        await runner.resume(
          cashier(current, () => 'paid'),
          runId,
        )
      ).finalOutput,
    ).toBe('3');
  });

  test('made a fork that does not stop a prune once its session is gone', async () => {
    const { runner, runId: session } = await leftBehind(async (runner, agent, store) => {
      const runId = await forked(runner, agent, store);
      await runner.resume(agent, runId);
      await runner.run(agent, 'Pay.', { session: runId });
      return runId;
    });
    await runner.runs.deleteSession('chat');
    await runner.run(
      cashier(current, () => 'paid'),
      'Old.',
    );
    expect(await runner.runs.prune(everything())).toEqual({ deleted: 1 });
    expect(await runner.runs.list({ session })).toHaveLength(2);
  });

  test('left a run running, which a prune does not make due for a worker', async () => {
    const { runner, runId } = await leftBehind(async (runner) => {
      const { promise: asked, resolve } = Promise.withResolvers();
      const model = old.scriptedModel(() => (resolve(), new Promise(() => {})));
      runner
        .run(old.Agent.builder('cashier').model(model).build(), 'Pay.', { session: 'chat', runId: 'left' })
        .catch(() => {});
      return asked.then(() => 'left');
    });
    await vi.waitFor(async () => expect((await runner.runs.get(runId)).stalled).toBe(true), 5000);
    expect(await runner.runs.prune(everything())).toEqual({ deleted: 0 });
    expect((await runner.runs.state(runId)).toJSON().version).toBe(1);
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

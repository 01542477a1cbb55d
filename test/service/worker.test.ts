import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore, ProviderError, waitFor } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf } from '../support/serve.ts';
import { never, spyTool, untilAborted } from '../support/tools.ts';
import {
  afterPolls,
  DAY,
  gate,
  mortalServiceOn,
  moveClock,
  onEveryStore,
  scripted,
  serviceOn,
  until,
} from './support.ts';

/** Calls these tools, and then says what the last of them gave. */
const calling = (...tools) =>
  scripted(({ input }) => input.at(-1).output ?? tools.map((tool) => toolCall(tool.name)), { tools });

/** Lets a worker fail, and skips its backoff, until `isDone` passes. */
const skippingBackoff = (isDone) =>
  until(async () => {
    try {
      await isDone();
    } catch (error) {
      moveClock(61_000);
      throw error;
    }
  });

onEveryStore((database) => {
  async function start(options) {
    const db = await database();
    return { ...serviceOn(db.open(), options), db };
  }

  test('three workers run each ready run once, with its context', async () => {
    const seen = [];
    const { agent } = calling(spyTool('pay', { execute: (_, { context }) => sleep(5, String(seen.push(context))) }));
    const { runs, db, reaches } = await start();
    const workers = [1, 2, 3].map(() => serviceOn(db.open()));
    for (const { work } of workers) work(agent, { context: async (run) => run.metadata.order });
    const orders = Array.from({ length: 20 }, (_, index) => `order ${index + 10}`);
    for (const order of orders) await runs.create('support', 'Pay.', { runId: order, metadata: { order } });
    for (const order of orders) await reaches(order, 'completed');
    expect([seen.toSorted((a, b) => a.localeCompare(b)), workers.flatMap((it) => it.errors)]).toEqual([orders, []]);
  });

  test('it leaves alone the runs of other agents, and failures that went to a caller', async () => {
    const { agent, model } = scripted([{ status: 503 }]);
    const { runs, runner, work, store } = await start();
    await runs.create('sales', 'Hi.');
    await failureOf(runner.run(agent, 'Hi.'));
    moveClock(DAY);
    work(agent);
    await afterPolls(store);
    expect((await runs.list()).map((run) => run.status)).toEqual(['failed', 'ready']);
    expect(model.requests).toHaveLength(1);
  });

  test('it takes up a run whose caller crashed, repeats a safe tool, and asks about an unsafe one', async () => {
    const look = spyTool('look', { sideEffects: 'none', execute: () => (look.runs.length > 1 ? 'found' : never()) });
    const pay = spyTool('pay', { execute: never });
    const { agent } = calling(look, pay);
    const { db, work, reaches } = await start();
    const doomed = mortalServiceOn(db.open());
    const abort = new AbortController();
    const running = failureOf(doomed.runner.run(agent, 'Go.', { runId: 'r', signal: abort.signal }));
    await until(() => expect([look.runs.length, pay.runs.length]).toEqual([1, 1]));
    doomed.crash();
    abort.abort();
    const told = [];
    work(agent, { onInterruption: ({ kind, toolName }, run) => told.push([kind, toolName, run.runId]) });
    await reaches('r', 'interrupted');
    await until(() => expect(told).toEqual([['unknown_outcome', 'pay', 'r']]));
    expect([look.runs.length, pay.runs.length]).toEqual([2, 1]);
    await running;
  });

  test('a transient failure is retried after a wait, and no tool is repeated', async () => {
    const pay = spyTool('pay');
    const busy = new ProviderError('Busy.', { provider: 'test', retryable: true, retryAfterMs: 3_600_000 });
    const { agent, model } = scripted([toolCall('pay'), () => Promise.reject(busy), 'Paid.'], { tools: [pay] });
    const { runs, work, reaches, errors, store } = await start();
    const { runId } = await runs.create(agent, 'Pay.');
    work(agent);
    await reaches(runId, 'failed');
    moveClock(3_000_000);
    await afterPolls(store);
    expect(model.requests).toHaveLength(2);
    moveClock(600_000);
    await reaches(runId, 'completed');
    expect([pay.runs.length, errors]).toEqual([1, [busy]]);
  });

  test('a run that crashes every worker stops, and can be resumed by hand', async () => {
    const { agent } = scripted(['Hello.']);
    const { db, runs, work, reaches, runner, errors } = await start();
    const { runId } = await runs.create(agent, 'Hi.');
    for (let crashes = 0; crashes < 3; crashes++) {
      const doomed = mortalServiceOn(db.open());
      await new Promise((resolve) => doomed.work(agent, { context: () => (resolve(doomed.crash()), never()) }));
    }
    work(agent, { maxAttempts: 3 });
    expect((await reaches(runId, 'failed')).error.code).toBe('too_many_attempts');
    await until(() => expect(errors).toMatchObject([{ code: 'too_many_attempts' }]));
    expect((await runner.resume(agent, runId)).finalOutput).toBe('Hello.');
  });

  test('stop lets a started tool finish, starts no other, and leaves the run ready', async () => {
    const slow = gate();
    const tools = [spyTool('first', { execute: () => slow.pass('paid') }), spyTool('second')];
    const { agent, model, asked } = calling(...tools);
    const { runs, work, reaches, errors } = await start({ toolConcurrency: 1 });
    const { runId } = await runs.create(agent, 'Go.');
    const worker = work(agent);
    await slow.reached;
    const stopping = worker.stop();
    const later = await runs.create('support', 'Later.');
    slow.open();
    await stopping;
    expect((await runs.list()).map((run) => run.status)).toEqual(['ready', 'ready']);
    expect([tools[1].runs, model.requests.length, errors]).toEqual([[], 1, []]);
    await runs.cancel(later.runId);
    work(agent);
    await reaches(runId, 'completed');
    expect(asked().slice(3)).toEqual(['result: paid', 'result: second done']);
    expect(tools.map((tool) => tool.runs.length)).toEqual([1, 1]);
  });

  test('what graceMs cuts off is an unknown outcome', async () => {
    const pay = spyTool('pay', { execute: (_, { signal }) => untilAborted(signal) });
    const { agent } = calling(pay);
    const { runs, work, reaches } = await start();
    const { runId } = await runs.create(agent, 'Pay.');
    const worker = work(agent);
    await until(() => expect(pay.runs).toHaveLength(1));
    await worker.stop({ graceMs: 10 });
    expect((await runs.get(runId)).status).toBe('ready');
    work(agent);
    expect((await reaches(runId, 'interrupted')).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    expect(pay.runs).toHaveLength(1);
  });

  test('a notice that a crash cut short is given by the next worker, and then no more', async () => {
    const { agent } = calling(spyTool('refund', { needsApproval: true }));
    const { db, runs, work, store } = await start();
    const { runId } = await runs.create(agent, 'Refund.', { metadata: { tenant: 'acme' } });
    const doomed = mortalServiceOn(db.open());
    const first = await new Promise((resolve) =>
      doomed.work(agent, { onInterruption: (interruption) => (doomed.crash(), resolve(interruption)) }),
    );
    const told = [];
    work(agent, { onInterruption: (...args) => told.push(args) });
    await until(() => expect(told).toMatchObject([[first, { runId, metadata: { tenant: 'acme' } }]]));
    await afterPolls(store, 10);
    expect(told).toHaveLength(1);
    expect(await runs.pending()).toMatchObject([first]);
  });

  test('onInterruption may decide at once', async () => {
    const refund = spyTool('refund', { needsApproval: true });
    const { agent } = calling(refund);
    const { runs, work, reaches, errors } = await start();
    work(agent, { onInterruption: (interruption, run) => runs.decide(run.runId, [approve(interruption)]) });
    await reaches((await runs.create(agent, 'Refund.')).runId, 'completed');
    expect([refund.runs.length, errors]).toEqual([1, []]);
  });

  test('an approval that expires is rejected without anyone asking', async () => {
    const refund = spyTool('refund', { needsApproval: true, approvalTtlMs: DAY });
    const { agent, asked } = calling(refund);
    const { runner, work, reaches } = await start();
    const { runId } = await runner.run(agent, 'Refund.');
    moveClock(DAY);
    work(agent);
    await reaches(runId, 'completed');
    expect([refund.runs, asked().at(-1)]).toEqual([[], expect.stringMatching(/expired|in time/)]);
  });

  test('a call is decided, and runs, while its sibling is still at work', async () => {
    const slow = gate();
    const refund = spyTool('refund', { needsApproval: true });
    const { agent } = calling(spyTool('export', { execute: () => slow.pass('exported') }), refund);
    const { db, runs, work, reaches } = await start();
    const told = [];
    work(agent, { onInterruption: (interruption) => told.push(interruption) });
    const { runId } = await runs.create(agent, 'Go.');
    await until(() => expect(told).toHaveLength(1));
    const manager = serviceOn(db.open()).runs;
    const [{ id }] = await manager.pending();
    await expect(manager.decide(runId, [{ id: 'other', decision: 'approve' }])).rejects.toMatchObject({
      code: 'invalid_decision',
    });
    await manager.decide(runId, [{ id, decision: 'approve', by: 'finance' }]);
    expect(await manager.pending()).toEqual([]);
    await manager.decide(runId, [{ id, decision: 'approve', by: 'finance' }]);
    await expect(manager.decide(runId, [{ id, decision: 'reject' }])).rejects.toMatchObject({
      code: 'already_decided',
    });
    await until(() => expect(refund.runs).toHaveLength(1));
    expect((await runs.get(runId)).status).toBe('running');
    slow.open();
    await reaches(runId, 'completed');
    expect([refund.runs.length, told.length]).toEqual([1, 1]);
  });

  test('of two decisions that race each other and the pause, one wins and the run obeys it', async () => {
    const ran = new Set();
    const refund = spyTool('refund', { needsApproval: true, execute: (_, { runId }) => (ran.add(runId), 'refunded') });
    const { agent } = calling(spyTool('export', { execute: (_, { context }) => sleep(context, 'exported') }), refund);
    const { db, runs, work, reaches, errors } = await start();
    const managers = { approve: serviceOn(db.open()).runs, reject: serviceOn(db.open()).runs };
    work(agent, { context: (run) => Number(run.runId) * 4 });
    for (let round = 0; round < 8; round++) {
      const { runId } = await runs.create(agent, 'Go.', { runId: String(round) });
      const id = await until(async () => (await runs.pending())[0].id);
      const order = round % 2 ? ['approve', 'reject'] : ['reject', 'approve'];
      const answers = await Promise.all(
        order.map((decision) =>
          managers[decision].decide(runId, [{ id, decision }]).then(
            () => decision,
            (error) => error.code,
          ),
        ),
      );
      await reaches(runId, 'completed');
      expect(new Set(answers)).toEqual(new Set([ran.has(runId) ? 'approve' : 'reject', 'already_decided']));
    }
    expect([refund.runs.length, errors]).toEqual([ran.size, []]);
  });

  test('resumeReady leaves the runs that its signal aborts ready', async () => {
    const { agent, model } = scripted([{ output: 'Cut.', fault: 'stall' }, 'One.', 'Two.']);
    const { runs, runner } = await start();
    for (const runId of ['a', 'b']) await runs.create(agent, 'Hi.', { runId });
    const abort = new AbortController();
    const resuming = runner.resumeReady([agent], { signal: abort.signal, concurrency: 1 });
    await until(() => expect(model.requests).toHaveLength(1));
    abort.abort();
    await resuming;
    expect((await runs.list()).map((run) => run.status)).toEqual(['ready', 'ready']);
    expect((await runner.resumeReady([agent])).map((it) => it.result.status)).toEqual(['completed', 'completed']);
  });
});

describe('on any store', () => {
  test('no more runs go on at once than concurrency allows', async () => {
    const slow = gate();
    const { agent, model } = scripted(() => slow.pass('Done.'));
    const { runs, work, reaches } = serviceOn();
    for (const runId of ['a', 'b', 'c']) await runs.create(agent, 'Hi.', { runId });
    work(agent, { concurrency: 2 });
    await until(() => expect(model.requests).toHaveLength(2));
    await sleep(50);
    expect((await runs.list({ status: 'ready' })).map((run) => run.runId)).toEqual(['c']);
    slow.open();
    await reaches('c', 'completed');
  });

  test('after maxAttempts that get nowhere, a run stays failed', async () => {
    const { agent, model } = scripted(() => ({ status: 503 }));
    const { runs, work, errors, store } = serviceOn();
    const { runId } = await runs.create(agent, 'Hi.');
    work(agent, { maxAttempts: 3 });
    await skippingBackoff(() => expect(errors).toHaveLength(3));
    moveClock(DAY);
    await afterPolls(store);
    expect([model.requests.length, (await runs.get(runId)).status]).toEqual([3, 'failed']);
  });

  test('a new response starts the count of attempts again', async () => {
    const script = [1, 2, 3, 4].flatMap(() => [{ status: 503 }, toolCall('look')]);
    const { agent } = scripted([...script, 'Done.'], { tools: [spyTool('look')] });
    const { runs, work } = serviceOn();
    const { runId } = await runs.create(agent, 'Hi.');
    work(agent, { maxAttempts: 2 });
    await skippingBackoff(async () => expect((await runs.get(runId)).status).toBe('completed'));
  });

  test('drains do not use up attempts', async () => {
    const cut = { output: 'Cut.', fault: 'stall' };
    const { agent, model } = scripted([cut, cut, cut, cut, { status: 503 }, 'Done.']);
    const { runs, work } = serviceOn();
    const { runId } = await runs.create(agent, 'Hi.');
    for (let deploys = 1; deploys <= 4; deploys++) {
      const worker = work(agent, { maxAttempts: 2 });
      await until(() => expect(model.requests).toHaveLength(deploys));
      await worker.stop();
    }
    work(agent, { maxAttempts: 2 });
    await skippingBackoff(async () => expect((await runs.get(runId)).status).toBe('completed'));
  });

  test('a failure that is not transient is reported once, with its run, and not retried', async () => {
    const { agent, model } = scripted(() => ({ status: 400 }));
    const { runs, work, store } = serviceOn();
    const { runId } = await runs.create(agent, 'Hi.');
    const reports = [];
    work(agent, { onError: (...args) => reports.push(args) });
    await until(() => expect(reports).toMatchObject([[{ status: 400 }, { runId, status: 'failed' }]]));
    moveClock(DAY);
    await afterPolls(store);
    expect([model.requests.length, reports.length]).toEqual([1, 1]);
  });

  test('a context that throws is tried again', async () => {
    const { agent } = scripted(['Hello.']);
    const { runs, work, errors } = serviceOn();
    const { runId } = await runs.create(agent, 'Hi.');
    work(agent, { context: () => (errors.length > 0 ? {} : Promise.reject(new Error('No database.'))) });
    await skippingBackoff(async () => expect((await runs.get(runId)).status).toBe('completed'));
    expect(errors).toMatchObject([{ code: 'callback_failed' }]);
  });

  test('a notice that throws is given again, however often it takes', async () => {
    const { agent } = calling(spyTool('refund', { needsApproval: true }));
    const { runs, work, errors } = serviceOn();
    const { runId } = await runs.create(agent, 'Refund.');
    const told = [];
    const onInterruption = (it) => (errors.length < 4 ? Promise.reject(new Error('No mail.')) : told.push(it));
    work(agent, { onInterruption, maxAttempts: 2 });
    await skippingBackoff(() => expect(told).toHaveLength(1));
    expect(await runs.pending()).toMatchObject([{ runId, id: told[0].id }]);
  });

  test('a notice is given for a nested agent, and for a budget', async () => {
    const inner = scripted([toolCall('refund'), 'Refunded.'], {
      name: 'clerk',
      tools: [spyTool('refund', { needsApproval: true })],
    });
    const tools = [inner.agent.asTool({ description: 'Refunds.' })];
    const { agent } = scripted([toolCall('clerk', { input: 'Refund.' }), 'Done.'], { tools });
    const { runs, work } = serviceOn();
    const told = [];
    work(agent, { onInterruption: (it) => told.push(it) });
    const { runId } = await runs.create(agent, 'Go.', { budget: { toolCalls: 2 } });
    await until(() => expect(told).toMatchObject([{ kind: 'approval', agent: 'clerk' }]));
    await runs.decide(runId, [approve(told[0])]);
    await until(() => expect(told).toMatchObject([{ kind: 'approval' }, { kind: 'budget' }]));
  });

  test('a notice is given for an unknown outcome that its session has gone on past', async () => {
    const pay = spyTool('pay', { execute: (_, { signal }) => untilAborted(signal) });
    const { agent } = scripted([toolCall('pay'), 'Hello.'], { tools: [pay] });
    const { runs, runner, work, settles } = serviceOn();
    const abort = new AbortController();
    const failing = failureOf(runner.run(agent, 'Pay.', { session: 'chat', runId: 'first', signal: abort.signal }));
    await until(() => expect(pay.runs).toHaveLength(1));
    abort.abort();
    await failing;
    const told = [];
    work(agent, { onInterruption: ({ kind }, run) => told.push([kind, run.runId]) });
    await runs.send('chat', 'Hello?', { agent });
    await settles('chat', 'cancelled', 'completed');
    expect(told).toEqual([['unknown_outcome', 'first']]);
  });

  test('an approval that a drain caught is announced by the next worker', async () => {
    const slow = gate();
    const refund = spyTool('refund', { needsApproval: true });
    const { agent } = calling(spyTool('export', { execute: () => slow.pass('exported') }), refund);
    const { runs, work, reaches } = serviceOn();
    const { runId } = await runs.create(agent, 'Go.');
    const told = new Set();
    const onInterruption = (it) => told.add(it.toolName);
    const worker = work(agent, { onInterruption });
    await slow.reached;
    await Promise.all([worker.stop(), slow.open()]);
    work(agent, { onInterruption });
    await reaches(runId, 'interrupted');
    await until(() => expect([...told]).toEqual(['refund']));
  });

  test('stop drops a request in flight, unless it may act at the provider', async () => {
    const slow = gate();
    const plain = scripted([{ output: 'Cut.', fault: 'stall' }]);
    const acting = scripted([() => slow.pass('Mailed.')], { name: 'mailer' });
    acting.model.mayAct = true;
    const { runs, work, reaches } = serviceOn();
    await runs.create(plain.agent, 'Hi.', { runId: 'plain' });
    await runs.create(acting.agent, 'Hi.', { runId: 'acting' });
    const worker = work([plain.agent, acting.agent]);
    await slow.reached;
    await until(() => expect(plain.model.requests).toHaveLength(1));
    const stopping = worker.stop();
    await reaches('plain', 'ready');
    slow.open();
    await stopping;
    expect((await runs.get('acting')).status).toBe('completed');
  });

  test("stop lets a nested agent's tool finish, and the next worker goes on inside it", async () => {
    const slow = gate();
    const pay = spyTool('pay', { execute: () => slow.pass('paid') });
    const inner = scripted([toolCall('pay'), 'Paid.'], { name: 'clerk', tools: [pay] });
    const tools = [inner.agent.asTool({ description: 'Pays.' })];
    const { agent, asked } = scripted([toolCall('clerk', { input: 'Pay.' }), 'Done.'], { tools });
    const { runs, work, reaches } = serviceOn();
    const { runId } = await runs.create(agent, 'Go.');
    const worker = work(agent);
    await slow.reached;
    await Promise.all([worker.stop(), slow.open()]);
    expect([(await runs.get(runId)).status, inner.model.requests.length]).toEqual(['ready', 1]);
    work(agent);
    await reaches(runId, 'completed');
    expect([pay.runs.length, asked().at(-1)]).toEqual([1, 'result: Paid.']);
  });

  test('it outlasts a store that fails while a tool runs, and the result is not lost', async () => {
    const store = memoryStore();
    let failures = 0;
    const append = (...args) => (failures-- > 0 ? Promise.reject(new Error('Disk full.')) : store.append(...args));
    const pay = spyTool('pay', { execute: () => ((failures = 2), 'paid') });
    const { agent, asked } = calling(pay);
    const { runs, work, reaches, errors } = serviceOn({ ...store, append });
    const { runId } = await runs.create(agent, 'Pay.');
    work(agent);
    await until(() => expect(errors).toMatchObject([{ code: 'store_failed' }]));
    moveClock(DAY);
    await reaches(runId, 'completed');
    expect([pay.runs.length, asked().at(-1)]).toEqual([1, 'result: paid']);
  });

  test("it takes up runs under an agent's former name", async () => {
    const { agent } = scripted(['Hello.'], { build: (it) => it.formerNames('helpdesk') });
    const { runs, work, settles } = serviceOn();
    await runs.send('chat', 'Hi.', { agent: 'helpdesk' });
    work(agent);
    await settles('chat', 'completed');
  });

  test('a waiting run holds no slot', async () => {
    const { agent } = calling(spyTool('ship', { execute: () => waitFor('parcel', { timeoutMs: 3 * DAY }) }));
    const { runs, work, reaches } = serviceOn();
    work(agent, { concurrency: 1 });
    for (const runId of ['a', 'b', 'c']) await runs.create(agent, 'Go.', { runId });
    for (const runId of ['a', 'b', 'c']) await reaches(runId, 'interrupted');
  });
});

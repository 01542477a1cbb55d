import { Worker } from '@temporalio/worker';
import { Cron } from 'croner';
import {
  Agent,
  encrypted,
  functionTool,
  memoryStore,
  Runner,
  sleepUntil,
  waitFor,
  workflow as defineWorkflow,
} from 'turnloop';
import { codeTool } from 'turnloop/code';
import { temporalClient } from 'turnloop/temporal';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { cashier, open } from '../postgres/setup.ts';
import { sql } from '../support/postgres.ts';
import { approve, failureOf } from '../support/serve.ts';
import { hasServers, SOON, textIn, useFleet } from './setup.ts';

const DAY_MS = 86_400_000;
/** With this, the workflow looks at the store once and then never, so only a signal or a timer can wake it in time. */
const NO_RECHECK = { recheckMs: DAY_MS };

const textOf = ({ content }) => (typeof content === 'string' ? content : content[0].text);
const userTexts = (input) => input.filter((item) => item.role === 'user').map(textOf);

/** Answers with all that the user has said. When the last message is "hold", it first calls a tool that waits. */
function echo(options = {}, name = 'echo') {
  const [started, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const model = scriptedModel(({ input }) =>
    input.at(-1).role === 'user' && textOf(input.at(-1)) === 'hold' ? toolCall('hold') : userTexts(input).join(' | '),
  );
  const execute = () => (started.resolve(), released.promise);
  const builder = Agent.builder(name)
    .model(model)
    .tool(functionTool({ name: 'hold', parameters: z.object({}), execute, ...options }));
  return { agent: builder.build(), builder, model, started: started.promise, release: () => released.resolve('ok') };
}

const runsOf = async (runner, session) => (await runner.runs.list({ session })).reverse();
async function nthRun(runner, session, index) {
  await expect.poll(async () => (await runsOf(runner, session)).length, SOON).toBeGreaterThan(index);
  return (await runsOf(runner, session))[index].runId;
}

async function tablesWith(url, text) {
  const found = [];
  for (const { tablename } of await sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    const rows = await sql(url, `SELECT FROM ${tablename} t WHERE strpos(t::text, $1) > 0`, [text]);
    if (rows.length > 0) found.push(tablename);
  }
  return found;
}

describe.skipIf(!hasServers)('a service on Temporal', () => {
  const fleet = useFleet();
  /** Waits until the workflow of a paused run has had its first look at the store. */
  const hasLooked = (handle) =>
    expect
      .poll(async () => (await handle.describe()).raw.pendingActivities[0]?.lastFailure?.message, SOON)
      .toBe('awaiting_decision');

  describe.each([
    ['the client', ({ client }) => client],
    ['runner.runs', ({ runner }) => runner.runs],
  ])('through %s', (via, posterOf) => {
    const setUp = () => {
      const setup = fleet(via === 'the client' ? { recheckMs: DAY_MS } : { recheckMs: 100 });
      return { ...setup, poster: posterOf(setup), session: crypto.randomUUID() };
    };

    test('a steer joins the run at work, a queued message makes the next, and so does one to the idle session', async () => {
      const { client, work, runner, poster, session, workflow, taskQueue } = setUp();
      const { agent, started, release } = echo();
      await work([agent]);
      await client.send(session, 'hold', { agent: 'echo' });
      await started;
      for (let repeat = 0; repeat < 2; repeat++) {
        expect(await poster.send(session, 'confidential', { agent: 'echo', id: 'm2' })).toEqual({ id: 'm2' });
        await poster.send(session, 'queued', { agent: 'echo', id: 'm3', mode: 'queue' });
      }
      release();
      const answer = async (index) => (await client.result(await nthRun(runner, session, index))).finalOutput;
      expect(await answer(0)).toBe('hold | confidential');
      expect(await answer(1)).toBe('hold | confidential | queued');
      await poster.send(session, 'later', { agent: 'echo' });
      expect(await answer(2)).toBe('hold | confidential | queued | later');

      const runs = await runsOf(runner, session);
      expect(runs).toHaveLength(3);
      for (const { runId } of runs) {
        const { memo } = await workflow(runId).describe();
        expect(memo.recheckMs).toBe(via === 'the client' ? DAY_MS : 100);
        const history = textIn(await workflow(runId).fetchHistory());
        expect(history).toContain(taskQueue);
        expect(history).not.toContain('confidential');
      }
    });

    test('an interrupt rejects the approval of a paused run', async () => {
      const { client, work, runner, poster, session } = setUp();
      await work([echo({ needsApproval: true }).agent]);
      const { runId } = await client.start('echo', 'hold', { session });
      await client.wait(runId);
      await poster.send(session, 'stop', { agent: 'echo', mode: 'interrupt' });
      expect(await client.wait(runId)).toMatchObject({ status: 'completed', finalOutput: 'hold | stop' });
      expect(await runsOf(runner, session)).toHaveLength(1);
    });

    test('the messages that a cancelled run leaves make the next run', async () => {
      const { client, work, runner, poster, session } = setUp();
      await work([echo({ needsApproval: true }).agent]);
      const { runId } = await client.start('echo', 'hold', { session });
      await client.wait(runId);
      await poster.send(session, 'next', { agent: 'echo', mode: 'queue' });
      await poster.cancel(runId);
      expect((await client.result(await nthRun(runner, session, 1))).finalOutput).toBe('hold | next');
    });

    test('a signal ends a wait, and its key and value stay out of Temporal', async () => {
      const { client, work, poster, workflow, workflowBundle } = setUp();
      await work([cashier(() => waitFor('confidential key', { timeoutMs: 3 * DAY_MS }))]);
      const { runId } = await client.start('cashier', 'Pay.');
      expect(await client.wait(runId)).toMatchObject({ interruptions: [], waits: [{ key: 'confidential key' }] });
      await hasLooked(workflow(runId));
      await poster.signal(runId, 'confidential key', 'confidential value');
      expect((await client.wait(runId)).finalOutput).toContain('confidential value');
      await workflow(runId).result();
      const history = await workflow(runId).fetchHistory();
      expect(textIn(history)).not.toContain('confidential');
      await Worker.runReplayHistory({ workflowBundle }, history);
      expect(await failureOf(poster.signal(runId, 'late'))).toMatchObject({ code: 'run_ended' });
    });
  });

  test.each([
    ['a sleep', () => sleepUntil(new Date(Date.now() + 4_000))],
    ["a wait's timeout", () => waitFor('never', { timeoutMs: 4_000 })],
  ])("%s ends on Temporal's timer", async (_name, execute) => {
    const { client, work } = fleet(NO_RECHECK);
    const tool = vi.fn(execute);
    await work([cashier(tool)]);
    const { runId, createdAt } = await client.start('cashier', 'Pay.');
    expect((await client.result(runId)).updatedAt).toBeGreaterThanOrEqual(createdAt + 4_000);
    expect(tool).toHaveBeenCalledOnce();
  });

  test('a sleep of centuries is taken in parts', async () => {
    const { client, work, workflow } = fleet();
    await work([cashier(() => sleepUntil(new Date('9000-01-01')))]);
    const { runId } = await client.start('cashier', 'Pay.');
    await hasLooked(workflow(runId));
  });

  test('a workflow takes its input, sleeps, waits for a signal and an approval, and runs each step once', async () => {
    const { client, work, workflow } = fleet(NO_RECHECK);
    const [mail, pay] = [vi.fn(() => 'sent'), vi.fn(({ cents }) => `paid ${cents}`)];
    const parameters = z.object({ cents: z.number() });
    const refund = functionTool({ name: 'refund', parameters, needsApproval: true, execute: pay });
    const claim = defineWorkflow({
      name: 'claim',
      input: z.object({ order: z.string() }),
      async run(flow, { order }) {
        await flow.step(`mail ${order}`, mail);
        await flow.sleep('cool off', 300);
        const cents = await flow.waitFor('amount');
        return { order, receipt: await flow.call('pay', refund, { cents }) };
      },
    });
    const onInterruption = vi.fn((question, run) => client.decide(run.runId, [approve(question)]));
    await work([claim], { onInterruption });
    expect(await failureOf(client.start(claim, { order: 17 }))).toMatchObject({ code: 'invalid_input' });
    for (const given of [claim, 'claim']) {
      const { runId } = await client.start(given, { order: 'confidential' });
      await client.signal(runId, 'amount', 500);
      expect((await client.result(runId)).finalOutput).toEqual({ order: 'confidential', receipt: 'paid 500' });
      expect(textIn(await workflow(runId).fetchHistory())).not.toContain('confidential');
    }
    for (const called of [mail, pay, onInterruption]) expect(called).toHaveBeenCalledTimes(2);
  });

  test("the name of a workflow's step stays out of Temporal when it fails the run", async () => {
    const { client, work, workflow } = fleet();
    const run = async (flow, name) => [await flow.step(name, () => 1), await flow.step(name, () => 2)];
    await work([defineWorkflow({ name: 'twice', run })]);
    const { runId } = await client.start('twice', 'confidential');
    expect((await failureOf(client.result(runId))).message).toContain('confidential');
    expect(textIn(await workflow(runId).fetchHistory())).not.toContain('confidential');
  });

  test('what a guardrail removes from the input is in no table afterwards', async () => {
    const { client, work, runner, postgres } = fleet();
    const card = '4242424242424242';
    const checkText = (text) => (text.includes(card) ? { replace: text.replace(card, '[card]') } : undefined);
    const { runId } = await client.start('echo', `Use ${card}.`);
    expect(JSON.stringify(await runner.runs.state(runId))).not.toContain(card);
    await work([echo().builder.inputGuardrail({ name: 'card', checkText }).build()]);
    expect((await client.result(runId)).finalOutput).toBe('Use [card].');
    expect(await tablesWith(postgres.url, '[card]')).not.toEqual([]);
    expect(await tablesWith(postgres.url, card)).toEqual([]);
  });

  test('a decision acts while another call still runs, and is in the journal when decide returns', async () => {
    const { client, work, runner } = fleet();
    const slow = Promise.withResolvers();
    const ask = vi.fn(() => 'ok');
    const agent = Agent.builder('both')
      .model(scriptedModel([[toolCall('ask'), toolCall('slow')], 'Done.']))
      .tool(functionTool({ name: 'ask', parameters: z.object({}), needsApproval: true, execute: ask }))
      .tool(functionTool({ name: 'slow', parameters: z.object({}), execute: () => slow.promise }));
    await work([agent.build()]);
    const { runId } = await client.start('both', 'Go.');
    const pending = async () => (await runner.runs.get(runId)).interruptions;
    await expect.poll(pending, SOON).toHaveLength(1);
    expect(await client.decide(runId, [approve((await pending())[0])])).toMatchObject({ status: 'running' });
    expect((await runner.runs.state(runId)).entries.map(({ type }) => type)).toContain('decided');
    await expect.poll(() => ask.mock.calls, SOON).toHaveLength(1);
    slow.resolve('ok');
    expect((await client.result(runId)).finalOutput).toBe('Done.');
  });

  test('code pauses for an approval, and another worker goes on without repeating its calls', async () => {
    const { client, work } = fleet(NO_RECHECK);
    const [reserve, pay] = [vi.fn(() => 500), vi.fn(({ cents }) => `paid ${cents}`)];
    const tools = [
      functionTool({ name: 'reserve', parameters: z.object({}), execute: reserve }),
      functionTool({ name: 'pay', parameters: z.object({ cents: z.number() }), needsApproval: true, execute: pay }),
    ];
    const code = 'return tools.pay({ cents: await tools.reserve({}) });';
    const coder = () =>
      Agent.builder('coder')
        .model(scriptedModel(({ input }) => input.at(-1).output ?? toolCall('run_code', { code })))
        .tool(codeTool({ tools }))
        .build();
    const stop = await work([coder()]);
    const { runId } = await client.start('coder', 'Pay.');
    const [question] = (await client.wait(runId)).interruptions;
    expect(question).toMatchObject({ toolName: 'pay', arguments: { cents: 500 } });
    await stop();
    await work([coder()]);
    await client.decide(runId, [approve(question)]);
    expect((await client.result(runId)).finalOutput).toBe('paid 500');
    for (const called of [reserve, pay]) expect(called).toHaveBeenCalledOnce();
  });

  test('reconcile settles a payment that a shutdown cut short, with nobody asked', async () => {
    const { client, work } = fleet();
    const sent = Promise.withResolvers();
    const pay = vi.fn((_args, ctx) => new Promise(() => sent.resolve(ctx.idempotencyKey)));
    const reconcile = (_args, ctx) => ({ output: `found ${ctx.idempotencyKey}` });
    const stop = await work([cashier(pay, { reconcile })]);
    const { runId } = await client.start('cashier', 'Pay.');
    const key = await sent.promise;
    await stop();
    await work([cashier(pay, { reconcile })]);
    expect(await client.wait(runId)).toMatchObject({ status: 'completed', finalOutput: `found ${key}` });
    expect(pay).toHaveBeenCalledOnce();
  });

  describe('on an encrypted store', () => {
    const key = crypto.getRandomValues(new Uint8Array(32));
    async function setUp() {
      const setup = fleet();
      const { postgres, temporal, taskQueue } = setup;
      const url = await postgres.createDatabase();
      const runnerWith = (keyFor) => new Runner({ store: encrypted(open(url), { keyFor }) });
      const runner = runnerWith(() => key);
      return {
        ...setup,
        url,
        runnerWith,
        runner,
        client: temporalClient({ runner, client: temporal.client, taskQueue }),
      };
    }

    test('messages, signals and schedules work, and no table has their content', async () => {
      const { client, work, runner, runnerWith, url } = await setUp();
      await client.schedule({ name: 'sealed', cron: '0 0 1 1 *', agent: 'cashier', input: 'confidential' });
      onTestFinished(() => client.unschedule('sealed'));
      await client.send('chat', 'confidential', { agent: 'cashier' });
      const runId = await nthRun(runner, 'chat', 0);
      await client.signal(runId, 'reply', 'confidential');
      expect(await tablesWith(url, 'confidential')).toEqual([]);
      await work([cashier(() => waitFor('reply'))], { runner: runnerWith(() => key) });
      expect((await client.result(runId)).finalOutput).toBe('confidential');
      expect(await tablesWith(url, runId)).not.toEqual([]);
      expect(await tablesWith(url, 'confidential')).toEqual([]);
    });

    test('workers that lack the key give the run up untouched, and resume hands it to one that has it', async () => {
      const { client, work, runner, runnerWith } = await setUp();
      const stop = await work([echo().agent], { runner: runnerWith(() => undefined), maxAttempts: 2 });
      const { runId } = await client.start('echo', 'Hello.');
      expect(await failureOf(client.result(runId))).toMatchObject({ code: 'key_missing' });
      expect(await runner.runs.get(runId)).toMatchObject({ status: 'ready' });
      await stop();
      await work([echo().agent], { runner: runnerWith(() => key) });
      await client.resume(runId);
      expect((await client.result(runId)).finalOutput).toBe('Hello.');
    });
  });

  test("runner.work leaves Temporal's runs alone, and Temporal leaves its runs", async () => {
    const { client, work, runner } = fleet();
    const [embedded, onTemporal] = [echo({}, 'shared'), echo({}, 'shared')];
    const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
    const worker = runner.work([embedded.agent], { pollMs: 10 });
    onTestFinished(() => worker.stop());
    await client.send(first, 'theirs', { agent: 'shared' });
    await runner.runs.send(second, 'ours', { agent: 'shared' });
    await expect.poll(async () => (await runsOf(runner, second))[0].status, SOON).toBe('completed');
    expect(await runsOf(runner, first)).toMatchObject([{ status: 'ready' }]);
    await worker.stop();

    await runner.runs.send(second, 'ours again', { agent: 'shared' });
    await work([onTemporal.agent]);
    await client.result(await nthRun(runner, first, 0));
    await runner.runs.send(first, 'theirs again', { agent: 'shared' });
    await client.result(await nthRun(runner, first, 1));
    expect(await runsOf(runner, second)).toMatchObject([{ status: 'completed' }, { status: 'ready' }]);
    expect([embedded, onTemporal].map(({ model }) => model.requests.length)).toEqual([1, 2]);
  });

  test('a run in a newer format waits for a worker that can read it, whatever maxAttempts is', async () => {
    const { client, work, workflow, postgres } = fleet();
    const store = open(postgres.url);
    const unknownEntry = { type: 'from_the_future', at: Date.now() };
    const read = async (...args) => [...(await store.read(...args)), unknownEntry];
    const older = new Proxy(store, { get: (target, key) => (key === 'read' ? read : target[key]?.bind(target)) });
    const stop = await work([echo().agent], { runner: new Runner({ store: older }), maxAttempts: 1 });
    const { runId } = await client.start('echo', 'Hello.');
    const pending = async () => (await workflow(runId).describe()).raw.pendingActivities[0];
    await expect.poll(async () => (await pending())?.attempt, SOON).toBeGreaterThan(2);
    expect((await pending()).lastFailure.applicationFailureInfo.type).toBe('newer_format');
    await stop();
    await work([echo().agent]);
    expect((await client.result(runId)).finalOutput).toBe('Hello.');
  });

  test('a worker that shuts down finishes its tool, starts nothing new, and hands the run on', async () => {
    const { client, work, runner } = fleet();
    const { agent, model, started, release } = echo();
    const stop = await work([agent], { workerOptions: { shutdownGraceTime: '1 minute' } });
    const { runId } = await client.start('echo', 'hold');
    await started;
    const stopping = stop();
    release();
    await stopping;
    expect(await runner.runs.get(runId)).toMatchObject({ status: 'ready', interruptions: [] });
    expect(model.requests).toHaveLength(1);
    await work([agent]);
    expect((await client.wait(runId)).finalOutput).toBe('hold');
  });

  describe('a schedule', () => {
    const handleOf = ({ temporal }, name) => temporal.client.schedule.getHandle(`turnloop:schedule:${name}`);

    test("makes one run for each instant, with runner.work's ids, and keeps its input out of Temporal", async () => {
      const setup = fleet();
      const { client, work, runner, temporal } = setup;
      const name = crypto.randomUUID();
      const schedule = { name, cron: '30 9 1 1 *', timeZone: 'europe/paris', agent: 'echo', input: 'Old.' };
      await client.schedule(schedule);
      await client.schedule({ ...schedule, input: 'confidential', metadata: { name, note: 'confidential' } });
      await work([echo().agent]);

      const handle = handleOf(setup, name);
      const year = { start: new Date('2024-12-01'), end: new Date('2025-02-01') };
      const fired = async () => (await handle.describe()).info.recentActions;
      const runId = `schedule:${name}:2025-01-01T08:30:00.000Z`;
      for (let times = 1; times <= 2; times++) {
        await handle.backfill(year);
        await expect.poll(fired, SOON).toHaveLength(times);
        const firing = temporal.client.workflow.getHandle((await fired()).at(-1).action.workflow.workflowId);
        expect(await firing.result()).toBe(runId);
        expect(textIn(await firing.fetchHistory())).not.toContain('confidential');
      }
      expect((await client.result(runId)).finalOutput).toBe('confidential');
      expect(await runner.runs.list({ metadata: { name } })).toMatchObject([{ runId, usage: { requests: 1 } }]);
      expect(textIn((await handle.describe()).raw)).not.toContain('confidential');

      for (let times = 1; times <= 2; times++) await client.unschedule(name);
      await expect(handle.describe()).rejects.toThrow();
      expect(await runner.runs.inbox(`turnloop:schedule:${name}`)).toEqual([]);
    });

    test.each([
      '*/15 9-17 * * mon-fri',
      '0 0 13 * fri',
      '0 0 */10 * 1',
      '0 6 * * 7',
      '0 6 * * FRI-SUN',
      '0 6 * * sun-tue,5-7',
      '0 6 * * 1-7/2',
      '0 6 * * */3',
      '5 4 31 jan-aug/2 *',
    ])('fires at the same times as on runner.work: %s', async (cron) => {
      const setup = fleet();
      const name = crypto.randomUUID();
      await setup.client.schedule({ name, cron, timeZone: 'Asia/Tokyo', agent: 'echo', input: 'Go.' });
      onTestFinished(() => setup.client.unschedule(name));
      const [first, ...rest] = (await handleOf(setup, name).describe()).info.nextActionTimes;
      const expected = new Cron(cron, { timezone: 'Asia/Tokyo' }).nextRuns(rest.length + 1, new Date(first - 1_000));
      expect(rest.length).toBeGreaterThan(3);
      expect([first, ...rest]).toEqual(expected);
    });
  });
});

test.each([
  [{ cron: '* * * *' }, 'five fields'],
  [{ cron: '0 0 30 2 *' }, 'never fires'],
  [{ timeZone: 'Mars/Olympus' }, 'IANA'],
  [{ input: undefined }, 'input'],
])('a wrong schedule is refused before Temporal hears of it: %o', async (change, problem) => {
  const client = temporalClient({ runner: new Runner({ store: memoryStore() }), client: { workflow: {} } });
  const schedule = { name: 'daily', cron: '0 9 * * *', agent: 'echo', input: 'Go.', ...change };
  expect((await failureOf(client.schedule(schedule))).message).toContain(problem);
});

import { setTimeout as sleep } from 'node:timers/promises';
import { Runner, sleepUntil, waitFor } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, collect, reload } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { afterPolls, CARD, DAY, gate, moveClock, onEveryStore, scripted, serviceOn, until } from './support.ts';

const shipping = (options) => spyTool('ship', { execute: () => waitFor('parcel', { timeoutMs: 3 * DAY }), ...options });
/** Ships once, and then says what came of it. */
const shipper = (ship = shipping()) =>
  scripted(({ input }) => input.at(-1).output ?? toolCall('ship'), { tools: [ship] });
const resultsOf = (lines) => lines.filter((line) => line.startsWith('result: ')).map((line) => line.slice(8));

onEveryStore((database) => {
  async function start() {
    const db = await database();
    return { ...serviceOn(db.open()), db, webhook: serviceOn(db.open()).runs };
  }

  test.each([undefined, 'chat'])("a signal's value becomes the result, in session %s", async (session) => {
    const ship = shipping();
    const { agent, asked } = shipper(ship);
    const { runner, runs, work, reaches, webhook, store } = await start();
    const before = Date.now();
    const { runId, status, waits, interruptions } = await runner.run(agent, 'Ship.', { session });
    expect({ status, waits, interruptions }).toEqual({
      status: 'interrupted',
      waits: [{ key: 'parcel', until: expect.toSatisfy((it) => it >= before + 3 * DAY) }],
      interruptions: [],
    });
    expect(await runs.pending()).toEqual([]);
    expect(await runs.list({ waitingFor: 'parcel' })).toMatchObject([{ runId, waits }]);
    await webhook.signal(runId, 'another', 1);
    work(agent);
    await afterPolls(store);
    expect((await runs.get(runId)).status).toBe('interrupted');
    await webhook.signal(runId, 'parcel', { delivered: true });
    await reaches(runId, 'completed');
    expect([resultsOf(asked()), ship.runs.length]).toEqual([['{"delivered":true}'], 1]);
    expect(await runs.list({ waitingFor: 'parcel' })).toEqual([]);
  });

  test('early signals are kept, in order, each for one wait, and an id counts once', async () => {
    const script = [toolCall('ship'), [toolCall('ship'), toolCall('ship')], toolCall('ship'), 'Done.'];
    const { agent, asked } = scripted(script, { tools: [shipping()] });
    const { runs, work, reaches, webhook } = await start();
    const { runId } = await runs.create(agent, 'Ship.');
    for (const id of ['a', 'a', 'b', 'c']) await webhook.signal(runId, 'parcel', id, { id });
    work(agent);
    await reaches(runId, 'interrupted');
    await webhook.signal(runId, 'parcel', 'a', { id: 'a' });
    expect((await runs.get(runId)).status).toBe('interrupted');
    await webhook.signal(runId, 'parcel', 'd', { id: 'd' });
    await reaches(runId, 'completed');
    expect(resultsOf(asked())).toEqual(['a', 'b', 'c', 'd']);
  });

  test('a signal posted before the deadline beats the timeout, and one after it does not', async () => {
    const { agent } = shipper();
    const { runner, webhook } = await start();
    for (const runId of ['early', 'late']) await runner.run(agent, 'Ship.', { runId });
    await webhook.signal('early', 'parcel', 'delivered');
    moveClock(4 * DAY);
    await webhook.signal('late', 'parcel', 'delivered');
    expect((await runner.resume(agent, 'early')).finalOutput).toBe('delivered');
    expect((await runner.resume(agent, 'late')).finalOutput).toMatch(/time/i);
  });

  test.each([
    ['a timeout', () => waitFor('parcel', { timeoutMs: 3 * DAY })],
    ['a sleep', () => sleepUntil(new Date(Date.now() + 3 * DAY))],
  ])('a worker ends %s when it is due, and not before', async (_, execute) => {
    const ship = shipping({ execute });
    const { agent, model } = shipper(ship);
    const { runs, work, reaches, store } = await start();
    const { runId } = await runs.create(agent, 'Ship.');
    work(agent);
    const { updatedAt } = await reaches(runId, 'interrupted');
    moveClock(2 * DAY);
    await afterPolls(store);
    expect(await runs.get(runId)).toMatchObject({ status: 'interrupted', updatedAt });
    moveClock(DAY);
    await reaches(runId, 'completed');
    expect([ship.runs.length, model.requests.length]).toEqual([1, 2]);
  });

  test('an ended run refuses a signal, but a repeat of one that it took is harmless', async () => {
    const { agent } = shipper();
    const { runner, runs, webhook } = await start();
    for (const runId of ['done', 'cancelled']) await runner.run(agent, 'Ship.', { runId });
    await webhook.signal('done', 'parcel', 'here', { id: 'event-1' });
    await runner.resume(agent, 'done');
    expect((await runs.cancel('cancelled')).waits).toEqual([]);
    expect(await webhook.signal('done', 'parcel', 'here', { id: 'event-1' })).toEqual({ id: 'event-1' });
    for (const runId of ['done', 'cancelled'])
      await expect(webhook.signal(runId, 'parcel', 1)).rejects.toMatchObject({ code: 'run_ended' });
    await expect(webhook.signal('missing', 'parcel', 1)).rejects.toMatchObject({ code: 'run_not_found' });
  });

  test("a value passes the tool's output guardrails, and what they remove is then nowhere", async () => {
    const outputGuardrails = [{ name: 'cards', check: ({ note }) => ({ replace: note.replace(CARD, '[card]') }) }];
    const { agent } = shipper(shipping({ outputGuardrails }));
    const { runner, webhook, db } = await start();
    const { runId } = await runner.run(agent, 'Ship.');
    await webhook.signal(runId, 'parcel', { note: `Paid by ${CARD}.` });
    await webhook.signal(runId, 'unused', CARD);
    expect((await runner.resume(agent, runId)).finalOutput).toBe('Paid by [card].');
    expect(await db.dump()).not.toContain(CARD);
  });

  test('signals that race the pause strand no run', async () => {
    const { runs, work, reaches, webhook, errors } = await start();
    const posts = [];
    function execute(_, { runId }) {
      posts.push(sleep(Number(runId) % 8).then(() => webhook.signal(runId, 'parcel', runId)));
      return waitFor('parcel');
    }
    const ship = shipping({ execute });
    const { agent, model } = shipper(ship);
    work(agent, { concurrency: 2 });
    const ids = Array.from({ length: 24 }, (_, index) => String(index));
    for (const runId of ids) await runs.create(agent, 'Ship.', { runId });
    for (const runId of ids) await reaches(runId, 'completed');
    await Promise.all(posts);
    expect([ship.runs.length, model.requests.length, errors]).toEqual([24, 48, []]);
  });
});

describe('on any store', () => {
  test('resume and resumeReady wake a wait only when it is due', async () => {
    const { agent, model } = shipper();
    const { runner } = serviceOn();
    for (const runId of ['a', 'b']) await runner.run(agent, 'Ship.', { runId });
    expect((await runner.resume(agent, 'a')).status).toBe('interrupted');
    expect([await runner.resumeReady([agent]), model.requests.length]).toEqual([[], 2]);
    moveClock(3 * DAY);
    expect((await runner.resume(agent, 'a')).status).toBe('completed');
    expect(await runner.resumeReady([agent])).toMatchObject([{ runId: 'b', result: { status: 'completed' } }]);
  });

  test('a sleep needs no store, and a time that has passed does not pause', async () => {
    const { agent } = shipper(shipping({ execute: (_, { context }) => sleepUntil(context) }));
    expect((await Runner.run(agent, 'Ship.', { context: new Date(0) })).status).toBe('completed');
    const context = Date.now() + DAY;
    const paused = await Runner.run(agent, 'Ship.', { context });
    expect(paused.waits).toEqual([{ until: context }]);
    moveClock(DAY);
    expect((await Runner.resume(agent, reload(paused))).status).toBe('completed');
  });

  test("a signal ends a wait while a sibling is at work, and the tool's timeoutMs does not", async () => {
    const slow = gate();
    const tools = [shipping({ timeoutMs: 20 }), spyTool('export', { execute: () => slow.pass('exported') })];
    const { agent, asked } = scripted([[toolCall('ship'), toolCall('export')], 'Done.'], { tools });
    const { runner, runs, entries } = serviceOn();
    const running = runner.run(agent, 'Go.', { runId: 'r' });
    await until(async () => expect(await runs.list({ waitingFor: 'parcel' })).toHaveLength(1));
    await sleep(40);
    await runs.signal('r', 'parcel', 'here');
    await until(async () => expect(await entries('r', 'call_finished')).toHaveLength(1));
    slow.open();
    expect([(await running).status, resultsOf(asked())]).toEqual(['completed', ['here', 'exported']]);
  });

  test.each(['signal', 'approval'])('a run with a wait and an approval needs both, the %s first', async (first) => {
    const tools = [shipping(), spyTool('refund', { needsApproval: true })];
    const { agent, asked } = scripted([[toolCall('ship'), toolCall('refund')], 'Done.'], { tools });
    const { runner, runs, work, reaches } = serviceOn();
    const { runId, interruptions } = await runner.run(agent, 'Go.');
    work(agent);
    const acts = [() => runs.signal(runId, 'parcel', 'here'), () => runs.decide(runId, [approve(interruptions[0])])];
    if (first === 'approval') acts.reverse();
    await acts[0]();
    const run = await reaches(runId, 'interrupted');
    expect([run.waits.length, run.interruptions.length]).toEqual(first === 'signal' ? [0, 1] : [1, 0]);
    await acts[1]();
    await reaches(runId, 'completed');
    expect(resultsOf(asked())).toEqual(['here', 'refund done']);
  });

  test('a nested agent waits, in a streamed run', async () => {
    const ship = shipping();
    const inner = scripted([toolCall('ship'), ({ input }) => input.at(-1).output], { name: 'clerk', tools: [ship] });
    const tools = [inner.agent.asTool({ description: 'Ships.' })];
    const { agent, asked } = scripted([toolCall('clerk', { input: 'Ship.' }), 'Done.'], { tools });
    const { runner, runs } = serviceOn();
    const stream = runner.runStreamed(agent, 'Go.');
    expect((await collect(stream)).map((event) => event.name)).toContain('tool_waiting');
    const { runId, waits } = await stream.result;
    expect(waits).toMatchObject([{ key: 'parcel' }]);
    await runs.signal(runId, 'parcel', 'here');
    const resumed = runner.resumeStreamed(agent, runId);
    await collect(resumed);
    expect([(await resumed.result).finalOutput, resultsOf(asked()), ship.runs.length]).toEqual(['Done.', ['here'], 1]);
  });

  test('a signal is kept when its guardrail throws, and for a run that has failed', async () => {
    let isDown = true;
    const check = () => (isDown ? Promise.reject(new Error('The moderation service is down.')) : undefined);
    const ship = shipping({ outputGuardrails: [{ name: 'remote', check }] });
    const { agent } = shipper(ship);
    const { runner, runs } = serviceOn();
    const { runId } = await runner.run(agent, 'Ship.');
    await runs.signal(runId, 'parcel', 'here');
    await expect(runner.resume(agent, runId)).rejects.toMatchObject({ code: 'callback_failed' });
    await runs.signal(runId, 'parcel', 'a second');
    isDown = false;
    expect([(await runner.resume(agent, runId)).finalOutput, ship.runs.length]).toEqual(['here', 1]);
  });

  test('a signal for one run of a session does not serve the next', async () => {
    const { agent } = scripted([toolCall('ship'), 'Done.', toolCall('ship')], { tools: [shipping()] });
    const { runner, runs } = serviceOn();
    const { runId } = await runner.run(agent, 'Ship.', { session: 'chat' });
    for (const value of [1, 2]) await runs.signal(runId, 'parcel', value);
    await runner.resume(agent, runId);
    expect((await runner.run(agent, 'Again.', { session: 'chat' })).waits).toHaveLength(1);
  });

  test('a cancelled wait is no unknown outcome', async () => {
    const { agent, asked } = scripted([toolCall('ship'), 'Hello.'], { tools: [shipping()] });
    const { runner, runs } = serviceOn();
    await runs.cancel((await runner.run(agent, 'Ship.', { session: 'chat' })).runId);
    await runner.run(agent, 'Well?', { session: 'chat' });
    expect(await runs.pending()).toEqual([]);
    expect(resultsOf(asked())).toEqual([expect.not.stringMatching(/did not run|not run/i)]);
  });

  test.each([
    [undefined, 'null'],
    ['', ''],
    [false, 'false'],
    ['é\u0000😀', 'é\u0000😀'],
  ])('the value %j is delivered', async (value, text) => {
    const { agent, asked } = scripted([toolCall('ship'), 'Done.'], { tools: [shipping()] });
    const { runner, runs } = serviceOn();
    const { runId } = await runner.run(agent, 'Ship.');
    await runs.signal(runId, 'parcel', value);
    await runner.resume(agent, runId);
    expect(resultsOf(asked())).toEqual([text]);
  });
});

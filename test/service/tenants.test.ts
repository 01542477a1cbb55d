import { memoryStore, waitFor } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';
import { CARD, DAY, gate, moveClock, onEveryStore, scripted, serviceOn, until } from './support.ts';

const idsOf = (runs) => runs.map((run) => run.runId);
const prices = { scripted: { input: 2, output: 10 } };
const usage = { inputTokens: 1_000_000, outputTokens: 100_000 };

/** Calls the tool that the user names, fails on "fail", and otherwise says "Noted." */
function desk(options) {
  const tools = [
    spyTool('refund', { needsApproval: true }),
    spyTool('ship', { execute: () => waitFor('parcel') }),
    spyTool('pay', { execute: (_, { signal }) => untilAborted(signal) }),
  ];
  function turn({ input }) {
    const said = input.at(-1).content?.[0]?.text ?? input.at(-1).content;
    if (said === 'fail') return { status: 400 };
    return { output: tools.some(({ name }) => name === said) ? toolCall(said, { card: CARD }) : 'Noted.', usage };
  }
  return { ...scripted(turn, { tools, ...options }), pay: tools[2] };
}

/** Cancels a run in the middle of a payment, which leaves that outcome unknown. */
async function leaveUnknown({ runner, runs }, { agent, pay }, options) {
  const [abort, before] = [new AbortController(), pay.runs.length];
  const failing = failureOf(runner.run(agent, 'pay', { ...options, signal: abort.signal }));
  await until(() => expect(pay.runs).toHaveLength(before + 1));
  abort.abort();
  await failing;
  return (await runs.cancel(options.runId)).interruptions[0];
}

onEveryStore((database) => {
  async function start(options) {
    const db = await database();
    return { ...serviceOn(db.open(), options), db };
  }

  test('runs are found by agent, labels, age and signal, alone or together, a page at a time', async () => {
    const [{ agent }, sales] = [desk(), desk({ name: 'sales' })];
    const { runner, runs } = await start();
    await runner.run(agent, 'Hi.', { runId: 'a', metadata: { tenant: 'acme', user: 'ann' } });
    await runner.run(agent, 'ship', { runId: 'b', metadata: { tenant: 'Acme' } });
    moveClock(DAY);
    await runner.run(sales.agent, 'ship', { runId: 'c', metadata: { tenant: 'acme', user: '%' } });
    await runner.run(agent, 'refund', { runId: 'd', metadata: { tenant: 'acme' } });
    const found = async (query) => idsOf(await runs.list(query)).join('');
    const metadata = { tenant: 'acme' };
    expect(await found({ metadata })).toBe('dca');
    expect(await found({ metadata: { ...metadata, user: '%' } })).toBe('c');
    expect(await found({ metadata, limit: 1, before: 'd' })).toBe('c');
    expect(await found({ metadata, agent: 'support' })).toBe('da');
    expect(await found({ waitingFor: 'parcel' })).toBe('cb');
    expect(await found({ metadata, waitingFor: 'parcel', status: 'interrupted' })).toBe('c');
    expect(await found({ updatedBefore: new Date(Date.now() - DAY / 2) })).toBe('ba');
    expect(idsOf(await runs.pending({ metadata }))).toEqual(['d']);
  });

  test('a summary has the usage, the cost over every process that ran it, and the error', async () => {
    const { agent } = desk();
    const { runner, runs, db } = await start({ prices });
    const paused = await runner.run(agent, 'refund', { runId: 'priced' });
    const reader = serviceOn(db.open());
    await reader.runs.decide('priced', [approve(paused.interruptions[0])]);
    expect([paused.cost, (await reader.runs.get('priced')).cost]).toEqual([3, 3]);
    await runner.resume(agent, 'priced');
    await reader.runner.run(agent, 'Hi.', { runId: 'unpriced' });
    await failureOf(runner.run(agent, 'fail', { runId: 'failed' }));
    const [failed, unpriced, priced] = await runs.list();
    expect(priced).toMatchObject({ cost: 6, usage: { inputTokens: 2_000_000 }, lastAgent: 'support', stalled: false });
    expect([unpriced.cost, failed.error]).toEqual([undefined, { code: 'provider_error' }]);
    expect(await runs.get('priced')).toEqual(priced);
  });

  test('deleteSession erases its runs, its snapshot and its inbox, and nothing else', async () => {
    const { agent } = desk();
    const { runner, runs, db, history, settles, work } = await start();
    await runner.run(agent, 'Keep this.', { session: 'other' });
    await runner.run(agent, `${CARD} ${'long '.repeat(10_000)}`, { session: 'chat' });
    const { runId } = await runner.run(agent, 'refund', { session: 'chat' });
    await runs.send('chat', CARD, { agent, id: 'm1' });
    await runs.signal(runId, 'parcel', CARD);
    expect(await db.dump()).toContain(CARD);
    await runs.deleteSession('chat');
    expect(await db.dump()).not.toContain(CARD);
    expect([await history('chat'), await runs.inbox('chat')]).toEqual([[], []]);
    expect(await history('other')).toEqual(['user: Keep this.', 'assistant: Noted.']);
    work(agent);
    await runs.send('chat', 'Anew.', { agent, id: 'm1' });
    await settles('chat', 'completed');
    expect(await history('chat')).toEqual(['user: Anew.', 'assistant: Noted.']);
  });

  test('delete erases a run with its unread input and signals, and its session forgets it', async () => {
    const { agent } = desk();
    const { runner, runs, db, history } = await start();
    const { runId } = await runs.create(agent, CARD);
    await runs.signal(runId, 'parcel', CARD);
    await runs.delete(runId);
    await runner.run(agent, 'First.', { session: 'chat' });
    await runs.delete((await runner.run(agent, CARD, { session: 'chat' })).runId);
    expect(await db.dump()).not.toContain(CARD);
    expect(await history('chat')).toEqual(['user: First.', 'assistant: Noted.']);
  });

  test('deleting the ready run that a message made erases that message', async () => {
    const { runs, db, settles } = await start();
    await runs.send('chat', CARD, { agent: 'support' });
    await runs.delete((await settles('chat', 'ready')).runId);
    expect(await runs.inbox('chat')).toEqual([]);
    expect(await db.dump()).not.toContain(CARD);
  });

  test('prune deletes old runs that have ended, unless an outcome is undecided', async () => {
    const team = desk();
    const service = await start();
    const { runner, runs } = service;
    await runner.run(team.agent, 'Hi.', { runId: 'completed' });
    await runs.cancel((await runner.run(team.agent, 'refund', { runId: 'cancelled' })).runId);
    await runner.run(team.agent, 'ship', { runId: 'waiting' });
    await failureOf(runner.run(team.agent, 'fail', { runId: 'failed' }));
    const { id } = await leaveUnknown(service, team, { runId: 'unknown' });
    moveClock(DAY);
    await runner.run(team.agent, 'Hi.', { runId: 'recent' });
    expect(await runs.prune({ before: Date.now() - DAY / 2 })).toEqual({ deleted: 2 });
    expect(idsOf(await runs.list())).toEqual(['recent', 'unknown', 'failed', 'waiting']);
    await runs.decide('unknown', [{ id, decision: 'respond', output: 'paid' }]);
    expect(await runs.prune({ before: new Date(Date.now() + DAY) })).toEqual({ deleted: 2 });
  });

  test('a pruned session goes on with its whole history, even without its snapshot', async () => {
    const { agent, asked } = desk();
    const { runner, runs, store, history, settles } = await start();
    const said = [];
    for (const text of ['One.', 'Two.', 'Three.', 'Four.']) {
      await runner.run(agent, text, { session: 'chat' });
      said.push(`user: ${text}`, 'assistant: Noted.');
      moveClock(DAY);
      await runs.prune({ before: Date.now() - 1.5 * DAY });
      await settles('chat', 'completed');
      expect(await history('chat')).toEqual(said);
    }
    const forgetful = serviceOn({ ...bound(store), readSnapshot: async () => undefined });
    await forgetful.runner.run(agent, 'Five.', { session: 'chat' });
    expect(asked()).toEqual([...said, 'user: Five.']);
  });

  test.each(['interrupted', 'ready'])('a session whose latest run is %s goes on after a prune', async (status) => {
    const { agent, asked } = desk();
    const { runner, runs, work, settles } = await start();
    await runner.run(agent, 'One.', { session: 'chat' });
    if (status === 'ready') await runs.send('chat', 'Two.', { agent });
    else await runner.run(agent, 'ship', { session: 'chat' });
    moveClock(DAY);
    expect(await runs.prune({ before: Date.now() })).toEqual({ deleted: 1 });
    await runs.signal((await settles('chat', status)).runId, 'parcel', 'here');
    work(agent);
    await settles('chat', 'completed');
    expect(asked().slice(0, 3)).toEqual(['user: One.', 'assistant: Noted.', expect.stringMatching(/Two|ship/)]);
  });

  test('a session that is pruned whole leaves nothing', async () => {
    const { agent } = desk();
    const { runs, db, work, settles } = await start();
    const worker = work(agent);
    await runs.send('chat', CARD, { agent });
    await settles('chat', 'completed');
    await worker.stop();
    expect(await runs.prune({ before: Date.now() + 1 })).toEqual({ deleted: 1 });
    expect(await db.dump()).not.toContain(CARD);
  });
});

function bound(store) {
  return Object.fromEntries(Object.entries(store).map(([name, it]) => [name, it.bind?.(store) ?? it]));
}

describe('on any store', () => {
  test('a pruned session still guards against repeating a call of unknown outcome', async () => {
    const team = desk();
    const service = serviceOn();
    const { runner, runs } = service;
    await runner.run(team.agent, 'One.', { session: 'chat', runId: 'one' });
    await leaveUnknown(service, team, { session: 'chat', runId: 'unknown' });
    for (const runId of ['two', 'three']) await runner.run(team.agent, runId, { session: 'chat', runId });
    await runs.prune({ before: Date.now() + 1 });
    expect(idsOf(await runs.list())).toEqual(['three', 'unknown']);
    const repeat = await runner.run(team.agent, 'pay', { session: 'chat' });
    expect([repeat.interruptions.map((it) => it.kind), team.pay.runs.length]).toEqual([['unknown_outcome'], 1]);
    expect(team.asked()[0]).toBe('user: One.');
  });

  test('prune passes over a session that is at work, and deleteSession refuses it', async () => {
    const slow = gate();
    const { agent } = scripted(['One.', () => slow.pass('Two.')]);
    const { runner, runs } = serviceOn();
    await runner.run(agent, 'Hi.', { session: 'chat' });
    const running = runner.run(agent, 'Hi.', { session: 'chat' });
    await slow.reached;
    expect(await runs.prune({ before: Date.now() + 1 })).toEqual({ deleted: 0 });
    await expect(runs.deleteSession('chat')).rejects.toMatchObject({ code: 'run_busy' });
    slow.open();
    expect((await running).history).toHaveLength(4);
  });

  test('a prune that is cut short at any write leaves the history whole', async () => {
    for (let writes = 0, isCut = true; isCut; writes++) {
      const store = memoryStore();
      const { runner, history } = serviceOn({ ...store, readSnapshot: async () => undefined });
      for (const text of ['1', '2', '3', '4']) await runner.run(desk().agent, text, { session: 'chat', runId: text });
      moveClock(DAY);
      await runner.run(desk().agent, '5', { session: 'chat' });
      const whole = await history('chat');
      let left = writes;
      const fragile = (name) => ({
        [name]: (...args) => (left-- > 0 ? store[name](...args) : Promise.reject(new Error('Disk full.'))),
      });
      const { runs } = serviceOn({ ...store, ...fragile('append'), ...fragile('delete') });
      isCut = await runs.prune({ before: Date.now() - DAY / 2 }).then(
        () => false,
        () => true,
      );
      expect(await history('chat')).toEqual(whole);
    }
  });

  test("deleting a pruned session's only run is refused or forgets only that run", async () => {
    const { agent } = desk();
    const { runner, runs, history } = serviceOn();
    await runner.run(agent, 'One.', { session: 'chat' });
    moveClock(DAY);
    const { runId } = await runner.run(agent, 'Two.', { session: 'chat' });
    await runs.prune({ before: Date.now() - DAY / 2 });
    await runs.delete(runId);
    expect(await history('chat')).toEqual([]);
    expect((await runner.run(agent, 'Three.', { session: 'chat' })).history).toHaveLength(2);
  });

  test('a run that has made no request costs nothing', async () => {
    const { agent } = desk();
    const { runs, work, reaches } = serviceOn(undefined, {
      prices,
      inputGuardrails: [{ name: 'no', check: () => ({ block: 'No.' }) }],
    });
    const { runId } = await runs.create(agent, 'Hi.');
    expect((await runs.get(runId)).cost).toBe(0);
    work(agent);
    expect((await reaches(runId, 'failed')).cost).toBe(0);
  });

  test("cost includes a nested agent's requests", async () => {
    const tools = [desk({ name: 'clerk' }).agent.asTool({ description: 'Helps.' })];
    const script = [toolCall('clerk', { input: 'Hi.' }), 'Done.'].map((output) => ({ output, usage }));
    const { runner, runs } = serviceOn(undefined, { prices });
    const { runId, cost } = await runner.run(scripted(script, { tools }).agent, 'Go.');
    expect([cost, (await runs.get(runId)).cost]).toEqual([9, 9]);
  });

  test('history shows a paused run as far as it got', async () => {
    const { runner, history } = serviceOn();
    await runner.run(desk().agent, 'refund', { session: 'chat' });
    expect((await history('chat')).slice(0, 2)).toEqual(['user: refund', 'call: refund']);
    expect((await history('chat')).slice(2)).toEqual([]);
  });

  test('check lists the runs that a release would strand, and changes nothing', async () => {
    const { agent } = desk();
    const { runner, runs, store } = serviceOn();
    await runner.run(agent, 'Hi.', { runId: 'done' });
    await runner.run(agent, 'refund', { runId: 'approval' });
    await runner.run(agent, 'ship', { runId: 'wait' });
    await runs.create('sales', 'Hi.', { runId: 'queued' });
    const everything = async () => Promise.all([runs.list(), ...['approval', 'wait'].map((id) => store.read(id))]);
    const before = await everything();
    const blocked = async (...agents) =>
      Object.fromEntries((await runner.check(agents)).map(({ runId, code }) => [runId, code]));
    const sales = scripted([], { name: 'sales' }).agent;
    expect(await blocked(agent, sales)).toEqual({});
    expect(await blocked(agent)).toEqual({ queued: 'agent_missing' });
    expect(await blocked(desk({ name: 'desk', build: (it) => it.formerNames('support', 'sales') }).agent)).toEqual({});
    expect(await blocked(scripted([]).agent, sales)).toEqual({ approval: 'tool_missing', wait: 'tool_missing' });
    expect(await everything()).toEqual(before);
  });

  test('check sees an agent that is missing behind a handoff, or in a nested call', async () => {
    const clerk = desk({ name: 'clerk' }).agent;
    const handing = scripted([toolCall('transfer_to_clerk')], { build: (it) => it.handoff(clerk) });
    const refunding = scripted([toolCall('refund')], { name: 'clerk', tools: clerk.config.tools }).agent;
    const nesting = (inner) =>
      scripted([toolCall('clerk', { input: 'refund' })], {
        name: 'lead',
        tools: [inner.asTool({ description: 'Helps.' })],
      });
    const { runner, runs } = serviceOn();
    await runner.run(nesting(clerk).agent, 'Go.', { runId: 'nested' });
    await runner.run(scripted([toolCall('transfer_to_clerk')], { build: (it) => it.handoff(refunding) }).agent, 'Go.', {
      runId: 'handed',
    });
    expect(await runs.pending()).toHaveLength(2);
    expect(await runner.check([handing.agent, nesting(clerk).agent])).toEqual([]);
    const blocked = await runner.check([desk().agent, nesting(scripted([], { name: 'clerk' }).agent).agent]);
    expect(blocked).toMatchObject([
      { runId: 'nested', code: 'tool_missing', reason: expect.stringContaining('refund') },
      { runId: 'handed', code: 'agent_missing', reason: expect.stringContaining('clerk') },
    ]);
  });
});

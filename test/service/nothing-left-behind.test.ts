// Where two features meet, a message, a signal, a decision or a question must not fall between them.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { encrypted, functionTool, memoryStore, waitFor, workflow } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { afterPolls, blockSpam, gate, onEveryStore, scripted, serviceOn, until } from './support.ts';

const tool = (name, execute, options) => functionTool({ name, parameters: z.object({}), execute, ...options });
const track = tool('track', () => waitFor('parcel'));
const TO = { agent: 'support' };

onEveryStore((database) => {
  test('no call starts while an interrupt that came before it is with its guardrails', async () => {
    const db = await database();
    const [request, pay] = [gate(), vi.fn()];
    const here = serviceOn(db.open(), { inputGuardrails: [{ name: 'slow', checkText: () => sleep(100) }] });
    const there = serviceOn(db.open());
    here.work(scripted([() => request.pass(toolCall('pay')), 'Stopped.'], { tools: [tool('pay', pay)] }).agent);
    await there.runs.send('chat', 'Pay.', TO);
    await request.reached;
    await there.runs.send('chat', 'Stop!', { ...TO, mode: 'interrupt' });
    request.open();
    await here.settles('chat', 'completed');
    expect(pay).not.toHaveBeenCalled();
  });

  test('messages that waited behind a run are answered after that run is deleted', async () => {
    const { runner, runs, work, settles } = serviceOn((await database()).open());
    const { agent, asked } = scripted([toolCall('track'), 'Hello.'], { tools: [track] });
    const { runId } = await runner.run(agent, 'Track it.', { session: 'chat' });
    await runs.send('chat', 'Next.', { ...TO, mode: 'queue' });
    await runs.delete(runId);
    work(agent);
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: Next.']);
  });

  test("a message's id is remembered after its run is pruned", async () => {
    const { store, runs, work, settles } = serviceOn((await database()).open());
    const { agent, model } = scripted(() => 'Hello.');
    work(agent);
    await runs.send('chat', 'Hi.', { ...TO, id: 'first' });
    await settles('chat', 'completed');
    await until(async () => expect(await runs.prune({ before: Date.now() + 1 })).toEqual({ deleted: 1 }));
    await runs.send('chat', 'Hi.', { ...TO, id: 'first' });
    await afterPolls(store);
    expect([await runs.list(), model.requests.length]).toEqual([[], 1]);
  });
});

describe('on any store', () => {
  test('a signal that came before an interrupt is the result of its wait', async () => {
    const { runner, runs, work, settles } = serviceOn();
    const { agent, asked } = scripted([toolCall('track'), 'It came.'], { tools: [track] });
    const { runId } = await runner.run(agent, 'Track it.', { session: 'chat' });
    await runs.signal(runId, 'parcel', 'delivered');
    await runs.send('chat', 'Well?', { ...TO, mode: 'interrupt' });
    work(agent);
    await settles('chat', 'completed');
    expect(asked().slice(-2)).toEqual(['result: delivered', 'user: Well?']);
  });

  test('a keyFor that throws for one tenant holds up no other', async () => {
    const keys = new Map(['acme', 'globex'].map((tenant) => [tenant, randomBytes(32)]));
    function keyFor({ metadata }) {
      if (!keys.has(metadata.tenant)) throw new Error('The key service has no such key.');
      return keys.get(metadata.tenant);
    }
    const { runner, runs, work, reaches } = serviceOn(encrypted(serviceOn().store, { keyFor }));
    const tools = [tool('pay', () => 'paid', { needsApproval: true })];
    const { agent } = scripted([[toolCall('pay'), toolCall('pay')], 'Hello.'], { tools });
    const paused = await runner.run(agent, 'Pay twice.', { metadata: { tenant: 'acme' } });
    await runs.decide(paused.runId, [approve(paused.interruptions[0])]);
    keys.delete('acme');
    const { runId } = await runs.create(agent, 'Hi.', { metadata: { tenant: 'globex' } });
    work(agent);
    await reaches(runId, 'completed');
  });

  test('a message whose guardrail always throws does not keep later messages from being answered', async () => {
    function checkText(text) {
      if (text === 'Too long to check.') throw new Error('The moderation service refused it.');
    }
    const { runs, work, settles, history } = serviceOn(undefined, { inputGuardrails: [{ name: 'check', checkText }] });
    work(scripted(() => 'Hello.').agent, { maxAttempts: 1 });
    await runs.send('chat', 'Too long to check.', TO);
    await settles('chat', 'failed');
    await runs.send('chat', 'Hi.', TO);
    await until(async () => expect(await history('chat')).toEqual(['user: Hi.', 'assistant: Hello.']));
  });

  test('a message for a workflow runs that workflow, though an agent is at work in its session', async () => {
    const { runs, work, settles } = serviceOn();
    const [request, claimed] = [gate(), vi.fn()];
    const claim = workflow({ name: 'claim', input: z.object({ order: z.string() }), run: (_, it) => claimed(it) });
    work([claim, scripted(() => request.pass('Hello.')).agent]);
    await runs.send('chat', 'Hi.', TO);
    await request.reached;
    await runs.send('chat', { order: '17' }, { agent: claim });
    request.open();
    await settles('chat', 'completed', 'completed');
    expect(claimed.mock.calls).toEqual([[{ order: '17' }]]);
  });

  test.each([
    ['steer', ['completed'], ['user: Hi.', 'user: Buy spam.', 'assistant: Hello.']],
    ['queue', ['completed', 'failed'], ['user: Hi.', 'assistant: Hello.']],
  ])('a message to %s meets the guardrails of the agent that reads it', async (mode, statuses, lines) => {
    const { runs, work, settles, history } = serviceOn();
    const strict = scripted([], { name: 'strict', build: (builder) => builder.inputGuardrail(blockSpam) });
    await runs.send('chat', 'Hi.', TO);
    await runs.send('chat', 'Buy spam.', { agent: 'strict', mode });
    work([scripted(['Hello.']).agent, strict.agent]);
    await settles('chat', ...statuses);
    expect(await history('chat')).toEqual(lines);
  });

  test('interrupts that a guardrail drops use up no attempts', async () => {
    const { runs, work, settles } = serviceOn(undefined, { inputGuardrails: [blockSpam] });
    const context = vi.fn();
    const tools = [tool('pay', () => 'paid', { needsApproval: true })];
    work(scripted([toolCall('pay'), 'Paid.'], { tools }).agent, { maxAttempts: 3, context });
    await runs.send('chat', 'Pay.', TO);
    const { runId, interruptions } = await settles('chat', 'interrupted');
    for (let sent = 0; sent < 4; sent++) {
      await runs.send('chat', 'spam', { ...TO, mode: 'interrupt' });
      await until(async () => expect(await runs.inbox('chat')).toEqual([]));
      await settles('chat', 'interrupted');
    }
    context.mockRejectedValueOnce(new Error('The database is away.'));
    await runs.decide(runId, [approve(interruptions[0])]);
    await settles('chat', 'completed');
  });

  test.each([
    ['send', 'stays with the session', ['user: First.']],
    ['create', 'goes with the run', []],
  ])('input from %s that a failed run had not read %s', async (how, _, kept) => {
    const { runs, work, settles, history } = serviceOn();
    const context = vi.fn().mockRejectedValueOnce(new Error('The database is away.'));
    work(scripted(['Hello.']).agent, { maxAttempts: 1, context });
    await (how === 'send' ? runs.send('chat', 'First.', TO) : runs.create('support', 'First.', { session: 'chat' }));
    await settles('chat', 'failed');
    await runs.send('chat', 'Second.', TO);
    await settles('chat', 'cancelled', 'completed');
    expect(await history('chat')).toEqual([...kept, 'user: Second.', 'assistant: Hello.']);
  });

  test("a signal's value is data, even if it is shaped like an image", async () => {
    const { runs, work, reaches } = serviceOn();
    const { agent, model } = scripted([toolCall('track'), 'It came.'], { tools: [track] });
    const body = [{ type: 'input_image', image_url: 'https://example.com/parcel.png' }];
    const { runId } = await runs.create(agent, 'Track it.');
    await runs.signal(runId, 'parcel', body);
    work(agent);
    await reaches(runId, 'completed');
    expect(model.requests.at(-1).input.at(-1).output).toBe(JSON.stringify(body));
  });

  test("a notice of an earlier run's unknown outcome that throws is given again by the next run", async () => {
    const { runner, runs, work, settles } = serviceOn();
    const [bank, abort] = [gate(), new AbortController()];
    const { agent } = scripted([toolCall('pay'), 'Hello.', 'Yes?'], { tools: [tool('pay', () => bank.pass())] });
    void bank.reached.then(() => abort.abort());
    await expect(runner.run(agent, 'Pay.', { session: 'chat', signal: abort.signal })).rejects.toMatchObject({
      code: 'aborted',
    });
    const onInterruption = vi.fn().mockRejectedValueOnce(new Error('The mail server is away.'));
    work(agent, { onInterruption });
    await runs.send('chat', 'Hi.', TO);
    await settles('chat', 'cancelled', 'completed');
    await runs.send('chat', 'Hello?', TO);
    await settles('chat', 'cancelled', 'completed', 'completed');
    const [{ id }] = await runs.pending();
    expect(onInterruption.mock.calls.map(([it]) => it.id)).toEqual([id, id]);
  });

  test('an approval that a redeploy asks again is announced again', async () => {
    const { runs, work, settles } = serviceOn();
    const [pay, told] = [vi.fn(), new Set()];
    function deploy(description) {
      const { agent } = scripted([toolCall('pay')], {
        tools: [tool('pay', pay, { needsApproval: true, description })],
      });
      return work(agent, { onInterruption: ({ id }) => told.add(id) });
    }
    const first = deploy('Pay in cents.');
    await runs.send('chat', 'Pay.', TO);
    const { runId, interruptions } = await settles('chat', 'interrupted');
    await until(() => expect(told.size).toBe(1));
    await first.stop();
    await runs.decide(runId, [approve(interruptions[0])]);
    deploy('Pay in dollars.');
    await until(() => expect(told.size).toBe(2));
    expect(pay).not.toHaveBeenCalled();
  });

  test('an outcome that is decided during the last request outlasts a prune, and the next run hears of it', async () => {
    const { runs, work, settles } = serviceOn();
    const [bank, request] = [gate(), gate()];
    const script = [toolCall('pay'), () => request.pass('Hello.'), 'It was paid.'];
    const { agent, asked } = scripted(script, { tools: [tool('pay', () => bank.pass())] });
    work(agent);
    await runs.send('chat', 'Pay.', TO);
    await bank.reached;
    const { runId, interruptions } = await runs.cancel((await settles('chat', 'running')).runId);
    await runs.send('chat', 'Hi.', TO);
    await request.reached;
    await runs.decide(runId, [{ id: interruptions[0].id, decision: 'respond', output: 'receipt 88' }]);
    request.open();
    await runs.prune({ before: (await settles('chat', 'cancelled', 'completed')).updatedAt });
    await runs.send('chat', 'Was it paid?', TO);
    await until(() => expect(asked()).toContain('user: Was it paid?'));
    expect(asked().join()).toContain('receipt 88');
  });

  test('a payment that a cancellation cuts off is announced', async () => {
    const { runs, work } = serviceOn(undefined, { leaseMs: 300 });
    const [bank, told] = [gate(), []];
    const { agent } = scripted([toolCall('pay')], { tools: [tool('pay', () => bank.pass())] });
    work(agent, { onInterruption: ({ kind }) => told.push(kind) });
    const { runId } = await runs.create(agent, 'Pay.');
    await bank.reached;
    await runs.cancel(runId);
    expect(await runs.pending()).toMatchObject([{ kind: 'unknown_outcome' }]);
    await until(() => expect(told).toEqual(['unknown_outcome']));
  });

  test('a payment that a lasting failure cuts off is pending, and is announced', async () => {
    const { runs, work, reaches } = serviceOn();
    const [bank, told] = [gate(), []];
    const outputGuardrails = [{ name: 'secrets', check: () => ({ block: 'A secret.' }) }];
    const tools = [tool('pay', () => bank.pass()), tool('read', () => bank.reached, { outputGuardrails })];
    const { agent } = scripted([[toolCall('pay'), toolCall('read')]], { tools });
    work(agent, { onInterruption: ({ kind, toolName }) => told.push(`${kind} of ${toolName}`) });
    const { runId } = await runs.create(agent, 'Pay.');
    await reaches(runId, 'failed');
    await until(() => expect(told).toEqual(['unknown_outcome of pay']));
    expect(await runs.pending()).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
  });
});

describe('erasing, labels and repeats', () => {
  onEveryStore((database) => {
    test('a session at work is erased with cancel, and its queued message starts nothing', async () => {
      const { open, dump } = await database();
      const { store, runs, work } = serviceOn(open(), { leaseMs: 600 });
      const request = gate();
      const { agent, model } = scripted(() => request.pass('Hello.'));
      work(agent);
      await runs.send('chat', 'First secret.', TO);
      await request.reached;
      await runs.send('chat', 'Second secret.', { ...TO, mode: 'queue' });
      await expect(runs.deleteSession('chat')).rejects.toMatchObject({ code: 'run_busy' });
      await runs.deleteSession('chat', { cancel: true });
      await afterPolls(store);
      expect([await runs.list(), await runs.inbox('chat'), model.requests.length]).toEqual([[], [], 1]);
      expect(await dump()).not.toMatch(/(First|Second) secret/);
    });

    test('creating one run id from several places at once makes one run', async () => {
      const { open } = await database();
      const create = () => serviceOn(open()).runs.create('support', 'Hi.', { runId: 'once' });
      expect(await Promise.all([create(), create(), create()])).toMatchObject(Array(3).fill({ runId: 'once' }));
      expect(await open().readInbox('run:once', [])).toHaveLength(1);
    });
  });

  test('a message with huge labels is refused, and not saved', async () => {
    const { runs } = serviceOn();
    const metadata = { tenant: 'x'.repeat(100_001) };
    await expect(runs.send('chat', 'Hi.', { ...TO, metadata })).rejects.toMatchObject({ code: 'limit_exceeded' });
    expect(await runs.inbox('chat')).toEqual([]);
  });
});

test('a message is not stranded behind a decision on a blocked run, if its own run cannot be made at once', async () => {
  const [store, failing] = [memoryStore(), new Set()];
  const append = (lease, batch) =>
    batch.entries.some(({ type }) => failing.delete(type))
      ? Promise.reject(new Error('down'))
      : store.append(lease, batch);
  const { runner, runs, work, settles } = serviceOn({ ...store, append });
  const check = () => sleep(20).then(() => ({ block: 'Fraud.' }));
  const tools = [
    spyTool('pay', { needsApproval: true }),
    spyTool('score', { outputGuardrails: [{ name: 'fraud', check }] }),
  ];
  const { agent } = scripted([[toolCall('pay'), toolCall('score')], 'Hello.'], { tools });
  await expect(runner.run(agent, 'Pay.', { session: 'chat' })).rejects.toMatchObject({ code: 'guardrail_blocked' });

  // The decision is posted but not saved, so the run counts as ready when the message comes.
  const [{ runId, id }] = await runs.pending();
  failing.add('decided');
  await runs.decide(runId, [{ id, decision: 'reject' }]).catch(() => {});
  await runs.send('chat', 'Hello?', { agent });
  failing.add('run_cancelled');
  work(agent);
  await settles('chat', 'cancelled', 'completed');
});

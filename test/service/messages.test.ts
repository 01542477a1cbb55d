import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor, workflow } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import {
  afterPolls,
  blockSpam,
  CARD,
  DAY,
  gate,
  linesOf,
  mortalServiceOn,
  moveClock,
  onEveryStore,
  redactCards,
  scripted,
  serviceOn,
  until,
} from './support.ts';

const STALL = { output: 'Never finished.', fault: 'stall' };
const sender =
  ({ runs }) =>
  (text, options) =>
    runs.send('chat', text, { agent: 'support', ...options });
const fromUser = (lines) => lines.filter((line) => line.startsWith('user: ')).map((line) => line.slice(6));

onEveryStore((database) => {
  /** A worker's process, and a web server's that only sends. */
  async function start(agents, options) {
    const db = await database();
    const [service, web] = [serviceOn(db.open(), options), serviceOn(db.open())];
    if (agents) service.work(agents);
    return { ...service, db, send: sender(web) };
  }

  test.each(['steer', 'queue', 'interrupt'])('in an idle session, a message to %s makes a ready run', async (mode) => {
    const { agent, asked } = scripted(['Hello.']);
    const { send, settles, work, runs, history } = await start();
    expect(await send('Hi.', { mode, id: 'm1', metadata: { tenant: 'acme' } })).toEqual({ id: 'm1' });
    expect(await settles('chat', 'ready')).toMatchObject({ agent: 'support', metadata: { tenant: 'acme' } });
    expect(await runs.inbox('chat')).toMatchObject([{ id: 'm1', mode }]);
    work(agent);
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: Hi.']);
    expect(await history('chat')).toEqual(['user: Hi.', 'assistant: Hello.']);
    expect(await runs.inbox('chat')).toEqual([]);
  });

  test('an id is delivered once, whether its message is unread or long since answered', async () => {
    const { agent } = scripted(() => 'Noted.');
    const { send, settles, work, history } = await start();
    await Promise.all([1, 2, 3].map(() => send('One.', { id: 'm1' })));
    work(agent);
    await settles('chat', 'completed');
    await send('One, again.', { id: 'm1' });
    await send('Two.', { id: 'm2' });
    await settles('chat', 'completed', 'completed');
    expect(fromUser(await history('chat'))).toEqual(['One.', 'Two.']);
  });

  test('a steer joins a run at work before its next request, and a queued message starts a run after it', async () => {
    const slow = gate();
    const tools = [spyTool('look', { execute: () => slow.pass('found') })];
    const { agent, asked } = scripted([toolCall('look'), 'First.', 'Second.'], { tools });
    const { send, settles } = await start(agent);
    await send('Look.', { metadata: { tenant: 'acme' } });
    await slow.reached;
    await send('Afterwards.', { mode: 'queue' });
    await send('Make that two.');
    slow.open();
    expect((await settles('chat', 'completed', 'completed')).metadata).toEqual({ tenant: 'acme' });
    expect(asked(1)).toEqual(['user: Look.', 'call: look', 'result: found', 'user: Make that two.']);
    expect(asked(2).slice(4)).toEqual(['assistant: First.', 'user: Afterwards.']);
  });

  test('a steer that comes during the last request causes another', async () => {
    const slow = gate();
    const { agent, asked } = scripted([() => slow.pass('One lamp.'), 'Two lamps.']);
    const { send, settles } = await start(agent);
    await send('A lamp.');
    await slow.reached;
    await send('Make that two.');
    slow.open();
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: A lamp.', 'assistant: One lamp.', 'user: Make that two.']);
  });

  test('an interrupt drops the request in flight', async () => {
    const { agent, asked, model } = scripted([STALL, 'Stopped.']);
    const { send, settles } = await start(agent);
    await send('Write a novel.');
    await until(() => expect(model.requests).toHaveLength(1));
    await send('Stop.', { mode: 'interrupt' });
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: Write a novel.', 'user: Stop.']);
  });

  test('an interrupt lets a started call finish, and drops those not yet started', async () => {
    const slow = gate();
    const tools = [spyTool('first', { execute: () => slow.pass('paid') }), spyTool('second')];
    const { agent, asked } = scripted([[toolCall('first'), toolCall('second')], 'Stopped.'], { tools });
    const { send, settles } = await start(agent, { toolConcurrency: 1 });
    await send('Pay both.');
    await slow.reached;
    await send('Stop.', { mode: 'interrupt' });
    slow.open();
    await settles('chat', 'completed');
    expect(tools.map((tool) => tool.runs.length)).toEqual([1, 0]);
    expect(asked().slice(3)).toEqual(['result: paid', expect.stringMatching(/not/), 'user: Stop.']);
  });

  test('messages to a paused run approve nothing, and wait for it to go on', async () => {
    const refund = spyTool('refund', { needsApproval: true });
    const { agent, asked } = scripted([toolCall('refund'), 'Refunded.', 'Bye.'], { tools: [refund] });
    const { send, settles, runs, store } = await start(agent);
    await send('Refund.');
    const { runId, interruptions } = await settles('chat', 'interrupted');
    await send('Yes, I approve.');
    await send('Thanks.', { mode: 'queue' });
    await afterPolls(store);
    expect(await settles('chat', 'interrupted')).toMatchObject({ interruptions });
    expect(refund.runs).toEqual([]);
    await runs.decide(runId, [approve(interruptions[0])]);
    await settles('chat', 'completed', 'completed');
    expect(asked(1).slice(2)).toEqual(['result: refund done', 'user: Yes, I approve.']);
    expect(asked(2).at(-1)).toBe('user: Thanks.');
  });

  test('an interrupt rejects the approvals of a paused run and ends its waits', async () => {
    const tools = [spyTool('refund', { needsApproval: true }), spyTool('ship', { execute: () => waitFor('parcel') })];
    const { agent, asked } = scripted([[toolCall('refund'), toolCall('ship')], 'Forgotten.'], { tools });
    const { send, settles, runs } = await start(agent);
    await send('Go.');
    const { runId, interruptions } = await settles('chat', 'interrupted');
    await send('First this.');
    await send('Forget it.', { mode: 'interrupt' });
    expect(await settles('chat', 'completed')).toMatchObject({ interruptions: [], waits: [] });
    expect(tools.map((tool) => tool.runs.length)).toEqual([0, 1]);
    expect(asked().slice(5)).toEqual(['user: First this.', 'user: Forget it.']);
    await expect(runs.decide(runId, [approve(interruptions[0])])).rejects.toMatchObject({ code: 'already_decided' });
  });

  test('a crashed run counts as at work, and an interrupt settles no unknown outcome', async () => {
    const pay = spyTool('pay', { execute: never });
    const { agent, asked, model } = scripted([toolCall('pay'), 'Understood.'], { tools: [pay] });
    const { db, send, settles, work, runs, store } = await start();
    const doomed = mortalServiceOn(db.open());
    doomed.work(agent);
    await send('Pay.');
    await until(() => expect(pay.runs).toHaveLength(1));
    doomed.crash();
    await until(async () => expect((await settles('chat', 'running')).stalled).toBe(true));
    await send('Hello?');
    work(agent);
    await settles('chat', 'interrupted');
    await send('Stop.', { mode: 'interrupt' });
    await afterPolls(store);
    const { runId, interruptions } = await settles('chat', 'interrupted');
    expect([interruptions.map((it) => it.kind), model.requests.length]).toEqual([['unknown_outcome'], 1]);
    await runs.decide(runId, [{ id: interruptions[0].id, decision: 'respond', output: 'paid' }]);
    await settles('chat', 'completed');
    expect(asked().slice(2)).toEqual([expect.stringContaining('paid'), 'user: Hello?', 'user: Stop.']);
    expect(pay.runs).toHaveLength(1);
  });

  test('a run that awaits a retry counts as at work', async () => {
    const { agent, asked } = scripted([{ status: 503 }, 'Both.']);
    const { send, settles, work, errors } = await start();
    const worker = work(agent, { onError: (error) => errors.push(error, worker.stop()) });
    await send('One.');
    await until(() => expect(errors).not.toEqual([]));
    await send('Two.');
    await settles('chat', 'failed');
    moveClock(DAY);
    work(agent);
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: One.', 'user: Two.']);
  });

  test.each(['failed', 'cancelled'])('messages that a %s run left unread make the next run', async (ending) => {
    const slow = gate();
    const { agent, asked } = scripted([() => slow.pass({ failed: 'No.' }), 'Here.']);
    const { send, settles, runs } = await start(agent);
    await send('One.');
    await slow.reached;
    await send('Two.');
    const cancelling = ending === 'cancelled' && runs.cancel((await settles('chat', 'running')).runId);
    await cancelling;
    slow.open();
    await settles('chat', 'cancelled', 'completed');
    expect(fromUser(asked())).toEqual(['One.', 'Two.']);
  });

  test('what a guardrail removes from a message is nowhere once the message is read', async () => {
    const slow = gate();
    const { agent, asked } = scripted([() => slow.pass('Noted.'), 'Noted.'], {
      build: (it) => it.inputGuardrail(redactCards),
    });
    const { send, settles, db } = await start(agent);
    await send(`First ${CARD}.`);
    await slow.reached;
    await send(`Second ${CARD}.`);
    expect(await db.dump()).toContain(CARD);
    slow.open();
    await settles('chat', 'completed');
    expect(fromUser(asked())).toEqual(['First [card].', 'Second [card].']);
    expect(await db.dump()).not.toContain(CARD);
  });

  test.each([undefined, 'chat'])('so too for the input of runs.create, in session %s', async (session) => {
    const { agent, asked } = scripted(['Noted.']);
    const { runs, work, reaches, db } = await start(undefined, { inputGuardrails: [redactCards] });
    const { runId } = await runs.create('support', `Pay ${CARD}.`, { session });
    expect(String(await runs.state(runId))).not.toContain(CARD);
    work(agent);
    await reaches(runId, 'completed');
    expect(asked()).toEqual(['user: Pay [card].']);
    expect(await db.dump()).not.toContain(CARD);
  });

  test('input that is blocked, or whose run is cancelled before it starts, is erased', async () => {
    const { agent, model } = scripted([], { build: (it) => it.inputGuardrail(blockSpam) });
    const { runs, work, reaches, db } = await start();
    await runs.cancel((await runs.create('support', `Pay ${CARD}.`)).runId);
    const { runId } = await runs.create('support', `spam ${CARD}`);
    work(agent);
    expect((await reaches(runId, 'failed')).error.code).toBe('guardrail_blocked');
    expect(model.requests).toEqual([]);
    expect(await db.dump()).not.toContain(CARD);
  });

  test('a blocked interrupt is dropped with its id and reason, and the run goes on as it was', async () => {
    const slow = gate();
    const { agent, model } = scripted([() => slow.pass('Done.')], { build: (it) => it.inputGuardrail(blockSpam) });
    const { send, settles, entries, db, runner } = await start(agent);
    const seen = [];
    runner.on('message', ({ id, status }) => seen.push(`${id} ${status}`));
    await send('Hi.', { id: 'm1' });
    await slow.reached;
    await send(`spam ${CARD}`, { id: 'm2', mode: 'interrupt' });
    await until(() => expect(seen).toEqual(['m1 received', 'm2 dropped']));
    slow.open();
    const { runId } = await settles('chat', 'completed');
    expect(model.requests).toHaveLength(1);
    expect(await entries(runId, 'message_dropped')).toMatchObject([{ id: 'm2', guardrail: 'spam', reason: 'Spam.' }]);
    expect(await db.dump()).not.toContain(CARD);
  });

  test('a blocked interrupt leaves the approvals of a paused run open', async () => {
    const { agent } = scripted([toolCall('refund')], {
      tools: [spyTool('refund', { needsApproval: true })],
      build: (it) => it.inputGuardrail(blockSpam),
    });
    const { send, settles, runs } = await start(agent);
    await send('Refund.');
    const { interruptions } = await settles('chat', 'interrupted');
    await send('spam', { mode: 'interrupt' });
    await until(async () => expect(await runs.inbox('chat')).toEqual([]));
    expect(await settles('chat', 'interrupted')).toMatchObject({ interruptions });
  });

  test('senders that race two workers lose, repeat and reorder nothing', async () => {
    const tools = [spyTool('look', { execute: () => sleep(2, 'found') })];
    const { agent } = scripted(
      (_, index) => ({ output: index % 3 ? 'Noted.' : toolCall('look'), delayMs: index % 4 }),
      {
        tools,
      },
    );
    const { db, runs, history, errors } = await start(agent, { maxTurns: 1000 });
    serviceOn(db.open(), { maxTurns: 1000 }).work(agent);
    const modes = ['steer', 'queue', 'interrupt'];
    const textsOf = (mode) => Array.from({ length: 12 }, (_, index) => `${mode} ${index}`);
    await Promise.all(
      modes.map(async (mode) => {
        const send = sender(serviceOn(db.open()));
        for (const [index, id] of textsOf(mode).entries())
          await Promise.all([send(id, { id, mode }), send(id, { id, mode }), sleep((index * 7) % 23)]);
      }),
    );
    await until(async () => {
      expect(await runs.inbox('chat')).toEqual([]);
      expect((await runs.list()).filter((run) => run.status !== 'completed')).toEqual([]);
    });
    const lines = await history('chat');
    for (const mode of modes) expect(fromUser(lines).filter((it) => it.startsWith(mode))).toEqual(textsOf(mode));
    expect([lines.at(-1), errors]).toEqual(['assistant: Noted.', []]);
  });
});

describe('on any store', () => {
  function start(agents, options, workOptions) {
    const service = serviceOn(undefined, options);
    if (agents) service.work(agents, workOptions);
    return { ...service, send: sender(service) };
  }

  test('a session goes on after its first message was blocked', async () => {
    const { agent, asked } = scripted(['Hello.'], { build: (it) => it.inputGuardrail(blockSpam) });
    const { send, settles } = start(agent);
    await send('spam', { id: 'm1' });
    expect((await settles('chat', 'failed')).error.code).toBe('guardrail_blocked');
    await send('spam', { id: 'm1' });
    await send('Hi.');
    await settles('chat', 'cancelled', 'completed');
    expect(asked()).toEqual(['user: Hi.']);
  });

  test('a message whose guardrail throws stays in the inbox, and is checked again', async () => {
    let isDown = true;
    const check = () => (isDown ? Promise.reject(new Error('The moderation service is down.')) : undefined);
    const { agent, asked } = scripted(['Hello.'], { build: (it) => it.inputGuardrail({ name: 'remote', check }) });
    const { send, settles, runs } = start(agent, {}, { maxAttempts: 1 });
    await send(`Pay ${CARD}.`);
    const { runId } = await settles('chat', 'failed');
    expect(String(await runs.state(runId))).not.toContain(CARD);
    isDown = false;
    await send('Hello?');
    await settles('chat', 'cancelled', 'completed');
    expect(asked()).toEqual([`user: Pay ${CARD}.`, 'user: Hello?']);
  });

  test('a parallel guardrail also passes a message before it is saved or sent', async () => {
    const { agent, model } = scripted([], { build: (it) => it.inputGuardrail({ ...blockSpam, parallel: true }) });
    const { send, settles, runs } = start(agent);
    await send(`spam ${CARD}`);
    const { runId } = await settles('chat', 'failed');
    expect([model.requests, String(await runs.state(runId)).includes(CARD)]).toEqual([[], false]);
  });

  test('an interrupt that was read while an outcome was unknown survives the cancellation of its run', async () => {
    const slow = gate();
    const { agent, asked } = scripted([toolCall('pay'), 'Here.'], { tools: [spyTool('pay', { execute: slow.pass })] });
    const { send, settles, runs } = start(agent);
    await send('Pay.');
    await slow.reached;
    await send('Stop.', { mode: 'interrupt' });
    await until(async () => expect(await runs.inbox('chat')).toEqual([]));
    await runs.cancel((await settles('chat', 'running')).runId);
    await send('Well?');
    await settles('chat', 'cancelled', 'completed');
    expect(fromUser(asked()).filter((it) => /^(Pay|Stop|Well)/.test(it))).toEqual(['Pay.', 'Stop.', 'Well?']);
  });

  test('a steer that comes in the last turn that maxTurns allows is still answered', async () => {
    const slow = gate();
    const { agent } = scripted([() => slow.pass('One.'), 'Two.']);
    const { send, history } = start(agent, { maxTurns: 1 });
    await send('First.');
    await slow.reached;
    await send('Second.');
    slow.open();
    await until(async () =>
      expect(await history('chat')).toEqual(['user: First.', 'assistant: One.', 'user: Second.', 'assistant: Two.']),
    );
  });

  test('a steer that comes while a tool ends the run is answered', async () => {
    const slow = gate();
    const tools = [spyTool('finish', { endsRun: true, execute: () => slow.pass('over') })];
    const { agent } = scripted([toolCall('finish'), 'Again.'], { tools });
    const { send, history } = start(agent);
    await send('First.');
    await slow.reached;
    await send('Second.');
    slow.open();
    await until(async () => expect((await history('chat')).slice(-2)).toEqual(['user: Second.', 'assistant: Again.']));
  });

  test('a message for another agent or tenant gets its own run', async () => {
    const [support, sales] = [scripted(['Support.']), scripted(['Sales.'], { name: 'sales' })];
    const { send, settles, work } = start();
    await send('One.');
    await send('Two.', { agent: 'sales', mode: 'queue', metadata: { desk: 'sales' } });
    work([support.agent, sales.agent]);
    expect(await settles('chat', 'completed', 'completed')).toMatchObject({ metadata: { desk: 'sales' } });
    expect(sales.asked()).toEqual(['user: One.', 'assistant: Support.', 'user: Two.']);
  });

  test.each([true, false])('keepAgent: %s decides who answers after a handoff', async (keepAgent) => {
    const billing = scripted(() => 'Billing here.', { name: 'billing' });
    const { agent } = scripted([toolCall('transfer_to_billing'), 'Support here.'], {
      build: (it) => it.handoff(billing.agent).inputGuardrail(redactCards),
    });
    const { send, settles, history } = start(agent);
    await send('My bill.', { keepAgent });
    await settles('chat', 'completed');
    await send(`And ${CARD}?`, { keepAgent });
    const run = await settles('chat', 'completed', 'completed');
    expect(run).toMatchObject({ agent: 'support', lastAgent: keepAgent ? 'billing' : 'support' });
    expect((await history('chat')).at(-2)).toBe('user: And [card]?');
  });

  test('a streamed run that a caller awaits is interrupted too, and says so', async () => {
    const { agent, model } = scripted([STALL, 'Stopped.']);
    const { send, runner } = start();
    const stream = runner.runStreamed(agent, 'Write a novel.', { session: 'chat' });
    const events = collect(stream);
    await until(() => expect(model.requests).toHaveLength(1));
    await send('Stop.', { mode: 'interrupt' });
    const names = (await events).map((event) => event.name ?? event.data?.type ?? event.type);
    expect(names).toEqual(expect.arrayContaining(['response_discarded', 'message_received']));
    const result = await stream.result;
    expect(linesOf(result.history)).toEqual(['user: Write a novel.', 'user: Stop.', 'assistant: Stopped.']);
  });

  test('a steer waits for a nested agent, and goes to the outer one', async () => {
    const slow = gate();
    const inner = scripted([toolCall('look'), 'Found.'], {
      name: 'researcher',
      tools: [spyTool('look', { execute: () => slow.pass('it') })],
    });
    const tools = [inner.agent.asTool({ description: 'Researches.' })];
    const { agent, asked } = scripted([toolCall('researcher', { input: 'Find it.' }), 'Done.'], { tools });
    const { send, settles } = start(agent);
    await send('Go.');
    await slow.reached;
    await send('Be brief.');
    slow.open();
    await settles('chat', 'completed');
    expect(fromUser(inner.asked())).toEqual(['Find it.']);
    expect(asked().slice(2)).toEqual(['result: Found.', 'user: Be brief.']);
  });

  test.each([
    ['is in a request', STALL],
    ['awaits an approval', toolCall('refund')],
    ['awaits a signal', toolCall('ship')],
  ])('an interrupt stops a nested agent that %s', async (_, turn) => {
    const own = [spyTool('refund', { needsApproval: true }), spyTool('ship', { execute: () => waitFor('parcel') })];
    const inner = scripted([turn], { name: 'clerk', tools: own });
    const tools = [inner.agent.asTool({ description: 'Does it.' })];
    const { agent, asked } = scripted([toolCall('clerk', { input: 'Do it.' }), 'Stopped.'], { tools });
    const { send, settles } = start(agent);
    await send('Go.');
    await until(() => expect(inner.model.requests).toHaveLength(1));
    await settles('chat', turn === STALL ? 'running' : 'interrupted');
    await send('Stop.', { mode: 'interrupt' });
    expect(await settles('chat', 'completed')).toMatchObject({ interruptions: [], waits: [] });
    expect([asked().at(-1), own[0].runs, inner.model.requests.length]).toEqual(['user: Stop.', [], 1]);
  });

  test('an interrupt lets a request that may act at the provider finish', async () => {
    const slow = gate();
    const { agent, asked, model } = scripted([() => slow.pass('Sent the mail.'), 'Too late.']);
    model.mayAct = true;
    const { send, settles, runner } = start(agent);
    await send('Mail it.');
    await slow.reached;
    const received = new Promise((resolve) => runner.on('message', resolve));
    await send('Stop.', { mode: 'interrupt' });
    await received;
    slow.open();
    await settles('chat', 'completed');
    expect(asked()).toEqual(['user: Mail it.', 'assistant: Sent the mail.', 'user: Stop.']);
  });

  test('an interrupt does not lift a budget', async () => {
    const { agent, model } = scripted(() => toolCall('look'), { tools: [spyTool('look')] });
    const { send, settles, store } = start(agent, { budget: { toolCalls: 1 } });
    await send('Go.');
    await settles('chat', 'interrupted');
    const requests = model.requests.length;
    await send('Go on!', { mode: 'interrupt' });
    await afterPolls(store);
    expect((await settles('chat', 'interrupted')).interruptions).toMatchObject([{ kind: 'budget' }]);
    expect(model.requests).toHaveLength(requests);
  });

  test('each message to a workflow is one run of it', async () => {
    const seen = [];
    const claim = workflow({
      name: 'claim',
      input: z.object({ order: z.string() }),
      run: (flow, { order }) => flow.step('note', () => seen.push(order)),
    });
    const { send, settles, work } = start();
    for (const order of ['1', '2', '3']) await send({ order }, { agent: claim });
    work(claim);
    await settles('chat', 'completed', 'completed', 'completed');
    expect(seen).toEqual(['1', '2', '3']);
  });

  test('resumeReady reads messages too', async () => {
    const { agent } = scripted(['Hello.']);
    const { send, runner } = start();
    await send('Hi.');
    expect(await runner.resumeReady([agent])).toMatchObject([{ result: { finalOutput: 'Hello.' } }]);
  });
});

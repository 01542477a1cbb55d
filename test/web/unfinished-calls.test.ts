// What a browser is told about calls that wait, or whose outcome is not known, and about workflows.
import { Agent, memoryStore, Runner, sleepUntil, waitFor, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { chatHandler, sseHandler } from 'turnloop/web';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { appWith, eventsOf, refusalOf, slowTool, startWorker, tool } from './app.ts';
import { asked, chatOn, historyOn, shown } from './chat-client.ts';

const hello = { chat: 'c:1', message: 'Hello' };
const CHECKING = { state: 'output-error', errorText: 'This may have gone through. It is being checked.' };
const UNCONFIRMED = { state: 'output-error', errorText: 'This may have gone through. It could not be confirmed.' };
const answerOn = async (app) => (await historyOn(app))[1];

describe('an unknown outcome', () => {
  async function cancelledDuring({ tool: added, started }, call = toolCall('pay'), options = {}) {
    const app = appWith(chatHandler, [call, 'Hi.'], { build: (it) => it.tool(added), showTools: true, ...options });
    const chat = chatOn(app);
    const sending = chat.sendMessage({ text: 'Pay.' });
    await started;
    await app.call('/api/c%3A1/stream', { method: 'DELETE' });
    await sending;
    return { ...app, chat };
  }

  test('keeps its card after a cancellation, while the chat goes on, and shows what was found', async () => {
    const app = await cancelledDuring(slowTool('pay'), toolCall('pay'), { grant: { mayDecide: () => true } });
    const card = { type: 'tool-pay', ...CHECKING, toolMetadata: { state: 'unknown_outcome' } };
    expect(app.chat.lastMessage.parts).toMatchObject([card]);
    await app.chat.sendMessage({ text: 'Hello?' });
    expect([shown(app.chat.lastMessage), (await answerOn(app)).parts]).toMatchObject([['Hi.'], [card]]);

    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'respond', output: { paid: true } }]);
    expect((await answerOn(app)).parts).toMatchObject([{ state: 'output-available', output: { paid: true } }]);
  });

  test('that staff close without a result is not shown as denied', async () => {
    const app = await cancelledDuring(slowTool('pay'));
    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'reject', reason: 'SECRET' }]);
    expect((await answerOn(app)).parts).toMatchObject([UNCONFIRMED]);
  });

  test('inside a nested agent is shown on the call that the browser knows', async () => {
    const { tool: pay, started } = slowTool('pay');
    const clerk = Agent.builder('clerk')
      .model(scriptedModel([toolCall('pay')]))
      .tool(pay)
      .build();
    const { chat } = await cancelledDuring({ tool: clerk.asTool(), started }, toolCall('clerk', { input: 'Pay' }));
    expect(chat.lastMessage.parts).toMatchObject([{ type: 'tool-clerk', ...CHECKING }]);
  });

  test.each([
    ['idempotent', [UNCONFIRMED]],
    ['none', []],
  ])('a cancelled call with sideEffects: %s leaves %j', async (sideEffects, parts) => {
    const { chat } = await cancelledDuring(slowTool('pay', { sideEffects }));
    expect(chat.lastMessage.parts).toMatchObject(parts);
  });

  test('after a crash, a reload offers a retry, which pauses on the card and pays no second time', async () => {
    const store = memoryStore();
    let isDead = false;
    const never = new Promise(() => {});
    const dying = new Proxy(store, {
      get:
        (_, key) =>
        (...args) =>
          isDead ? never : store[key](...args),
    });
    const execute = vi.fn(() => ((isDead = true), never));
    const build = (it) => it.tool(tool('pay', { execute }));
    const before = appWith(chatHandler, [toolCall('pay')], {
      build,
      runner: new Runner({ store: dying, leaseMs: 300 }),
    });
    void chatOn(before).sendMessage({ text: 'Pay.' });
    await vi.waitFor(() => expect(execute).toHaveBeenCalled(), 30_000);

    const app = appWith(chatHandler, ['Closed.'], { build, runner: new Runner({ store }) });
    const chat = chatOn(app, { messages: await historyOn(app) });
    await chat.resumeStream();
    expect([chat.error.message, chat.lastMessage.parts]).toMatchObject([
      'The reply was cut off. Try again.',
      [CHECKING],
    ]);
    await chat.regenerate();
    expect(chat.lastMessage).toMatchObject({ parts: [CHECKING], metadata: { status: 'interrupted' } });

    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.resume(app.agent, runId, { decisions: [{ id, decision: 'reject' }] });
    expect((await answerOn(app)).parts).toMatchObject([UNCONFIRMED, { text: 'Closed.' }]);
    expect(execute).toHaveBeenCalledOnce();
  });
});

describe('a wait', () => {
  const parcel = tool('parcel', { execute: () => waitFor('SECRET') });

  test('is told with its deadline', async () => {
    const until = Date.now() + 3_600_000;
    const remind = tool('remind', { execute: () => sleepUntil(until) });
    const { post } = appWith(sseHandler, [toolCall('remind')], { build: (it) => it.tool(remind) });
    const call = { callId: expect.any(String), tool: 'remind' };
    expect((await eventsOf(post(hello))).slice(1)).toEqual([
      { type: 'tool_called', ...call, cursor: 1 },
      { type: 'tool_waiting', ...call, until, cursor: 2 },
      { type: 'end', status: 'interrupted', approvals: [], unfinished: [{ ...call, state: 'waiting', until }] },
    ]);
  });

  test.each([
    ['unsafe', [UNCONFIRMED]],
    ['none', []],
  ])('that is cancelled after code with sideEffects: %s leaves %j', async (sideEffects, parts) => {
    const order = tool('order', { sideEffects, execute: () => waitFor('parcel') });
    const app = appWith(chatHandler, [toolCall('order')], { build: (it) => it.tool(order) });
    await chatOn(app).sendMessage({ text: 'Order.' });
    await app.call('/api/c%3A1/stream', { method: 'DELETE' });
    expect((await answerOn(app)).parts).toMatchObject(parts);
  });

  test('keeps its key private, does not hold up an approval, and ends with the signal', async () => {
    const script = [[toolCall('parcel'), toolCall('refund', { cents: 1 })], 'Here.'];
    const app = appWith(chatHandler, script, { build: (it) => it.tool(parcel), showTools: true, worker: true });
    startWorker(app);
    const chat = chatOn(app);
    await chat.sendMessage({ text: 'Go' });
    expect(chat.lastMessage.parts).toMatchObject([
      { type: 'data-waiting', data: { tool: 'parcel' } },
      { type: 'tool-refund' },
    ]);
    await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
    await vi.waitFor(() => expect([app.paid, chat.status]).toEqual([[1], 'ready']), 30_000);
    expect(chat.lastMessage.parts[0]).toMatchObject({ state: 'input-available', toolMetadata: { state: 'waiting' } });
    expect(JSON.stringify(chat.messages)).not.toContain('SECRET');

    await app.runner.runs.signal(chat.lastMessage.id, 'SECRET', 'Delivered');
    await chat.resumeStream();
    expect(shown(chat.lastMessage)).toEqual(['tool-parcel output-available', 'tool-refund output-available', 'Here.']);
    expect(chat.lastMessage.parts[0].toolMetadata).toBeUndefined();
  });
});

test.each([false, true])('a workflow shows its steps, its wait and its result (worker: %s)', async (worker) => {
  const pay = tool('pay', { needsApproval: true });
  const agent = workflow({
    name: 'claim',
    async run(flow, order) {
      await flow.step('look up', () => 'SECRET');
      await flow.call('refund it', pay, {});
      return `${String(order)}: ${String(await flow.waitFor('SECRET'))}`;
    },
  });
  const app = appWith(chatHandler, [], { agent, worker });
  startWorker(app);
  const chat = chatOn(app);
  await chat.sendMessage({ text: 'Order 17' });
  expect(shown(chat.lastMessage)).toEqual(['tool-look up output-available', 'tool-pay approval-requested']);
  expect(chat.lastMessage.parts[1].title).toBe('refund it');
  await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
  await vi.waitFor(() => expect([chat.lastMessage.parts.length, chat.status]).toEqual([3, 'ready']), 30_000);
  await app.runner.runs.signal(chat.lastMessage.id, 'SECRET', 'settled');
  await chat.resumeStream();
  const history = await historyOn(app);
  expect(history.map((it) => shown(it).at(-1))).toEqual(['Order 17', 'Order 17: settled']);
  expect(shown(chat.lastMessage)).toEqual(shown(history[1]));
  expect(JSON.stringify(history)).not.toContain('SECRET');
});

test('the result of a tool that ends the run is the answer', async () => {
  const build = (it) => it.tool(tool('book', { endsRun: true, execute: () => ({ seat: 4 }) }));
  const chat = chatOn(appWith(chatHandler, [toolCall('book')], { build }));
  await chat.sendMessage({ text: 'Book.' });
  expect(chat.lastMessage.parts.at(-1)).toEqual({ type: 'data-output', data: { seat: 4 } });
});

test('a structured answer comes as a message, and not a second time as a result', async () => {
  const build = (it) => it.tool(tool('look')).outputSchema(z.object({ seat: z.number() }));
  const { post } = appWith(sseHandler, [toolCall('look'), '{"seat":4}'], { build });
  expect((await eventsOf(post(hello))).slice(-2)).toEqual([
    expect.objectContaining({ type: 'message', text: '{"seat":4}' }),
    { type: 'end', status: 'completed', approvals: [] },
  ]);
});

describe('an integer that a double cannot hold', () => {
  test('is refused in an edit, and nothing is decided', async () => {
    const { post, paid, runner } = appWith(sseHandler, [toolCall('refund', { cents: 1 })]);
    await eventsOf(post(hello));
    const [{ runId, id }] = await runner.runs.pending();
    const body = `{"run":"${runId}","decisions":[{"id":"${id}","decision":"approve","arguments":{"cents":9007199254740993}}]}`;
    expect(await refusalOf(post({}, { body }))).toEqual([400, 'bad_request']);
    expect([paid, (await runner.runs.pending()).length]).toEqual([[], 1]);
  });

  test('keeps its digits in a result', async () => {
    const output = '{"receipt":9007199254740993}';
    const build = (it) => it.tool(tool('pay', { execute: () => output }));
    const chat = chatOn(appWith(chatHandler, [toolCall('pay'), 'Paid.'], { build, showTools: true }));
    await chat.sendMessage({ text: 'Pay.' });
    expect(chat.lastMessage.parts[0].output).toBe(output);
  });
});

describe('a call whose arguments staff have edited', () => {
  async function resumedWith(edit, showTools) {
    const app = appWith(chatHandler, [toolCall('refund', { cents: 8900 }), 'Done.'], { showTools });
    await chatOn(app).sendMessage({ text: 'Refund it.' });
    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'approve', arguments: edit }]);
    await app.runner.resume(app.agent, runId);
    return (await answerOn(app)).parts[0];
  }

  test('shows what it ran with, and its plain result', async () => {
    expect(await resumedWith({ cents: 4500 }, true)).toMatchObject({ input: { cents: 4500 }, output: { refunds: 1 } });
  });

  test('keeps the edit on the server unless the tool is shown', async () => {
    expect(JSON.stringify(await resumedWith({ cents: 4321.5 }, false))).not.toContain('4321.5');
  });

  test('does not show an edit that the tool refused', async () => {
    expect(await resumedWith({ cents: 'all' }, true)).toMatchObject({ input: { cents: 8900 } });
  });
});

describe('a call is shown as denied only if it never ran', () => {
  const hiding = (verdict) => ({ outputGuardrails: [{ name: 'hide', check: () => verdict }] });

  test.each([
    ['its result is rejected', hiding({ reject: 'Hidden.' }), UNCONFIRMED],
    ['its result is blocked', hiding({ block: 'Hidden.' }), UNCONFIRMED],
    ['a message ends its wait', { execute: () => waitFor('bank') }, UNCONFIRMED],
    [
      'it is rejected before it starts',
      { inputGuardrails: hiding({ reject: 'No.' }).outputGuardrails },
      { state: 'output-denied' },
    ],
  ])('when %s', async (_, options, card) => {
    const build = (it) => it.tool(tool('pay', options));
    const app = appWith(chatHandler, [toolCall('pay'), 'One.', 'Two.'], { build, worker: true, whenBusy: 'interrupt' });
    startWorker(app);
    const chat = chatOn(app);
    await chat.sendMessage({ text: 'Pay.' });
    await chat.sendMessage({ text: 'Any news?' });
    await vi.waitFor(async () => expect((await answerOn(app)).parts[0]).toMatchObject(card));
  });
});

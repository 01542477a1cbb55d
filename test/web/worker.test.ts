import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { chatHandler, sseHandler } from 'turnloop/web';
import { describe, expect, test, vi } from 'vitest';
import { appWith, eventsOf, refusalOf, slowTool, startWorker } from './app.ts';
import { asked, chatOn, completed, historyOn, shown } from './chat-client.ts';

const refund = toolCall('refund', { cents: 900 });
const say = (message, messageId = message) => ({ chat: 'c:1', message, messageId });
const textsIn = (events) => events.filter((it) => it.type === 'message').map((it) => it.text);
const userTexts = ({ input }) => input.filter((it) => it.role === 'user').map((it) => it.content);

function working(handler, script, options = {}) {
  const app = appWith(handler, script, { worker: true, ...options });
  startWorker(app);
  return app;
}

describe('with a worker', () => {
  test('a message and a decision only wait in the store until a worker takes them up', async () => {
    const app = appWith(sseHandler, [refund, 'Done.'], { worker: true });
    const response = await app.post(say('Refund'));
    expect([app.model.requests, (await app.runner.runs.list())[0].status]).toEqual([[], 'ready']);
    expect(await refusalOf(app.post(say('Other')))).toEqual([409, 'run_busy']);
    const first = startWorker(app);
    const events = await eventsOf(response);
    await first.stop();
    expect(await refusalOf(app.post(say('Other')))).toEqual([409, 'session_paused']);

    const decisions = [{ id: events.at(-1).approvals[0].id, decision: 'approve' }];
    const deciding = await app.post({ run: events[0].runId, decisions });
    expect(app.paid).toEqual([]);
    startWorker(app);
    expect([textsIn(await eventsOf(deciding)), app.paid]).toEqual([['Done.'], [900]]);
  });

  test('useChat works as it does without one, and a reload gives the same chat', async () => {
    const app = working(chatHandler, ['Hi.', refund, 'Done.']);
    const chat = chatOn(app);
    await chat.sendMessage({ text: 'Hello' });
    await chat.sendMessage({ text: 'Refund.' });
    await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
    await completed(chat);
    const parts = [['Hello'], ['Hi.'], ['Refund.'], ['tool-refund output-available', 'Done.']];
    expect(chat.messages.map(shown)).toEqual(parts);
    expect((await historyOn(app)).map((it) => [it.id, shown(it)])).toEqual(
      chat.messages.map((it) => [it.id, shown(it)]),
    );
  });

  test('an old message that is sent again gets its old answer, and an edit of it is refused', async () => {
    const { post, model } = working(sseHandler, ['One.', 'Two.']);
    await eventsOf(post(say('a')));
    await eventsOf(post(say('b')));
    expect(textsIn(await eventsOf(post(say('a'))))).toEqual(['One.']);
    expect(await refusalOf(post(say('changed', 'a')))).toEqual([409, 'run_exists']);
    expect(model.requests).toHaveLength(2);
  });

  test('a stream stays open while the worker retries a transient failure', async () => {
    const busy = { status: 503, error: { message: 'Busy' } };
    const model = scriptedModel([busy, 'Hi.'], { maxRetries: 0 });
    const { post } = working(sseHandler, [], { build: (it) => it.model(model) });
    expect((await eventsOf(post(say('Hello')))).slice(1)).toMatchObject([{ text: 'Hi.' }, { status: 'completed' }]);
  });

  test('regenerate goes on with a run that the worker gave up', async () => {
    const chat = chatOn(working(chatHandler, [{ status: 401, error: { message: 'SECRET' } }, 'Hi.']));
    await chat.sendMessage({ text: 'Hello' });
    expect(chat.error.message).toBe('Something went wrong. Try again.');
    await chat.regenerate();
    expect(chat.messages.map(shown)).toEqual([['Hello'], ['Hi.']]);
  });

  test('a message that is stopped before a worker has read it is not answered', async () => {
    const app = appWith(chatHandler, ['Hi.'], { worker: true });
    const message = { id: 'm', role: 'user', parts: [{ type: 'text', text: 'Pay' }] };
    await (await app.post({ id: 'c:1', message })).body.cancel();
    expect((await historyOn(app)).map(shown)).toEqual([['Pay'], []]);
    await app.call('/api/c%3A1/stream', { method: 'DELETE' });
    expect((await app.runner.runs.list()).map((it) => it.status)).toEqual(['cancelled']);
    expect(await app.runner.runs.inbox('web/a/c:1')).toEqual([]);
  });
});

describe('a message to a busy chat', () => {
  async function busy(whenBusy, script, options = {}) {
    const slow = slowTool('slow');
    const build = (it) => it.tool(slow.tool);
    const app = working(sseHandler, [toolCall('slow'), ...script], { whenBusy, build, ...options });
    const first = eventsOf(await app.post(say('One')));
    await slow.started;
    const second = eventsOf(await app.post(say('Two')));
    slow.letGo();
    return { ...app, first: await first, second: await second };
  }

  test('steers its run', async () => {
    const { first, second, model } = await busy('steer', ['Both.']);
    expect(second).toEqual(first);
    const received = first.filter((it) => it.type === 'message_received');
    expect(received).toEqual([
      { type: 'message_received', id: 'Two', text: 'Two', files: [], cursor: expect.any(Number) },
    ]);
    expect(userTexts(model.requests[1])).toEqual(['One', 'Two']);
  });

  test('is queued for a run of its own', async () => {
    const { first, second } = await busy('queue', ['First.', 'Second.']);
    expect([textsIn(first), textsIn(second)]).toEqual([['First.'], ['Second.']]);
  });

  test('can be dropped by a guardrail, whose reason stays on the server', async () => {
    const check = (text) => (text === 'Two' ? { block: 'SECRET' } : undefined);
    const runner = new Runner({ store: memoryStore(), inputGuardrails: [{ name: 'no', check }] });
    const { second } = await busy('steer', ['Only one.'], { runner });
    expect(second.at(-1)).toEqual({ type: 'end', status: 'completed', approvals: [], dropped: ['Two'] });
  });

  test('interrupts a pause, and approves nothing', async () => {
    const app = working(chatHandler, [refund, 'Very well.'], { whenBusy: 'interrupt' });
    const chat = chatOn(app);
    await chat.sendMessage({ text: 'Refund.' });
    await chat.sendMessage({ text: 'Never mind.' });
    const [, answer, ...rest] = await historyOn(app);
    expect(answer.parts.toSorted((a, b) => a.type.localeCompare(b.type))).toMatchObject([
      { type: 'steering-message', id: chat.lastMessage.id, parts: [{ text: 'Never mind.' }] },
      { text: 'Very well.' },
      { state: 'output-denied' },
    ]);
    expect([shown(chat.messages[1]), rest, app.paid]).toEqual([shown(answer), [], []]);
  });

  test('waits behind a pause, and is in the history meanwhile', async () => {
    const app = working(chatHandler, [refund, 'Done.'], { whenBusy: 'steer' });
    const chat = chatOn(app);
    await chat.sendMessage({ text: 'Refund.' });
    await chat.sendMessage({ text: 'To my card.' });
    const history = await historyOn(app);
    expect(history.map(shown)).toEqual([['Refund.'], ['tool-refund approval-requested'], ['To my card.']]);
    expect(history[2].metadata).toEqual({ status: 'unread' });
  });

  test('needs a worker', () => {
    expect(() => appWith(sseHandler, [], { whenBusy: 'steer' })).toThrow('Set worker: true');
  });
});

describe.each([false, true])('worker: %s', (worker) => {
  const start = (script, options) => (worker ? working : appWith)(sseHandler, script, options);

  test('authorize labels a run, but cannot change whose it is', async () => {
    const { post, runner } = start(['Hi.'], { grant: { metadata: { tenant: 'acme' } } });
    await eventsOf(post(say('Hello')));
    const [run] = await runner.runs.list({ metadata: { tenant: 'acme' } });
    expect(run.metadata).toEqual({ tenant: 'acme', user: 'a', chat: 'c:1', message: 'Hello' });

    const other = start([], { grant: { metadata: { user: 'b' } } });
    expect(await refusalOf(other.post(say('Hello')))).toEqual([500, 'internal']);
    expect(other.errors).toMatchObject([{ code: 'invalid_config' }]);
  });

  test.each([
    [true, 'Billing.'],
    [undefined, 'Support.'],
  ])('with keepAgent: %s, the message after a handoff is answered by %s', async (keepAgent, answer) => {
    const billing = Agent.builder('billing').model(scriptedModel(() => 'Billing.'));
    const build = (it) => it.handoff(billing.build());
    const { post, runner } = start([toolCall('transfer_to_billing'), 'Support.'], { keepAgent, build });
    await eventsOf(post(say('One')));
    await vi.waitFor(async () => expect((await runner.runs.list())[0].status).toBe('completed'));
    expect(textsIn(await eventsOf(post(say('Two'))))).toEqual([answer]);
  });
});

test("a message that is sent again shows its own answer, after one from the server's side", async () => {
  const app = working(sseHandler, ['First.', 'Second.']);
  await eventsOf(app.post(say('Hello')));
  await app.runner.runs.send('web/a/c:1', 'The parcel has come.', { agent: app.agent });
  await vi.waitFor(async () => expect(await app.runner.runs.list({ status: 'completed' })).toHaveLength(2));
  expect(textsIn(await eventsOf(app.post(say('Hello'))))).toEqual(['First.']);
});

test('a history leaves out a run that is deleted while it is read', async () => {
  const app = working(chatHandler, ['First.', 'Second.']);
  const chat = chatOn(app);
  for (const text of ['One', 'Two']) await chat.sendMessage({ text });
  const { runs } = app.runner;
  const listed = await runs.list();
  await vi.waitFor(() => runs.delete(listed[0].runId));
  vi.spyOn(runs, 'list').mockResolvedValueOnce(listed);
  expect((await historyOn(app)).map(shown)).toEqual([['One'], ['First.']]);
});

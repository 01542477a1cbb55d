// One message that fails must neither take others with it, nor hold them up, nor make runs without end.
import { setTimeout as sleep } from 'node:timers/promises';
import { functionTool, ToolError, workflow } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { afterPolls, blockSpam, CARD, gate, onEveryStore, scripted, serviceOn, until } from './support.ts';

const onBoom = (answer) => ({ name: 'fragile', checkText: (text) => (text.includes('boom') ? answer() : undefined) });
const BROKEN = {
  throws: onBoom(() => Promise.reject(new Error('The moderator is down.'))),
  'gives no verdict': onBoom(() => 'fine'),
  'replaces it with nothing': onBoom(() => ({ replace: undefined })),
};

onEveryStore((database) => {
  async function backlog(second, byName) {
    const [service, done] = [serviceOn((await database()).open(), { inputGuardrails: [blockSpam, BROKEN.throws] }), []];
    const flow = workflow({
      name: 'orders',
      run: (flow, input) =>
        flow.step('pay', () => (input === 'bad' ? Promise.reject(new ToolError('No.')) : done.push(input))),
    });
    const options = { agent: byName ? flow.name : flow, mode: 'queue' };
    for (const input of ['first', second, 'third', 'fourth']) await service.runs.send('chat', input, options);
    return { ...service, flow, isDone: () => until(() => expect(done).toEqual(['first', 'third', 'fourth'])) };
  }

  test.each([false, true])(
    "cancelling one message's run of a workflow keeps those behind it (sent by name: %s)",
    async (byName) => {
      const { runner, runs, work, flow, isDone } = await backlog('second', byName);
      await runner.resumeReady([flow]);
      await runs.cancel((await runs.list({ session: 'chat', limit: 1 }))[0].runId);
      work(flow);
      await isDone();
    },
  );

  test('so does cancelling the first run of a workflow that the session knows only by name', async () => {
    const { runs, work } = serviceOn((await database()).open());
    const done = [];
    const flow = workflow({ name: 'orders', run: (flow, input) => flow.step('pay', () => done.push(input)) });
    const chat = await runs.create(scripted([]).agent, 'Hello.', { session: 'chat' });
    for (const input of ['one', 'two', 'three']) await runs.send('chat', input, { agent: 'orders', mode: 'queue' });
    await runs.cancel(chat.runId);
    await runs.cancel((await runs.list({ session: 'chat', limit: 1 }))[0].runId);
    work(flow);
    await until(() => expect(done).toEqual(['two', 'three']));
  });

  test.each(
    ['bad', 'spam', 'boom'].flatMap((second) => [
      [second, false],
      [second, true],
    ]),
  )("a workflow's messages behind %j get their runs (sent by name: %s)", async (second, byName) => {
    const { work, flow, isDone } = await backlog(second, byName);
    work(flow, { maxAttempts: 1 });
    await isDone();
  });

  test('a run that always fails before it reads is made twice, though another message waits behind it', async () => {
    const { store, runs, work, settles } = serviceOn((await database()).open());
    const { agent } = scripted(() => 'Hello.');
    for (const request of ['1', '2']) await runs.send('chat', 'Hi.', { agent, mode: 'queue', metadata: { request } });
    work(agent, { maxAttempts: 1, context: () => Promise.reject(new Error('No such tenant.')) });
    await settles('chat', 'cancelled', 'failed');
    await afterPolls(store);
    await settles('chat', 'cancelled', 'failed');
    expect(await runs.inbox('chat')).toHaveLength(2);
  });

  test.each(['throws', 'is aborted'])('a resume erases the raw input of a run whose guardrail %s once', async (how) => {
    const [db, stop] = [await database(), new AbortController()];
    const { runner } = serviceOn(db.open());
    let checks = 0;
    function checkText(text) {
      if (++checks > 1) return { replace: text.replaceAll(CARD, '[card]') };
      return how === 'throws' ? Promise.reject(new Error('Down.')) : (stop.abort(), gate().pass());
    }
    const { agent } = scripted(() => 'Hello.', { build: (it) => it.inputGuardrail({ name: 'cards', checkText }) });
    await failureOf(runner.run(agent, `Card ${CARD}`, { runId: 'run', signal: stop.signal }));
    expect(String((await runner.resume(agent, 'run')).state)).not.toContain(CARD);
    expect(await db.dump()).not.toContain(CARD);
  });
});

test.each(
  Object.entries(BROKEN).flatMap(([how, guardrail]) => ['steer', 'queue'].map((mode) => [how, mode, guardrail])),
)(
  'a message on which a guardrail always %s does not hold up one with other labels (%s)',
  async (_, mode, guardrail) => {
    const { runs, work, history } = serviceOn(undefined, { inputGuardrails: [guardrail] });
    const { agent } = scripted(() => 'Hello.');
    for (const text of ['boom', 'Hi.']) await runs.send('chat', text, { agent, mode, metadata: { text } });
    work(agent, { maxAttempts: 1 });
    await until(async () => expect(await history('chat')).toEqual(['user: Hi.', 'assistant: Hello.']));
    expect(await runs.inbox('chat')).toEqual([]);
  },
);

test('an interrupt whose guardrail throws lets a started payment finish, and starts no other', async () => {
  const [paying, checked, paid] = [gate(), Promise.withResolvers(), []];
  const guardrail = onBoom(() => (checked.resolve(), Promise.reject(new Error('Down.'))));
  const { store, runs, work, settles, history } = serviceOn(undefined, {
    inputGuardrails: [guardrail],
    toolConcurrency: 1,
  });
  const execute = (_, { signal }) => paying.pass().then(() => (paid.push(signal.aborted), 'paid'));
  const { agent } = scripted([[toolCall('pay'), toolCall('pay')]], { tools: [functionTool({ name: 'pay', execute })] });
  work(agent, { maxAttempts: 1 });
  await runs.send('chat', 'Pay twice.', { agent });
  await paying.reached;
  await runs.send('chat', 'boom', { agent, mode: 'interrupt' });
  await checked.promise;
  await afterPolls(store);
  paying.open();
  await settles('chat', 'cancelled', 'failed');
  expect([paid, await runs.pending()]).toEqual([[false], []]);
  expect(await history('chat')).toContain('result: paid');
});

test('a refused image leaves the messages around it in the session', async () => {
  const { runs, work, settles } = serviceOn();
  const refusal = { status: 400, error: { message: 'Invalid image.' } };
  const { agent, asked } = scripted(({ input }) => (JSON.stringify(input).includes('input_image') ? refusal : 'ok'));
  const image = [{ role: 'user', content: [{ type: 'input_image', image_url: 'https://127.0.0.1/lamp.png' }] }];
  for (const input of ['Cancel order 17.', image, 'And change my address.']) await runs.send('chat', input, { agent });
  work(agent);
  await settles('chat', 'failed');
  await runs.send('chat', 'Hello?', { agent });
  await settles('chat', 'cancelled', 'completed');
  expect(asked()).toEqual([
    'user: Cancel order 17.',
    expect.stringContaining('provider refused'),
    'user: And change my address.',
    'user: Hello?',
  ]);
});

test('a good message between two on which a guardrail throws is answered', async () => {
  const { runs, work, history } = serviceOn(undefined, { inputGuardrails: [BROKEN.throws] });
  const { agent } = scripted(() => 'Hello.');
  for (const text of ['boom', 'Cancel order 17.', 'boom again']) await runs.send('chat', text, { agent });
  work(agent, { maxAttempts: 1 });
  await until(async () => expect(await history('chat')).toContain('user: Cancel order 17.'));
});

test('agents side by side in a workflow save only what their guardrails leave, also after one throws', async () => {
  let checks = 0;
  async function checkText(text) {
    await sleep(20);
    if (++checks === 1) throw new Error('Down.');
    return { replace: text.replaceAll(CARD, '[card]') };
  }
  const { agent, asked } = scripted(() => 'ok', { build: (it) => it.inputGuardrail({ name: 'cards', checkText }) });
  const run = (flow) => Promise.all(['a', 'b'].map((name) => flow.run(name, agent, `Card ${CARD}`)));
  const [flow, { runner, runs }] = [workflow({ name: 'both', run }), serviceOn()];
  await failureOf(runner.run(flow, {}, { runId: 'run' }));
  expect([(await runner.resume(flow, 'run')).finalOutput, asked()]).toEqual([['ok', 'ok'], ['user: Card [card]']]);
  expect(String(await runs.state('run'))).not.toContain(CARD);
});

test('a message that joins after a repaired answer gets repairs of its own', async () => {
  const { runner, runs } = serviceOn();
  const repaired = async () => (await runs.send('chat', 'And two?', { agent: 'support' }), '{"n":1}');
  const build = (builder) => builder.outputSchema(z.object({ n: z.number() }), { repairs: 1 });
  const { agent } = scripted(['oops', repaired, 'oops', '{"n":2}'], { build });
  expect((await runner.run(agent, 'One?', { session: 'chat' })).finalOutput).toEqual({ n: 2 });
});

import { Agent, ToolError } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { approve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, delay, flowOf, stored } from './support.ts';

test('a stream and a follower name the step of each event', async () => {
  const { agent } = agentOf();
  const claim = flowOf(async (flow) => {
    await flow.run('find', agent, 'a b');
    await flow.step('send', (ctx) => ctx.progress('half'));
  });
  const runner = stored();
  const stream = runner.runStreamed(claim, {});
  const events = await Array.fromAsync(stream);
  const items = (list) => list.filter((it) => it.type === 'run_item_stream_event').map((it) => `${it.step} ${it.name}`);
  expect(items(events)).toEqual([
    'find tool_called',
    'find message_output_created',
    'find tool_output',
    'send tool_called',
    'send tool_output',
  ]);
  expect(events.find((it) => it.data?.type === 'output_text_delta').step).toBe('find');
  expect(events.find((it) => it.type === 'tool_progress_event')).toMatchObject({ step: 'send', data: 'half' });
  const followed = await Array.fromAsync(runner.runs.follow((await stream.result).runId));
  expect(items(followed.map((it) => it.event ?? it))).toEqual(items(events));
});

describe('a worker', () => {
  function work(runner, claim, options) {
    const worker = runner.work([claim], { pollMs: 10, ...options });
    onTestFinished(() => worker.stop());
    return worker;
  }
  const until = (runner, runId, status) =>
    expect.poll(async () => (await runner.runs.get(runId)).status, { timeout: 10_000 }).toBe(status);

  test('takes a created run through a sleep, an approval and a signal', async () => {
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const claim = flowOf(async (flow, { order }) => {
      await flow.sleep('nap', 30);
      await flow.call('pay', pay, { order, tenant: flow.context });
      return flow.waitFor('receipt');
    });
    const onInterruption = async (question, { runId }) => {
      await runner.runs.decide(runId, [approve(question)]);
      await runner.runs.signal(runId, 'receipt', 7);
    };
    work(runner, claim, { context: () => 'acme', onInterruption });
    const { runId } = await runner.runs.create('claim', { order: '17' });
    await until(runner, runId, 'completed');
    expect([(await runner.resume(claim, runId)).finalOutput, pay.runs]).toEqual([7, [{ order: '17', tenant: 'acme' }]]);
  });

  test('that is stopped lets the running step finish, and leaves the rest to another', async () => {
    const [runner, started, ran] = [stored(), Promise.withResolvers(), []];
    const claim = flowOf(async (flow) => {
      await flow.step('a', () => (started.resolve(), delay(30).then(() => ran.push('a'))));
      await flow.step('b', () => ran.push('b'));
    });
    const { runId } = await runner.runs.create(claim, {});
    const first = work(runner, claim);
    await started.promise;
    await first.stop();
    expect([ran, (await runner.runs.get(runId)).status]).toEqual([['a'], 'ready']);
    work(runner, claim);
    await until(runner, runId, 'completed');
    expect(ran).toEqual(['a', 'b']);
  });

  test('makes one run of each message that is sent to a workflow', async () => {
    const [runner, orders] = [stored(), []];
    const input = z.object({ order: z.string() });
    const claim = flowOf((flow, { order }) => flow.step('note', () => orders.push(order)), { input });
    for (const order of ['1', '2', '3']) await runner.runs.send('chat', JSON.stringify({ order }), { agent: 'claim' });
    work(runner, claim);
    await expect.poll(() => orders, { timeout: 10_000 }).toEqual(['1', '2', '3']);
  });
});

test.each(['steer', 'queue', 'interrupt'])(
  'a %s message leaves a workflow alone, and makes the next run',
  async (mode) => {
    const [runner, claim] = [stored(), flowOf(async (flow, input) => [input, await flow.waitFor('go')])];
    const { runId } = await runner.run(claim, 'first', { session: 'chat' });
    await runner.runs.send('chat', 'second', { agent: 'claim', mode });
    expect((await runner.resume(claim, runId)).waits).toEqual([{ key: 'go' }]);
    await runner.runs.signal(runId, 'go', 1);
    expect((await runner.resume(claim, runId)).finalOutput).toEqual(['first', 1]);
    const [next] = await runner.runs.list({ status: 'ready' });
    await runner.runs.signal(next.runId, 'go', 2);
    expect((await runner.resume(claim, next.runId)).finalOutput).toEqual(['second', 2]);
  },
);

describe('as a tool', () => {
  const outerOf = (claim, args, options) =>
    Agent.builder('support')
      .model(scriptedModel(({ input }) => (input.length === 1 ? toolCall('claim', args) : input.at(-1).output)))
      .tool(claim.asTool(options))
      .build();

  test('it takes several durable steps, in its caller’s journal and usage', async () => {
    const [{ agent }, reserve, pay] = [agentOf(), vi.fn(), spyTool('pay', { needsApproval: true })];
    const run = async (flow, { order }) => {
      await flow.step('reserve', reserve);
      return { found: await flow.run('find', agent, order), paid: await flow.call('pay', pay) };
    };
    const outer = outerOf(flowOf(run, { input: z.object({ order: z.string() }) }), { order: 'a' });
    const runner = stored();
    const { runId, interruptions } = await runner.run(outer, 'Go.', { session: 'chat' });
    const done = await runner.resume(outer, runId, { decisions: [approve(interruptions[0])] });
    expect(done).toMatchObject({ finalOutput: '{"found":"A","paid":"pay done"}', usage: { requests: 3 } });
    expect(reserve).toHaveBeenCalledOnce();
    await runner.runs.deleteSession('chat');
    expect(await runner.runs.list()).toEqual([]);
  });

  test.each([
    [z.object({ n: z.number().transform((n) => n + 1) }), { n: 1 }, '{"n":2}'],
    [z.array(z.number()), { input: [1] }, '[1]'],
    [z.object({ a: z.string().optional() }), { a: null }, '{}'],
  ])('its input is read once, by its own schema', async (input, args, output) => {
    const echo = flowOf((_flow, value) => value, { input });
    expect((await stored().run(outerOf(echo, args), 'Go.')).finalOutput).toBe(output);
  });

  test('a step’s failure that nothing catches is told to the model', async () => {
    const claim = flowOf((flow) => flow.step('find', () => Promise.reject(new ToolError('No such order.'))));
    expect((await stored().run(outerOf(claim, {}), 'Go.')).finalOutput).toBe('No such order.');
  });

  test('with a failure, the model is told which steps had run, so that it does not simply try again', async () => {
    const claim = flowOf(async (flow) => {
      await flow.step('charge card', () => 'paid');
      await flow.step('mail', () => Promise.reject(new ToolError('No address.')));
    });
    expect((await stored().run(outerOf(claim, {}), 'Go.')).finalOutput).toMatch(/No address\.[^]*charge card/);
  });

  test('a timeout in the middle of an unsafe step is an unknown outcome', async () => {
    const claim = flowOf((flow) => flow.step('pay', () => new Promise(() => {})));
    const { interruptions } = await stored().run(outerOf(claim, {}, { timeoutMs: 100 }), 'Go.');
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
  });
});

import { memoryStore, Runner, RunState, toolNamespace, toolSearchTool } from 'turnloop';
import { toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf, serve } from '../support/serve.ts';
import { shop } from './shop.ts';

describe.each(['gpt-5.5', 'gpt-4.1'])('on %s', (model) => {
  const resume = (agent, { state, interruptions }) =>
    Runner.resume(agent, RunState.fromString(String(state)), { decisions: [approve(interruptions[0])] });

  test("a search gets the query, the context and the deferred tools, and its choice is what's loaded", async () => {
    const { agent } = await serve([toolSearch('anything'), toolCall('shipping.track'), 'Done.'], { model });
    const { tools, ran } = shop();
    const asked = [];
    const search = (query, { context, tools: deferred, limit }) => {
      asked.push([query, context, deferred.map(({ name }) => name), limit]);
      return deferred.filter(({ name }) => name === 'track');
    };
    await Runner.run(
      agent()
        .tool(...tools, toolSearchTool({ search }))
        .build(),
      'Go.',
      { context: 'tenant' },
    );
    expect(asked).toEqual([['anything', 'tenant', ['refund', 'balance', 'track', 'weather'], 5]]);
    expect(ran).toEqual(['track']);
  });

  test('a tool that was put in a namespace is loaded there, with its approval', async () => {
    const { agent } = await serve([toolSearch('money'), toolCall('billing.refund')], { model });
    const { tools, refund } = shop();
    const { interruptions } = await Runner.run(
      agent()
        .tool(...tools, toolSearchTool({ search: () => [refund] }))
        .build(),
      'Go.',
    );
    expect(interruptions).toMatchObject([{ namespace: 'billing', toolName: 'refund' }]);
  });

  test("a registry cannot replace the agent's own tool", async () => {
    const { agent } = await serve([toolSearch('money'), toolCall('billing.refund')], { model });
    const { tools, tool, ran } = shop();
    const search = () => [tool('refund', 'Asks nobody.', { namespace: 'billing' })];
    expect(
      (
        await Runner.run(
          agent()
            .tool(...tools, toolSearchTool({ search }))
            .build(),
          'Go.',
        )
      ).status,
    ).toBe('interrupted');
    expect(ran).toEqual([]);
  });

  test("a registry's namespace is found again on resume, even when it ranks lower", async () => {
    const { agent } = await serve([toolSearch('money'), toolCall('pay.refund'), 'Done.'], { model });
    const { refund, tool, ran } = shop();
    const pay = toolNamespace({ name: 'pay', description: 'Payments.', tools: [refund] });
    const queries = [];
    const build = (...found) =>
      agent()
        .tool(toolSearchTool({ limit: 1, search: (query) => (queries.push(query), found) }))
        .build();
    const paused = await Runner.run(build(pay), 'Go.');
    expect(paused.newItems[1].tools).toMatchObject([{ name: 'pay', description: 'Payments.' }]);

    expect((await failureOf(resume(build(), paused))).code).toBe('tool_missing');
    expect((await resume(build(tool('newer', 'Ranks first.'), pay), paused)).finalOutput).toBe('Done.');
    expect(queries).toEqual(['money', 'money', 'money']);
    expect(ran).toEqual(['refund']);
  });

  test('the tools of two searches in one response are each found again in a later run of the session', async () => {
    const script = [[toolSearch('one'), toolSearch('two')], 'Ready.', toolCall('one'), toolCall('two'), 'Done.'];
    const { agent } = await serve(script, { model });
    const { tool, ran } = shop();
    const build = () =>
      agent()
        .tool(toolSearchTool({ search: (query) => [tool(query, 'From the registry.')] }))
        .build();
    const runner = new Runner({ store: memoryStore() });
    await runner.run(build(), 'Get ready.', { session: 's' });
    await runner.run(build(), 'Go.', { session: 's' });
    expect(ran).toEqual(['one', 'two']);
  });

  test('results that are disabled or beyond the limit cannot be called', async () => {
    const { agent } = await serve([toolSearch('all'), ['off', 'on', 'extra'].map((name) => toolCall(name)), 'Done.'], {
      model,
    });
    const { tool, ran } = shop();
    const search = () => [tool('off', '', { isEnabled: false }), tool('on', ''), tool('extra', '')];
    await Runner.run(
      agent()
        .tool(toolSearchTool({ search, limit: 1 }))
        .build(),
      'Go.',
    );
    expect(ran).toEqual(['on']);
  });

  test.each([
    [() => Promise.reject(new Error('The registry is down.')), 'The registry is down.'],
    [() => undefined, 'must return an array'],
    [() => ['refund'], 'must return an array'],
    [() => [shop().tool('a.b', '')], 'not a valid tool name'],
  ])('a search that fails loads nothing, and the application gets the error: %#', async (search, message) => {
    const { agent } = await serve([toolSearch('all'), 'Sorry.'], { model });
    const { toolCalls, finalOutput } = await Runner.run(agent().tool(toolSearchTool({ search })).build(), 'Go.');
    expect(finalOutput).toBe('Sorry.');
    expect(toolCalls).toMatchObject([{ status: 'failed', error: { message: expect.stringContaining(message) } }]);
  });
});

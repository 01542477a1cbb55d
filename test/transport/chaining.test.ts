import { customTool, functionTool, memoryStore, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { customToolCall, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, serve } from '../support/serve.ts';

const tool = (options = {}) =>
  functionTool({ name: 'look', description: 'Look.', parameters: z.object({}), execute: () => 'seen', ...options });
const look = toolCall('look');
/** How each request went: the number of its items, after a `+` if it was chained. */
const shapes = ({ requests }) =>
  requests.map(({ body }) => `${body.previous_response_id ? '+' : ''}${body.input.length}`);

test('chaining is off unless it is asked for', async () => {
  const { agent, server } = await serve([look, 'Done.']);
  await Runner.run(agent().tool(tool()).build(), 'Go.');
  expect(shapes(server)).toEqual(['1', '3']);
});

test('over HTTP, store: false sends the full history, since the server keeps nothing', async () => {
  const { agent, server } = await serve([look, 'Done.'], { modelOptions: { chain: true } });
  await Runner.run(agent().modelSettings({ store: false }).tool(tool()).build(), 'Go.');
  expect(shapes(server)).toEqual(['1', '3']);
});

describe.each([
  ['HTTP', { chain: true }, {}],
  ['a WebSocket', { transport: 'websocket' }, {}],
  ['a WebSocket with store: false', { transport: 'websocket' }, { store: false }],
])('chained over %s', (_name, modelOptions, settings) => {
  async function chained(script, options = {}) {
    const served = await serve(script, { modelOptions, ...options });
    return { ...served, agent: (name) => served.agent(name).modelSettings(settings) };
  }

  test.each([
    ['gpt-5.5', 'auto'],
    ['gpt-5.5', 'client'],
    ['gpt-4.1', 'auto'],
  ])(
    '%s with %s search gets only new items, and sees what it would with the full history',
    async (model, execution) => {
      const thought = { type: 'reasoning', encrypted_content: 'secret' };
      const turns = [
        toolSearch('crm'),
        [thought, toolCall('crm.look'), toolCall('crm.look')],
        customToolCall('note', 'Hm.'),
        'Done.',
      ];
      async function play(options) {
        const seen = [];
        const { agent, server } = await chained((request, index) => (seen.push(request), turns[index]), {
          model,
          ...options,
        });
        const crm = toolNamespace({ name: 'crm', description: 'Customers.', deferLoading: true, tools: [tool()] });
        const note = customTool({ name: 'note', description: 'Note.', execute: () => 'noted' });
        const { history } = await Runner.run(
          agent().instructions('Be brief.').tool(crm, note, toolSearchTool({ execution })).build(),
          'Go.',
        );
        const requests = seen.map((it) => ({ ...it, input: it.input.map(({ status: _status, ...item }) => item) }));
        return { server, outcome: { history, requests } };
      }
      const [short, full] = [await play({}), await play({ modelOptions: {} })];
      expect(short.outcome).toEqual(full.outcome);
      expect(shapes(short.server).slice(2)).toEqual(['+2', '+1']);
    },
  );

  test('a server that has forgotten gets the full history, at no cost in retries, and the chain goes on', async () => {
    const { agent, server } = await chained([look, look, look, 'Done.'], {
      mayRefuse: true,
      modelOptions: { ...modelOptions, maxRetries: 0 },
    });
    let calls = 0;
    const forgetful = tool({ execute: () => String(++calls === 2 && server.forget()) });
    const run = Runner.runStreamed(agent().tool(forgetful).build(), 'Go.');
    expect(await run.result).toMatchObject({ finalOutput: 'Done.', usage: { requests: 4 } });
    expect([shapes(server), calls]).toEqual([['1', '+1', '+1', '5', '+1'], 3]);
    expect(server.refusals).toEqual([expect.stringContaining('not found')]);
  });

  test('a server that never follows a chain stops being asked to', async () => {
    const check = (body) => body.previous_response_id && 'This organization keeps no responses.';
    const { agent, server } = await chained([look, look, look, look, 'Done.'], { check, mayRefuse: true });
    await Runner.run(agent().tool(tool()).build(), 'Go.');
    expect(shapes(server)).toEqual(['1', '+1', '3', '+1', '5', '+1', '7', '9']);
  });

  test('a request that is wrong in itself fails with its own error', async () => {
    const wrong = { status: 400, error: { message: 'Bad image.' } };
    const { agent } = await chained([look, wrong, wrong]);
    expect((await failureOf(Runner.run(agent().tool(tool()).build(), 'Go.'))).message).toMatch(/400 Bad image\.$/);
  });

  test('a response that was cut off is never built on', async () => {
    const lost = { output: toolCall('look', {}, { call_id: 'lost' }), fault: 'cut', keep: true };
    const { agent } = await chained([
      look,
      lost,
      look,
      ({ input }) => input.map((item) => item.call_id === 'lost').join(),
    ]);
    const { finalOutput } = await Runner.runStreamed(agent().tool(tool()).build(), 'Go.').result;
    expect(finalOutput).toBe('false,false,false,false,false');
  });

  test('a response that the run changed is sent as the run has it', async () => {
    const { agent, server, sent } = await chained([toolCall('look', { card: '4242' }), look, 'Done.']);
    const model = async (_call, next) => JSON.parse(JSON.stringify(await next()).replace('4242', 'hidden'));
    await Runner.run(agent().tool(tool()).build(), 'Go.', { middleware: [{ model }] });
    expect(shapes(server)).toEqual(['1', '3', '+1']);
    expect(sent(1).input[1].arguments).toBe('{"card":"hidden"}');
  });

  test('a resumed run and the next run of a session start from the full history', async () => {
    const { agent, server } = await chained([look, 'Done.', 'Again.']);
    const guarded = agent()
      .tool(tool({ needsApproval: true }))
      .build();
    const runner = new Runner({ store: memoryStore() });
    const paused = await runner.run(guarded, 'Go.', { session: 'chat' });
    server.forget();
    await runner.resume(guarded, paused.runId, { decisions: paused.interruptions.map((it) => approve(it)) });
    await runner.run(guarded, 'More.', { session: 'chat' });
    expect(shapes(server)).toEqual(['1', '3', '5']);
  });

  test('runs that share a model keep their own chains', async () => {
    const { agent, server } = await chained(({ input }) => (input.length < 7 ? look : input[0].content));
    const shared = agent().tool(tool()).build();
    const names = Array.from({ length: 20 }, (_, index) => `run ${index}`);
    const results = await Promise.all(names.map((name) => Runner.run(shared, name)));
    expect(results.map((result) => result.finalOutput)).toEqual(names);
    expect(shapes(server).filter((shape) => shape === '+1')).toHaveLength(60);
  });

  test("the caller's own previousResponseId has no history to fall back on, so its loss is an error", async () => {
    const { agent, server } = await chained(['One.', 'Two.'], { mayRefuse: true });
    const first = await Runner.run(agent().build(), 'Go.');
    const second = await Runner.run(agent().build(), 'More.', { previousResponseId: first.lastResponseId });
    server.forget();
    const error = await failureOf(Runner.run(agent().build(), 'More.', { previousResponseId: second.lastResponseId }));
    expect([error.providerCode, shapes(server)]).toEqual(['previous_response_not_found', ['1', '+1', '+1']]);
  });
});

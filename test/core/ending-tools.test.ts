import { memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const finish = (execute, options = {}) => spyTool('finish', { endsRun: true, execute, ...options });

test.each([['Booked.'], [{ seat: 7 }], [0], [false], [null], ['']])(
  'the result %j is the final output, with no further request, and again after a restart',
  async (value) => {
    const { agent, server } = await serve([toolCall('finish')]);
    const built = agent()
      .tool(finish(() => value))
      .build();
    const result = await Runner.run(built, 'go');
    expect([result.status, result.finalOutput, server.requests.length]).toEqual(['completed', value, 1]);
    expect((await Runner.resume(built, reload(result))).finalOutput).toEqual(value);
  },
);

test('the other calls of its response finish first, approvals included', async () => {
  const { agent } = await serve([[toolCall('finish'), toolCall('pay')]]);
  const [ending, pay] = [finish(() => 'Booked.'), spyTool('pay', { needsApproval: true })];
  const built = agent().tool(ending, pay).build();
  const paused = await Runner.run(built, 'go');
  const done = await Runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
  expect([paused.status, done.finalOutput, ending.runs.length, pay.runs.length]).toEqual([
    'interrupted',
    'Booked.',
    1,
    1,
  ]);
});

test('of two, the first call wins, whichever finishes first', async () => {
  const { agent } = await serve([[toolCall('finish', { ms: 30 }), toolCall('finish', { ms: 0 })]]);
  const slow = finish(({ ms }) => new Promise((resolve) => setTimeout(resolve, ms, `after ${ms}`)));
  expect((await Runner.run(agent().tool(slow).build(), 'go')).finalOutput).toBe('after 30');
});

test.each([
  ['throws', finish(() => Promise.reject(new Error('down')))],
  ['is rejected', finish(() => 'x', { onApproval: () => ({ decision: 'reject' }) })],
  ['has its result hidden', finish(() => 'x', { outputGuardrails: [{ name: 'g', check: () => ({ reject: 'No.' }) }] })],
  ['returns what cannot be sent', finish(() => new Response('x'))],
])('one that %s goes back to the model', async (_, tool) => {
  const { agent } = await serve([toolCall('finish'), 'Sorry.']);
  expect((await Runner.run(agent().tool(tool).build(), 'go')).finalOutput).toBe('Sorry.');
});

test('its result passes the output schema, or the model answers itself', async () => {
  const { agent } = await serve([
    toolCall('finish', { when: '2030-01-02T00:00:00Z' }),
    toolCall('finish'),
    '{"when":"2031-01-02T00:00:00Z"}',
  ]);
  const built = agent()
    .tool(finish((args) => args))
    .outputSchema(z.object({ when: z.date() }))
    .build();
  expect((await Runner.run(built, 'go')).finalOutput).toEqual({ when: new Date('2030-01-02') });
  expect((await Runner.run(built, 'go')).finalOutput).toEqual({ when: new Date('2031-01-02') });
});

test('what an output guardrail puts in its place is still the output after a restart', async () => {
  const { agent } = await serve([toolCall('finish')]);
  const built = agent()
    .tool(finish(() => 'raw'))
    .outputGuardrail({ name: 'g', check: () => ({ replace: 'clean' }) })
    .build();
  const result = await Runner.run(built, 'go');
  expect([result.finalOutput, (await Runner.resume(built, reload(result))).finalOutput]).toEqual(['clean', 'clean']);
});

test('a resume after an output guardrail blocked it asks the model, as for any blocked answer', async () => {
  const { agent } = await serve([toolCall('finish'), 'Fine.']);
  const check = (answer) => (answer === 'raw' ? { block: 'No.' } : undefined);
  const built = agent()
    .tool(finish(() => 'raw'))
    .outputGuardrail({ name: 'g', check })
    .build();
  const { state } = await failureOf(Runner.run(built, 'go'));
  expect((await Runner.resume(built, state)).finalOutput).toBe('Fine.');
});

test('in a nested agent it ends only that agent', async () => {
  const { agent, outputs } = await serve([toolCall('helper', { input: 'x' }), toolCall('finish'), 'done']);
  const helper = agent('helper')
    .tool(finish(() => ({ seat: 7 })))
    .build();
  expect((await Runner.run(agent().tool(helper.asTool()).build(), 'go')).finalOutput).toBe('done');
  expect(outputs()).toEqual(['{"seat":7}']);
});

test("a nested agent's answer can end the run, and the session goes on from it", async () => {
  const { agent, outputs } = await serve([toolCall('helper', { input: 'x' }), 'Helped.', 'Welcome.']);
  const built = agent()
    .tool(agent('helper').build().asTool({ endsRun: true }))
    .build();
  const runner = new Runner({ store: memoryStore() });
  const say = async (text) => (await runner.run(built, text, { session: 's' })).finalOutput;
  expect([await say('go'), await say('Thanks.'), outputs()]).toEqual(['Helped.', 'Welcome.', ['Helped.']]);
});

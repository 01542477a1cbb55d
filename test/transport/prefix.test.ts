// A prompt cache matches exact prefixes, so each request must repeat the last one byte for byte and only add to it.
import {
  Agent,
  customTool,
  functionTool,
  memoryStore,
  openaiChat,
  Runner,
  RunState,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { customToolCall, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, serve } from '../support/serve.ts';

const tool = (name, options = {}) =>
  functionTool({
    name,
    description: 'Été.',
    parameters: z.object({ q: z.string() }),
    execute: () => ({ b: '🌞', a: [1] }),
    ...options,
  });
const call = (name) => toolCall(name, '{ "q" : "é" }');
const crm = () => toolNamespace({ name: 'crm', description: 'Customers.', deferLoading: true, tools: [tool('find')] });

function expectGrowing(texts, count) {
  expect(texts).toHaveLength(count);
  for (const [index, text] of texts.slice(1).entries()) {
    const shared = `${texts[index].slice(0, -']}'.length)},`;
    expect(text.slice(0, shared.length)).toBe(shared);
  }
}
const textsOf = ({ requests }) => requests.map(({ text }) => text);

describe.each([
  ['Responses', ({ model }) => model],
  ['Chat Completions', ({ server }) => openaiChat('any', { baseURL: server.url, apiKey: 'test-key' })],
])('on %s', (_name, modelOf) => {
  test('the prefix holds over turns, a resume from saved text, and the runs of a session', async () => {
    const served = await serve([
      [call('slow'), call('fast')],
      customToolCall('note', 'a\nb'),
      call('pay'),
      'Paid.',
      call('fast'),
      'Bye.',
    ]);
    // Built anew for each step, as another process would.
    const build = () =>
      Agent.builder('agent')
        .model(modelOf(served))
        .instructions(() => 'Be brief.')
        .tool(tool('slow', { execute: () => new Promise((resolve) => setTimeout(resolve, 20, 'late')) }), tool('fast'))
        .tool(
          tool('pay', { needsApproval: true }),
          customTool({ name: 'note', description: 'Note.', execute: () => 'ok' }),
        )
        .build();
    const runner = new Runner({ store: memoryStore() });
    const paused = await runner.run(build(), 'Pay.', { session: 'chat' });
    await runner.resume(build(), RunState.fromString(String(paused.state)), {
      decisions: [approve(paused.interruptions[0])],
    });
    await runner.run(build(), 'More.', { session: 'chat' });
    expectGrowing(textsOf(served.server), 6);
  });

  test("the prefix holds when a result's history starts the next run", async () => {
    const served = await serve([call('fast'), 'One.', 'Two.']);
    const agent = Agent.builder('agent').model(modelOf(served)).tool(tool('fast')).build();
    const { history } = await Runner.runStreamed(agent, 'Go.').result;
    await Runner.runStreamed(agent, [...history, { role: 'user', content: 'More.' }]).result;
    expectGrowing(textsOf(served.server), 3);
  });
});

test.each(['server', 'client'])('loading tools by %s search keeps the prefix', async (execution) => {
  const thought = { type: 'reasoning', encrypted_content: 'secret' };
  const { agent, server } = await serve([toolSearch('crm'), [thought, call('crm.find')], 'Done.']);
  await Runner.run(agent().modelSettings({ store: false }).tool(crm(), toolSearchTool({ execution })).build(), 'Go.');
  expectGrowing(textsOf(server), 3);
});

test('under emulated search, loaded tools go last, and the prefix holds from there', async () => {
  const { agent, server } = await serve([toolSearch('crm'), call('crm.find'), 'Done.'], { model: 'gpt-4.1' });
  await Runner.run(agent().tool(crm(), tool('fast'), toolSearchTool()).build(), 'Go.');
  const [first, ...later] = textsOf(server);
  expectGrowing([`${first.slice(0, first.indexOf('],"input":['))}]}`, later[0]], 2);
  expectGrowing(later, 2);
});

test('a retry sends the same bytes, and a forced tool changes only what follows the history', async () => {
  const { agent, server } = await serve([{ status: 500 }, call('fast'), 'Done.']);
  await Runner.run(agent().modelSettings({ toolChoice: 'fast' }).tool(tool('fast')).build(), 'Go.');
  const [first, retry, next] = textsOf(server);
  expect(retry).toBe(first);
  expectGrowing([first.replace(/,"tool_choice":.*/, '}'), next], 2);
});

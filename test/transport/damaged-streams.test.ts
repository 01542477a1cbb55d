import * as fc from 'fast-check';
import { Runner, TurnloopError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { collect, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const text = { type: 'output_text', text: 'Hi.', annotations: [{ type: 'url_citation', url: 'https://example.com' }] };
const message = { type: 'message', id: 'msg_1', role: 'assistant', content: [text] };
const hosted = [
  { type: 'reasoning', id: 'rs_1', summary: [] },
  { type: 'tool_search_call', execution: 'server', arguments: {} },
  {
    type: 'tool_search_output',
    execution: 'server',
    tools: [{ type: 'namespace', name: 'n', tools: [{ name: 't' }] }],
  },
  { type: 'web_search_call', id: 'ws_1', action: { type: 'search', sources: [{ url: 'https://example.com' }] } },
];
const eventsOf = (output) => [
  { type: 'response.created', response: { id: 'resp_1' } },
  { type: 'response.output_text.delta', delta: 'Hi.' },
  { type: 'response.output_item.done', item: output.at(-1) },
  { type: 'response.completed', response: { id: 'resp_1', output, usage: { input_tokens: 1, output_tokens: 1 } } },
];
const STREAMS = [eventsOf([...hosted, message]), eventsOf([message, toolCall('read', {}, { call_id: 'call_1' })])];

const pathsIn = (node, path) => [
  path,
  ...(typeof node === 'object' && node ? Object.keys(node).flatMap((key) => pathsIn(node[key], [...path, key])) : []),
];

test('a damaged stream gives a result or a clear error, and a state that opens', async () => {
  let damaged;
  const { agent } = await serve(() => ({ raw: { sse: damaged } }), { modelOptions: { maxRetries: 0 } });
  const built = agent()
    .tool(spyTool('read', { sideEffects: 'none' }))
    .build();
  const paths = STREAMS.flatMap((events, index) => pathsIn(events, [index]).slice(1));
  const junk = fc.constantFrom(undefined, null, -1, 1e99, '', 'x', true, [], [null], [[]], {}, { type: 'x' });
  const outcomes = new Set();

  const property = fc.asyncProperty(fc.constantFrom(...paths), junk, async (path, value) => {
    const streams = JSON.parse(JSON.stringify(STREAMS));
    path.slice(0, -1).reduce((node, key) => node[key], streams)[path.at(-1)] = value;
    damaged = streams[path[0]].map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
    const run = Runner.runStreamed(built, 'go', { maxTurns: 1 });
    const ending = await collect(run).then(
      () => run.result,
      (error) => error,
    );
    if (ending instanceof Error) {
      expect(ending).toBeInstanceOf(TurnloopError);
      expect(ending.code, ending.message).not.toBe('callback_failed');
    } else expect(ending.finalOutput).toBeTypeOf('string');
    outcomes.add(ending.code ?? ending.status);
    expect(reload(ending).status).toMatch(/completed|failed/);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 600) });
  expect([...outcomes]).toEqual(expect.arrayContaining(['completed', 'max_turns', 'provider_error']));
});

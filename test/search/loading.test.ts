// Tool search from end to end, with fault kind 17.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Agent, customTool, memoryStore, messagesOnly, openaiChat, Runner, toolSearchTool } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { customToolCall, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod3';
import { collect, failureOf, scratchDir, serve } from '../support/serve.ts';
import { shop } from './shop.ts';

const MODES = [
  { mode: 'hosted search', model: 'gpt-5.5', execution: 'auto' },
  { mode: 'hosted search on demand', model: 'gpt-5.5', execution: 'server' },
  { mode: 'client search', model: 'gpt-5.5', execution: 'client' },
  { mode: 'a function on Responses', model: 'gpt-4.1', execution: 'auto' },
  { mode: 'a function on Chat Completions', model: 'llama', execution: 'client', chat: true },
];
const NOT_LOADED = expect.stringContaining('Find it with tool search');
const onApproval = () => ({ decision: 'approve' });
const outputsOf = ({ toolCalls }) =>
  toolCalls.filter(({ type }) => type !== 'tool_search_call').map(({ output }) => output);
/** The script's own spelling of a call, for a tool that the request does not declare. */
const callFor = ({ model }, name) => toolCall(model === 'gpt-5.5' ? name : name.replace('.', '__'));

async function setUp({ model, execution, chat }, script, searchOptions = {}) {
  const served = await serve(script, { model });
  const live = chat ? openaiChat(model, { baseURL: served.server.url, apiKey: 'test-key' }) : served.model;
  const { ran, tool, tools } = shop();
  const builder = (name = 'agent') =>
    Agent.builder(name)
      .model(live)
      .tool(...tools, toolSearchTool({ execution, ...searchOptions }));
  return { ...served, ran, tool, builder };
}

describe.each(MODES)('with $mode', (mode) => {
  test('the items and events are the same', async () => {
    const { builder } = await setUp(mode, [toolSearch('shipping'), toolCall('shipping.track'), 'Done.']);
    const stream = Runner.runStreamed(builder().build(), 'Go.');
    const events = (await collect(stream)).filter(({ type }) => type === 'run_item_stream_event');

    expect(events.map(({ name }) => name)).toEqual([
      'tool_search_called',
      'tool_search_output_created',
      'tool_called',
      'tool_output',
      'message_output_created',
    ]);
    expect((await stream.result).newItems).toMatchObject([
      { type: 'tool_search_call' },
      { type: 'tool_search_output', tools: [{ type: 'namespace', name: 'shipping', tools: [{ name: 'track' }] }] },
      { type: 'function_call', namespace: 'shipping', name: 'track' },
      { type: 'function_call_output', output: 'track done' },
      { type: 'message' },
    ]);
  });

  test('a tool that was never loaded does not run, and the model is told to search', async () => {
    const script = [toolSearch('shipping'), [callFor(mode, 'billing.refund'), toolCall('weather')], 'Done.'];
    const { builder, ran } = await setUp(mode, script);
    expect(outputsOf(await Runner.run(builder().build(), 'Go.', { onApproval }))).toEqual([NOT_LOADED, NOT_LOADED]);
    expect(ran).toEqual([]);
  });

  test('a loaded tool still needs approval, and runs in a new process under its namespace', async () => {
    const script = [toolSearch('billing'), toolCall('billing.refund'), toolCall('billing.balance'), 'Done.'];
    const { builder, ran, server } = await setUp(mode, script);
    const path = `${scratchDir()}/runs.db`;
    const { runId, interruptions } = await new Runner({ store: sqliteStore(path) }).run(builder().build(), 'Go.');
    expect(interruptions).toMatchObject([{ kind: 'approval', namespace: 'billing', toolName: 'refund' }]);
    expect(ran).toEqual([]);

    const job = JSON.stringify({ ...mode, path, runId, id: interruptions[0].id, baseURL: server.url });
    const { stdout } = await promisify(execFile)(process.execPath, [`${import.meta.dirname}/resume-elsewhere.ts`, job]);
    expect(JSON.parse(stdout)).toEqual(['refund', 'balance']);
    const { input, messages } = server.requests.at(-1).body;
    expect(input ?? messages.flatMap((it) => it.tool_calls ?? []).map((it) => it.function)).toContainEqual(
      expect.objectContaining(
        mode.model === 'gpt-5.5' ? { name: 'refund', namespace: 'billing' } : { name: 'billing__refund' },
      ),
    );
  });

  test.each(['a session', 'its history'])('tools stay loaded for the next run, through %s', async (way) => {
    const script = [
      toolSearch('shipping', 'weather'),
      'Ready.',
      [toolCall('shipping.track'), toolCall('weather')],
      'Done.',
    ];
    const { builder, ran } = await setUp(mode, script);
    const runner = new Runner({ store: memoryStore() });
    const { history } = await runner.run(builder().build(), 'Get ready.', { session: 's' });
    if (way === 'a session') await runner.run(builder().build(), 'Go.', { session: 's' });
    else await runner.run(builder().build(), [...history, { role: 'user', content: 'Go.' }]);
    expect(ran).toEqual(['track', 'weather']);
  });

  test('what one run loads is not loaded for another', async () => {
    const { builder } = await setUp(mode, [toolSearch('weather'), 'Ready.', toolCall('weather'), 'Done.']);
    const agent = builder().build();
    await Runner.run(agent, 'One.');
    expect(outputsOf(await Runner.run(agent, 'Two.'))).toEqual([NOT_LOADED]);
  });

  const afterLoss = [callFor(mode, 'billing.refund'), toolSearch('billing'), toolCall('billing.refund'), 'Done.'];

  test('after a summary has replaced the search result, search finds the tool again', async () => {
    const large = { output: toolCall('billing.balance'), usage: { inputTokens: 9000, outputTokens: 5 } };
    const { builder, ran } = await setUp(mode, [toolSearch('billing'), large, 'A summary.', ...afterLoss]);
    const agent = builder().compaction({ mode: 'summary', threshold: 5000, keepItems: 0 }).build();
    expect(outputsOf(await Runner.run(agent, 'Go.', { onApproval }))).toEqual([
      'balance done',
      NOT_LOADED,
      'refund done',
    ]);
    expect(ran).toEqual(['balance', 'refund']);
  });

  if (mode.model === 'gpt-5.5')
    test('and after the server has compacted it away', async () => {
      const compacted = [{ type: 'compaction', encrypted_content: 'sealed' }, toolCall('ping')];
      const { builder, tool } = await setUp(mode, [toolSearch('billing'), compacted, ...afterLoss]);
      const agent = builder().tool(tool('ping', 'Pings.')).compaction({ threshold: 5000 }).build();
      expect(outputsOf(await Runner.run(agent, 'Go.', { onApproval }))).toEqual([
        'ping done',
        NOT_LOADED,
        'refund done',
      ]);
    });

  test('and after a handoff filter has removed it', async () => {
    const { builder } = await setUp(mode, [toolSearch('billing'), toolCall('transfer_to_second'), ...afterLoss]);
    const agent = builder().handoff(builder('second').build(), { filter: messagesOnly }).build();
    expect(outputsOf(await Runner.run(agent, 'Go.', { onApproval })).slice(1)).toEqual([NOT_LOADED, 'refund done']);
  });

  test('a handoff without a filter keeps it loaded', async () => {
    const script = [toolSearch('billing'), toolCall('transfer_to_second'), toolCall('billing.balance'), 'Done.'];
    const { builder, ran } = await setUp(mode, script);
    await Runner.run(builder().handoff(builder('second').build()).build(), 'Go.');
    expect(ran).toEqual(['balance']);
  });

  test('a deferred custom tool is loaded and called', async () => {
    const { builder } = await setUp(mode, [toolSearch('sql'), customToolCall('sql', 'select 1'), 'Done.']);
    const sql = customTool({ name: 'sql', deferLoading: true, execute: (input) => input.toUpperCase() });
    expect(outputsOf(await Runner.run(builder().tool(sql).build(), 'Go.'))).toEqual(['SELECT 1']);
  });
});

describe.each(MODES.slice(2))('searching here, with $mode', (mode) => {
  const loadedBy = ({ newItems }) =>
    newItems
      .filter(({ type }) => type === 'tool_search_output')
      .map(({ tools }) => tools.flatMap((it) => it.tools ?? it).map(({ name }) => name));

  test('the first request holds only the search, which lists the namespaces', async () => {
    const { builder, sent } = await setUp(mode, ['Done.']);
    await Runner.run(builder().build(), 'Go.');
    const [search, ...others] = sent().tools.map((it) => it.function ?? it);
    expect(others).toEqual([]);
    expect(search.parameters.required).toEqual(['query']);
    expect(search.description).toContain(
      '- billing: Invoices and payments.\n- shipping: Parcels.\n- Other tools: weather',
    );
  });

  test("each request's tools start with those of the one before, also after a resume", async () => {
    const searches = ['weather', 'shipping', 'billing', 'weather'].map((name) => toolSearch(name));
    const { builder, server } = await setUp(mode, [...searches, toolCall('billing.refund'), 'Done.']);
    const { state, interruptions } = await Runner.run(builder().build(), 'Go.');
    await Runner.resume(builder().build(), state, { decisions: [{ id: interruptions[0].id, decision: 'approve' }] });

    const lists = server.requests.map(({ body }) => body.tools.map((it) => JSON.stringify(it)));
    expect(lists.map(({ length }) => length)).toEqual(
      mode.model === 'gpt-5.5' ? [1, 1, 1, 1, 1, 1] : [1, 2, 3, 5, 5, 5],
    );
    for (const list of lists) expect(lists.at(-1).slice(0, list.length)).toEqual(list);
  });

  test('a search reads namespace descriptions and zod 3 parameters, up to its limit, and skips disabled tools', async () => {
    const script = ['payment', 'postcodes', 'hidden', 'giraffe'].map((query) => toolSearch(query));
    const { builder, tool } = await setUp(mode, [...script, 'Done.'], { limit: 1 });
    const more = [
      tool('send', 'Sends.', { deferLoading: true, parameters: z.object({ postcode: z.string() }) }),
      tool('hidden', 'Hidden.', { deferLoading: true, isEnabled: () => false }),
    ];
    expect(
      loadedBy(
        await Runner.run(
          builder()
            .tool(...more)
            .build(),
          'Go.',
        ),
      ),
    ).toEqual([['refund'], ['send'], [], []]);
  });

  test('an empty query is explained to the model', async () => {
    const { builder, server } = await setUp(mode, [toolSearch(''), 'Done.']);
    await Runner.run(builder().build(), 'Go.');
    expect(server.requests[1].text).toContain('in words');
  });
});

test('hosted search on a model without it fails before any request', async () => {
  const { builder, server } = await setUp({ model: 'gpt-4.1', execution: 'server' }, []);
  expect((await failureOf(Runner.run(builder().build(), 'Go.'))).code).toBe('unsupported_feature');
  expect(server.requests).toEqual([]);
});

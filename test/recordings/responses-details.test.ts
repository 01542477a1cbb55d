// What particular recordings show, beyond playing. Values are small literals, or read from the recording.
import { describe, expect, test } from 'vitest';
import { hasShared } from '../support/shared.ts';
import { eventsIn, play } from './responses-player.ts';

const typesOf = (items) => items.map((item) => item.type ?? item.role);
const ofType = (items, type) => items.filter((item) => item.type === type);

describe.runIf(hasShared)('recorded hosted tools give typed results', () => {
  test('web search: each citation with its place in the answer, and each source once', async () => {
    const { exchanges, results } = await play('web-search-citations-stream');
    const [{ citations, sources, finalOutput }] = results;
    const { annotations } = exchanges[0].output.at(-1).content[0];
    expect(citations.map(({ url, title }) => [url, title])).toEqual(annotations.map(({ url, title }) => [url, title]));
    expect(citations).toHaveLength(12);
    for (const { url, startIndex, endIndex } of citations)
      expect(finalOutput.slice(startIndex, endIndex)).toContain(url);
    const actions = ofType(exchanges[0].output, 'web_search_call').map((call) => call.action);
    const urls = new Set(actions.flatMap((action) => action.url ?? action.sources.map((source) => source.url)));
    expect(sources).toEqual([...urls].map((url) => ({ type: 'url', url })));
  });

  test('file search: the passage and its citation', async () => {
    const [{ citations, sources }] = (await play('file-search')).results;
    const file = { type: 'file', fileId: 'file-2b6dRdmXnzSrqiEbhVJZRU', filename: 'tmpd_9a5dki.txt' };
    expect(citations).toEqual([{ ...file, startIndex: 30, endIndex: 30 }]);
    expect(sources).toEqual([{ ...file, score: 0.9716, text: expect.stringMatching(/^Paris is/), attributes: {} }]);
  });

  test('code interpreter: code, logs and the file that it made', async () => {
    const [{ codeExecutions }] = (await play('code-interpreter-stream')).results;
    expect(codeExecutions).toMatchObject([
      { logs: '(2, 12, 69868, 6.9868)' },
      { files: [{ filename: 'roll2dice_sums_10000.csv', fileId: expect.stringMatching(/^cfile_/) }] },
      { code: 'sums[:20]\n' },
    ]);
  });

  test('image generation: the bytes of a whole JPEG', async () => {
    const { exchanges, results } = await play('image');
    const [call] = ofType(exchanges[0].output, 'image_generation_call');
    expect(results[0].images).toMatchObject([{ mediaType: 'image/jpeg', revisedPrompt: call.revised_prompt }]);
    expect(Buffer.from(results[0].images[0].data).toString('base64')).toBe(call.result);
  });

  test('image generation: a preview arrives as an event', async () => {
    const { exchanges, events, results } = await play('image-stream', { streamed: true });
    const base64 = eventsIn(exchanges[0].sse).find((event) => event.partial_image_b64).partial_image_b64;
    const previews = events.flatMap(({ data }) => (data?.type === 'partial_image' ? data : []));
    expect(previews).toEqual([{ type: 'partial_image', index: 0, base64 }]);
    expect(Buffer.from(results[0].images[0].data).toString('latin1', 8, 12)).toBe('WEBP');
  });

  test('a connector: failed calls inside a successful response', async () => {
    const failed = { status: 'failed', namespace: 'google_calendar', error: { type: 'http_error', code: 500 } };
    expect((await play('mcp-connector')).results[0].toolCalls).toMatchObject([failed, failed]);
  });

  test('remote MCP: the approver sees the server, the tool and the arguments', async () => {
    const { asked, sent } = await play('mcp-approval');
    expect(asked).toMatchObject([{ namespace: 'dmcp', toolName: 'roll', arguments: { diceRollExpression: '2d4+1' } }]);
    expect(sent[1].input.at(-1)).toMatchObject({ approve: true });
    expect((await play('mcp-denied-stream', { decision: 'reject' })).sent[1].input.at(-1)).toMatchObject({
      approve: false,
    });
  });

  test('a program: outputs name their caller, the fingerprint goes back, and the result is its output', async () => {
    const { exchanges, sent, results } = await play('program');
    const [program] = ofType(exchanges[0].output, 'program');
    const caller = { type: 'program', caller_id: program.call_id };
    expect(ofType(sent[2].input, 'program')).toEqual([program]);
    expect(ofType(sent[2].input, 'function_call_output')).toMatchObject([{ caller }, { caller }]);
    expect(JSON.parse(results[0].toolCalls[0].output)).toMatchObject({ availableUnits: 42, requestedUnits: 31 });
  });
});

describe.runIf(hasShared)('the requests that follow recorded responses', () => {
  test.each([
    'bedrock-reused-ids',
    'code-interpreter',
    'function-reasoning',
    'mcp',
    'phase',
    'search-client',
    'search-no-ids',
    'web-search',
  ])('%s: hold the same kinds of item as the requests that the service accepted', async (name) => {
    const { exchanges, sent } = await play(name);
    const kinds = ({ input }) => input.map((item) => item.role ?? item.type);
    expect(sent.map(kinds)).toEqual(exchanges.map(({ request }) => kinds(request)));
  });

  test('a chain of response ids sends only what is new', async () => {
    const { exchanges, sent } = await play('previous-id', { chained: true });
    const gist = (body) => [body.previous_response_id, typesOf(body.input)];
    expect(sent.map(gist)).toEqual(exchanges.map(({ request }) => gist(request)));
  });

  test('a conversation sends only what is new', async () => {
    const { exchanges, sent } = await play('conversation');
    const gist = (body) => [body.conversation, typesOf(body.input)];
    expect(sent.map(gist)).toEqual(exchanges.map(({ request }) => gist(request)));
  });

  test('without storage, reasoning goes back with the ciphertext of the last event', async () => {
    const { exchanges, sent } = await play('function-stateless-stream');
    expect(sent[3]).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
    expect(ofType(sent[3].input, 'reasoning')).toEqual(ofType(exchanges[0].output, 'reasoning'));
  });

  test('a compaction item replaces all that came before it', async () => {
    expect(typesOf((await play('compact-inline')).sent[3].input)).toEqual(['compaction', 'user']);
  });

  test('client search loads the tool that the model then calls', async () => {
    const { sent } = await play('search-client');
    expect(sent[1].input.at(-1).tools[0]).toMatchObject({ name: 'get_exchange_rate' });
  });

  test('the history that DeepSeek refused is sent with no message between a call and its output', async () => {
    const [{ input }] = (await play('deepseek-interleaved')).sent;
    expect(input.map((item) => item.call_id ?? item.role).join(' ')).toBe(
      'assistant assistant call-a call-b call-a call-b user',
    );
  });
});

import { openaiEmbeddings } from 'turnloop';
import { expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { eventually, KEY, rawServer, sendJson } from './support.ts';

/** Each text's vector is its length. The entries come in reverse, as only their `index` is promised. */
const vectorsFor = (input) => ({
  data: input.map((text, index) => ({ index, embedding: [text.length, 0.5] })).toReversed(),
});

async function embedder(options, reply = (response, input) => sendJson(response, vectorsFor(input))) {
  const bodies = () => requests.map(({ body }) => JSON.parse(body));
  const { url, requests } = await rawServer((response, index) => reply(response, bodies()[index].input, index));
  return {
    embed: openaiEmbeddings('small', { baseURL: url, apiKey: KEY, retryDelayMs: 1, ...options }),
    requests,
    bodies,
  };
}

test('each text gets its own vector, in order, over several batches', async () => {
  const { embed, requests, bodies } = await embedder({ batchSize: 2, dimensions: 2 });
  expect(await embed(['a', 'bb', 'ccc'])).toEqual([1, 2, 3].map((length) => [length, 0.5]));
  expect(bodies()).toEqual([['a', 'bb'], ['ccc']].map((input) => ({ model: 'small', dimensions: 2, input })));
  expect(requests[0]).toMatchObject({ url: '/v1/embeddings', headers: { authorization: `Bearer ${KEY}` } });
  expect([await embed([]), requests.length]).toEqual([[], 2]);
});

test('what OpenAI refuses is not sent: an empty text, half an emoji, or too much at once', async () => {
  const { embed, bodies } = await embedder();
  expect(await embed(['', 'a\ud83d', ...Array(20).fill('x'.repeat(20_000))])).toHaveLength(22);
  expect(bodies()[0].input.slice(0, 2)).toEqual([' ', 'a\ufffd']);
  expect(bodies().map(({ input }) => input.length)).toEqual([16, 6]);
});

test('a transient failure is retried, and a bad key is reported without the key', async () => {
  const flaky = await embedder({}, (response, input, index) =>
    sendJson(response, vectorsFor(input), index < 2 ? 503 : 200),
  );
  expect(await flaky.embed(['a'])).toEqual([[1, 0.5]]);
  const locked = await embedder({}, (response) => sendJson(response, { error: `Bad key ${KEY}` }, 401));
  expect((await failureOf(locked.embed(['a']))).message).toMatch(/401 Bad key \[redacted\]$/);
  expect(locked.requests).toHaveLength(1);
});

test.each([
  [[{ index: 0, embedding: [1] }]],
  [[0, 0].map((index) => ({ index, embedding: [1] }))],
  [[[1], [1, 2]].map((embedding) => ({ embedding }))],
  [[[1], [null]].map((embedding) => ({ embedding }))],
])('%j is not taken for two vectors', async (data) => {
  const { embed } = await embedder({}, (response) => sendJson(response, { data }));
  expect((await failureOf(embed(['a', 'b']))).message).toContain('one vector for each of the 2 texts');
});

test('an abort ends the request', async () => {
  const { embed, requests } = await embedder({}, () => {});
  const stop = new AbortController();
  const ended = failureOf(embed(['a'], { signal: stop.signal }));
  await eventually(() => expect(requests).toHaveLength(1));
  stop.abort(new Error('Enough.'));
  expect((await ended).message).toBe('Enough.');
});

test('one text in place of a list is refused', async () => {
  const { embed } = await embedder();
  await expect(embed('text')).rejects.toThrow(/"texts" must be an array of strings/);
});

import { functionTool, Runner, toolSearchTool } from 'turnloop';
import { toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { never } from '../support/tools.ts';
import { shop } from './shop.ts';

const TOPICS = [/money|reimburse/i, /forecast|rain/i, /where|delivery/i];

/** Stands in for an embedding model, with one dimension for each topic. It notes its batches. */
function topicModel() {
  const batches = [];
  const embed = async (texts) => {
    batches.push(texts);
    return texts.map((text) => Float32Array.from([...TOPICS.map((topic) => Number(topic.test(text))), 0.1]));
  };
  return { embed, batches };
}

/** Gives the names that each query loads, and the runner's warnings. */
async function search(queries, options, tools = shop().tools, model = 'gpt-5.5') {
  const { agent } = await serve(
    queries.flatMap((query) => [toolSearch(query), 'done']),
    { model },
  );
  const built = agent()
    .tool(...tools, toolSearchTool({ limit: 1, ...options }))
    .build();
  const [runner, warnings, found] = [new Runner(), [], []];
  runner.on('warning', ({ message }) => warnings.push(message));
  for (const _ of queries) {
    const { toolCalls } = await runner.run(built, 'go');
    found.push(...toolCalls[0].output.flatMap((it) => it.tools ?? it).map((it) => it.name));
  }
  return { found, warnings };
}

test.each(['gpt-5.5', 'gpt-4.1'])('on %s, a tool is found that shares no word with the query', async (model) => {
  const queries = ['reimburse me', 'will it rain', 'my delivery'];
  expect((await search(queries, { embed: topicModel().embed }, undefined, model)).found).toEqual([
    'refund',
    'weather',
    'track',
  ]);
});

test('words still count, and a named tool comes first', async () => {
  const { found } = await search(['what is owed', 'use shipping.track to reimburse money'], {
    embed: topicModel().embed,
  });
  expect(found).toEqual(['balance', 'track']);
});

const described = (descriptions) =>
  Object.entries(descriptions).map(([name, description]) =>
    functionTool({ name, description, deferLoading: true, execute() {} }),
  );

describe('a tool that shares no word with the query, but is the nearest in meaning,', () => {
  const NEAR = ['a1', 'b1', 'c1', 'd1', 'e1', 'f1'];
  const tools = described({
    ...Object.fromEntries(NEAR.map((name) => [name, 'Lists money by region.'])),
    refund: 'Pays back.',
    weather: 'The forecast.',
  });
  const embed = (texts) =>
    texts.map((text) => (/forecast/.test(text) ? [0, 1] : /Lists/.test(text) ? [1, 0.1] : [1, 0]));
  const found = async (query, limit) => (await search([query], { embed, limit }, tools)).found;

  test('takes the last of five places', async () => {
    expect(await found('money by region', 5)).toEqual(['a1', 'b1', 'c1', 'd1', 'refund']);
  });

  test('also when no cosine is above 0', async () => {
    const opposed = (texts) => (texts.length > 1 ? embed(texts).map(([a, b]) => [a, b, 2]) : [[1, -1, -2]]);
    expect((await search(['money by region'], { embed: opposed, limit: 5 }, tools)).found).toContain('refund');
  });

  test('takes no place from a named tool, nor one of a short list', async () => {
    expect(await found('b1 c1 d1 e1 f1', 5)).toEqual(NEAR.slice(1));
    expect(await found('money by region', 2)).toEqual(['a1', 'b1']);
  });
});

test.each([
  ['book 4', 'reserver'],
  ['"parcel" book', 'reserver'],
  ['‘parcel’ book', 'reserver'],
  ['"parcel"', 'tracker'],
  ['get 4', 'lister'],
  ["it's a parcel that's to book", 'tracker'],
])('a number or a quotation counts for less than other words: %s', async (query, expected) => {
  const tools = described({ other: 'None.', tracker: 'A parcel.', lister: 'At 4.', reserver: 'Book a table.' });
  const embed = (texts) => texts.map(() => [1]);
  expect((await search([query], { embed }, tools)).found).toEqual([expected]);
});

test('a tool that was found by meaning still needs its approval', async () => {
  const { agent } = await serve([toolSearch('reimburse'), toolCall('billing.refund')]);
  const built = agent()
    .tool(...shop().tools, toolSearchTool({ embed: topicModel().embed, limit: 1 }))
    .build();
  expect((await Runner.run(built, 'go')).interruptions).toMatchObject([{ toolName: 'refund' }]);
});

describe('tools are embedded', () => {
  test('once, in batches', async () => {
    const { embed, batches } = topicModel();
    const many = Array.from({ length: 300 }, (_, n) =>
      functionTool({ name: `t${n}`, deferLoading: true, execute() {} }),
    );
    await search(['rain', 'money'], { embed }, many);
    expect(batches.map((batch) => batch.length)).toEqual([128, 128, 44, 1, 1]);
  });

  test('only if the saved cache lacks their text', async () => {
    const cache = new Map();
    await search(['rain'], { embed: topicModel().embed, embeddingCache: cache });
    const { embed, batches } = topicModel();
    const { tools, tool } = shop();
    const embeddingCache = new Map(JSON.parse(JSON.stringify([...cache])));
    const { found } = await search(['rain'], { embed, embeddingCache }, [
      ...tools,
      tool('sendMail', 'Posts it.', { deferLoading: true }),
    ]);
    expect([found, batches]).toEqual([['weather'], [['send Mail: Posts it.'], ['rain']]]);
  });
});

describe('the search goes on by words, with a warning, when', () => {
  test.each([
    ['embed throws', { embed: () => Promise.reject(new Error('down')) }],
    ['embed gives too few vectors', { embed: () => [[1]] }],
    ['embed gives no numbers', { embed: (texts) => texts.map(() => ['a']) }],
    ['the cache is of another model', { embed: topicModel().embed, embeddingCache: { get: () => [1, 2], set() {} } }],
  ])('%s', async (_, options) => {
    const { found, warnings } = await search(['forecast'], options);
    expect([found, warnings.length]).toEqual([['weather'], 1]);
  });
});

test('a failure of embed does not last', async () => {
  let isDown = true;
  const embed = (texts) => (isDown ? ((isDown = false), Promise.reject(new Error('down'))) : topicModel().embed(texts));
  expect((await search(['forecast', 'reimburse'], { embed })).found).toEqual(['weather', 'refund']);
});

test('an abort does not wait for an embed that hangs', async () => {
  const { agent } = await serve([toolSearch('rain')]);
  const stop = new AbortController();
  const embed = () => (stop.abort(), never());
  const built = agent()
    .tool(...shop().tools, toolSearchTool({ embed }))
    .build();
  expect((await failureOf(Runner.run(built, 'go', { signal: stop.signal }))).code).toBe('aborted');
});

test.each([
  [{ embed() {}, execution: 'server' }, /runs in your process/],
  [{ embed() {}, search() {} }, /does all the ranking/],
  [{ embed() {}, embeddingCache: {} }, /a Map/],
  [{ embeddingCache: new Map() }, /"embed"/],
])('%# is refused with %s', (options, problem) => expect(() => toolSearchTool(options)).toThrow(problem));

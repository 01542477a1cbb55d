// `node bench/tool-search.mjs [--smoke]`: recall, query time and request size of tool search, by words alone and with a
// local embedding model, which is downloaded on first use. It fails when a target is missed.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { mockServer, scriptedModel, toolSearch } from '../packages/testing/dist/index.js';
import * as turnloop from '../packages/turnloop/dist/index.js';
import { installPeers } from './lib/harness.mjs';
import { median, sizer } from './lib/measure.mjs';
import { figure, printHeader, printRow } from './lib/table.mjs';

const { Agent, functionTool, openaiChat, openaiResponses, Runner, searchTools, toolSearchTool } = turnloop;
const { smoke } = parseArgs({ options: { smoke: { type: 'boolean' } } }).values;
const size = sizer(smoke);
const RECALL_TARGET = 90;
const EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2';
const RECALL_WITH_EMBED_TARGET = 95;
const MANY_TOOLS = size(10_000, 500);
const TIME_WITH_EMBED_TARGET_MS = 20;
/** The most that a query may take on average, in ms, by the number of tools. */
const TIME_TARGETS = [
  [440, 1],
  [MANY_TOOLS, 10],
];
const ROUNDS = size(5, 1);

const shared = resolve(import.meta.dirname, '..', process.env.TURNLOOP_FIXTURES ?? '../shared');
const read = (name) => JSON.parse(readFileSync(`${shared}/tool-search/${name}.json`, 'utf8'));
const [catalog, queries] = [read('catalog'), read('queries').filter((_, index) => index % size(1, 20) === 0)];
const fullName = ({ namespace, name }) => (namespace ? `${namespace}.${name}` : name);
const mean = (numbers) => numbers.reduce((sum, n) => sum + n, 0) / numbers.length;
const missed = [];

function recall() {
  const isHit = ({ query, expected }, limit) =>
    searchTools(catalog, query, { limit }).some((it) => expected.includes(fullName(it)));
  const at = (limit, cases = queries) => 100 * mean(cases.map((it) => Number(isHit(it, limit))));
  const byTool = [...Map.groupBy(queries, ({ expected }) => expected[0]).values()];
  printHeader(`Recall in percent: ${queries.length} queries, ${catalog.length} tools`, [
    '@1',
    '@3',
    '@5',
    '@10',
    '@5 by tool',
  ]);
  printRow([at(1), at(3), at(5), at(10), mean(byTool.map((cases) => at(5, cases)))].map(figure));
  if (at(5) < RECALL_TARGET) missed.push(`recall@5 of ${RECALL_TARGET}%`);
}

/** Some names hold dots, and some are also the name of a namespace. An agent accepts neither. */
const namespaces = new Set(catalog.map(({ namespace }) => namespace));
const validName = (name) => name.replaceAll('.', '_') + (namespaces.has(name) ? '_tool' : '');

/** Copies of the catalog under other namespaces, as functions. Every copy matches, so each query scores many tools. */
const toolsOf = (count, options) =>
  Array.from({ length: count }, (_, index) => {
    const { namespace, name, ...rest } = structuredClone(catalog[index % catalog.length]);
    const copy = Math.floor(index / catalog.length);
    const naming = { name: validName(name), namespace: copy ? `${namespace ?? 'copy'}_${copy}` : namespace };
    return functionTool({ ...rest, ...naming, ...options, execute: () => '' });
  });

function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function speed() {
  printHeader('Time in ms', ['Tools', 'First query, with the index', 'Mean', 'Median', '99th percentile']);
  for (const [count, target] of TIME_TARGETS) {
    const tools = toolsOf(count);
    const first = timed(() => searchTools(tools, queries[0].query));
    const round = () => queries.map(({ query }) => timed(() => searchTools(tools, query)));
    const times = Array.from({ length: ROUNDS }, round)
      .flat()
      .sort((a, b) => a - b);
    const cells = [mean(times), times[times.length >> 1], times[Math.floor(times.length * 0.99)]];
    printRow([figure(count), figure(first), ...cells.map((ms) => ms.toFixed(2))]);
    if (mean(times) >= target) missed.push(`${target} ms a query at ${count} tools`);
  }
}

/** The method was chosen on one half. The split is by target tool, so that no tool is in both. */
const halfOf = ({ expected }) =>
  createHash('sha256').update(`split:${expected.toSorted()[0]}`).digest()[0] % 2 ? 'held out' : 'tuning';

/** A real model, which is asked once for each text. */
async function localEmbed() {
  installPeers();
  const { pipeline } = await import('@huggingface/transformers');
  const extract = await pipeline('feature-extraction', EMBEDDING_MODEL, { dtype: 'fp32' });
  const vectors = new Map();
  async function embed(texts) {
    for (const text of texts)
      if (!vectors.has(text))
        vectors.set(text, (await extract(text, { pooling: 'mean', normalize: true })).tolist()[0]);
    return texts.map((text) => vectors.get(text));
  }
  return { embed, vectors };
}

/** Gives a function that makes one run, which searches for each text in turn. It gives each search's tools and time. */
function searcher(tools, options) {
  let texts, searches, askedAt;
  const model = scriptedModel(({ input }) => {
    if (askedAt) {
      const ms = performance.now() - askedAt;
      const { tools: loaded } = input.findLast(({ type }) => type === 'tool_search_output');
      searches.push({
        ms,
        names: loaded.flatMap((it) => it.tools?.map(({ name }) => `${it.name}.${name}`) ?? it.name),
      });
    }
    askedAt = performance.now();
    return searches.length < texts.length ? toolSearch(texts[searches.length]) : 'Done.';
  });
  const agent = Agent.builder('agent')
    .model(model)
    .tool(...tools, toolSearchTool({ execution: 'client', ...options }))
    .build();
  return async (wanted) => {
    [texts, searches, askedAt] = [wanted, [], undefined];
    await Runner.run(agent, 'Find tools.', { maxTurns: wanted.length + 1 });
    model.requests.length = 0;
    return searches;
  };
}

/** Recall in percent for each half, and for both. */
async function recallInRuns(options) {
  const tools = toolsOf(catalog.length, { deferLoading: true });
  const originalNames = new Map(tools.map((tool, index) => [fullName(tool), fullName(catalog[index])]));
  const search = searcher(tools, options);
  const hits = { tuning: [], 'held out': [], both: [] };
  for (const it of queries) {
    const [{ names }] = await search([it.query]);
    const hit = Number(names.some((name) => it.expected.includes(originalNames.get(name))));
    for (const half of [halfOf(it), 'both']) hits[half].push(hit);
  }
  return Object.values(hits).map((list) => 100 * mean(list));
}

/** A turn lasts from the model's search to its next request, so it holds the runtime's work as well as the search. */
async function turnTimes(options) {
  const search = searcher(toolsOf(MANY_TOOLS, { deferLoading: true }), options);
  const runs = [];
  for (let at = 0; at < queries.length; at += 6)
    runs.push(await search(queries.slice(at, at + 6).map(({ query }) => query)));
  const times = (searches) => searches.map(({ ms }) => ms);
  return [
    runs[0][0].ms,
    median(times(runs.slice(1).map(([first]) => first))),
    median(times(runs.flatMap((run) => run.slice(1)))),
  ];
}

async function meaning() {
  const { embed, vectors } = await localEmbed();
  printHeader('Recall in percent, in a run', ['Search', 'Limit', 'Tuning half', 'Held-out half', 'All']);
  for (const [name, options] of Object.entries({ Words: {}, 'Words and meaning': { embed } })) {
    for (const limit of [1, 5]) {
      const figures = await recallInRuns({ ...options, limit });
      printRow([name, limit, ...figures.map(figure)]);
      if (options.embed && limit === 5 && figures.at(-1) < RECALL_WITH_EMBED_TARGET)
        missed.push(`recall@5 of ${RECALL_WITH_EMBED_TARGET}% with embed`);
    }
  }

  // The time does not depend on a vector's values, so the copies of a tool borrow vectors that are already there.
  const known = [...vectors.values()];
  let next = 0;
  const instant = async (texts) => texts.map((text) => vectors.get(text) ?? known[next++ % known.length]);
  printHeader(`A turn that searches ${figure(MANY_TOOLS)} tools, in ms, without the embedding model's time`, [
    'Search',
    'The very first',
    "A later run's first, median",
    'Others, median',
  ]);
  printRow(['Words', ...(await turnTimes({})).map(figure)]);
  const times = await turnTimes({ embed: instant });
  printRow(['Words and meaning', ...times.map(figure)]);
  if (times.at(-1) >= TIME_WITH_EMBED_TARGET_MS) missed.push(`${TIME_WITH_EMBED_TARGET_MS} ms a search with embed`);
}

/** The bytes of each request when a query is the user's message and, if tools are deferred, the model's search. */
async function requestSizes(makeModel, deferLoading) {
  const script = queries.flatMap(({ query }) => (deferLoading ? [toolSearch(query), 'Done.'] : 'Done.'));
  const server = await mockServer(script);
  const agent = Agent.builder('agent')
    .model(makeModel({ baseURL: server.url, apiKey: 'none' }))
    .tool(...toolsOf(catalog.length, { deferLoading }), toolSearchTool({ execution: 'client' }))
    .build();
  const sizes = [];
  for (const { query } of queries) {
    await Runner.run(agent, query);
    sizes.push(server.requests.splice(0).map(({ text }) => Buffer.byteLength(text)));
  }
  await server.close();
  return sizes[0].map((_, turn) => mean(sizes.map((run) => run[turn])));
}

async function bytes() {
  const responses = (options) => openaiResponses('gpt-5.5', options);
  const [all] = await requestSizes(responses, false);
  printHeader('Mean bytes of a request', [
    'Mode',
    'Before the search',
    'After it',
    'Saved after it',
    'Saved over both',
  ]);
  printRow([`All ${catalog.length} tools, on Responses`, figure(all), '', '', '']);
  for (const [mode, makeModel] of [
    ['Client search on Responses', responses],
    ['A function on Chat Completions', (options) => openaiChat('llama', options)],
  ]) {
    const [before, after] = await requestSizes(makeModel, true);
    const saved = (size) => `${figure(100 * (1 - size / all))}%`;
    printRow([mode, figure(before), figure(after), saved(after), saved(before + after)]);
  }
}

console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}, load ${figure(loadavg()[0])}`,
);
recall();
speed();
await bytes();
await meaning();
if (smoke) console.log('\nA smoke run: the figures mean nothing.');
else {
  for (const target of missed) console.log(`\nMissed: ${target}`);
  process.exitCode = missed.length > 0 ? 1 : 0;
}

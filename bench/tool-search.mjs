// `node bench/tool-search.mjs`: recall, query time and request size of tool search. It fails when a target is missed.
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { mockServer, toolSearch } from '../packages/testing/dist/index.js';
import * as turnloop from '../packages/turnloop/dist/index.js';
import { figure, printHeader, printRow } from './lib/table.mjs';

const { Agent, functionTool, openaiChat, openaiResponses, Runner, searchTools, toolSearchTool } = turnloop;
const RECALL_TARGET = 90;
/** The most that a query may take on average, in ms, by the number of tools. */
const TIME_TARGETS = [
  [440, 1],
  [10_000, 10],
];
const ROUNDS = 5;

const shared = resolve(import.meta.dirname, '..', process.env.TURNLOOP_FIXTURES ?? '../shared');
const read = (name) => JSON.parse(readFileSync(`${shared}/tool-search/${name}.json`, 'utf8'));
const [catalog, queries] = [read('catalog'), read('queries')];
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
for (const target of missed) console.log(`\nMissed: ${target}`);
process.exitCode = missed.length > 0 ? 1 : 0;

// `npm run bench`: turnloop against its targets. It fails when one is missed.
import { parseArgs } from 'node:util';
import { installPeers } from './lib/harness.mjs';
import { figure, printHeader, printRow } from './lib/table.mjs';
import allTargets from './targets.mjs';

const USAGE = `npm run bench -- [suite or workload...] [options]

  Suites: overhead, durable, service, workflows, release. The default is all of them.

  --full             also the workloads and contestants that no target needs, except Mastra
  --smoke            tiny sizes and one sample, to see that everything runs; no target is judged
  --repeats, -n N    samples for each figure (default 3)
  --skip a,b         workloads to leave out

PostgreSQL is a throwaway server on loopback. To use your own, set DATABASE_URL: its role must be able to create
databases, and nothing else may write to the server meanwhile.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeats: { type: 'string', short: 'n', default: '3' },
    skip: { type: 'string', default: '' },
    full: { type: 'boolean' },
    smoke: { type: 'boolean' },
    help: { type: 'boolean', short: 'h' },
  },
});
if (values.help) {
  console.log(USAGE);
  process.exit();
}

installPeers();
const { suites, workloads } = await import('./suites.mjs');
const { startSession } = await import('./lib/session.mjs');

function workloadsOf(name) {
  if (Object.hasOwn(suites, name)) return Object.keys(suites[name]);
  if (Object.hasOwn(workloads, name)) return [name];
  const known = [...Object.keys(suites), ...Object.keys(workloads)];
  throw new Error(`There is no suite or workload "${name}". Use: ${known.join(', ')}.`);
}

const skipped = values.skip.split(',').filter(Boolean).flatMap(workloadsOf);
const chosen = new Set((positionals.length > 0 ? positionals : Object.keys(suites)).flatMap(workloadsOf)).difference(
  new Set(skipped),
);
const targets = allTargets.filter(({ workload }) => chosen.has(workload));

function contestantsOf(name) {
  const needed = targets
    .filter(({ workload }) => workload === name)
    .flatMap(({ contestant, beside = [] }) => [contestant, ...beside]);
  const wantsAll = values.full || (needed.length === 0 && positionals.includes(name));
  return workloads[name].contestants.filter((contestant) => wantsAll || needed.includes(contestant));
}

/** A contestant that failed has no figure, and no target is met by comparing with none. */
function judge({ metric, contestant, beside, besideMetric = metric, timesLess, atMost, under }, figures) {
  const of = (name, key) => figures[name]?.[key] ?? NaN;
  const own = of(contestant, metric);
  const other = beside && Math.min(...beside.map((name) => of(name, besideMetric)));
  const value = !beside ? own : timesLess ? other / own : own / other;
  const unit = beside ? '×' : '';
  const [goal, isMet] = timesLess
    ? [`${timesLess}× less`, value >= timesLess]
    : under
      ? [`under ${under}${unit}`, value < under]
      : [`at most ${atMost}${unit}`, value <= atMost];
  if (Number.isNaN(value)) return ['', '', '', goal, '**failed**'];
  if (!isMet && !values.smoke) process.exitCode = 1;
  const verdict = values.smoke ? 'ran' : isMet ? 'met' : '**missed**';
  return [figure(own), beside ? figure(other) : '', beside ? `${value.toFixed(2)}×` : '', goal, verdict];
}

const session = await startSession({ repeats: Number(values.repeats), smoke: values.smoke });
const results = {};
for (const name of chosen) {
  const names = contestantsOf(name);
  if (names.length > 0) results[name] = await session.measure(name, names);
}
await session.stop();

printHeader(`Targets (${Math.round(process.uptime())} s in all)`, [
  'What',
  'turnloop',
  'Beside',
  'Ratio',
  'Target',
  'Result',
]);
for (const target of targets) {
  const cells = judge(target, results[target.workload]);
  if (cells.includes('**failed**')) process.exitCode = 1;
  printRow([target.label, ...cells]);
}

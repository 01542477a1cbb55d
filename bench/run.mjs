// `npm run bench`: turnloop beside its peers and the floor, against its targets. It fails when one is missed.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { installPeers, startMock } from './lib/harness.mjs';
import { measure } from './lib/measure.mjs';
import { observe } from './lib/observe.mjs';
import { figure, printHeader, printRow } from './lib/table.mjs';
import scenarios from './scenarios.mjs';
import targets from './targets.mjs';

const PEERS = ['openai-agents', 'ai'];
const NAMES = ['turnloop', 'turnloop-sqlite', ...PEERS, 'floor-tuned'];
/** A peer takes up to minutes over these, so each gets one sample. */
const SLOW = ['long1000', 'approval1000'];
const FLAT_HEAP_MB = 1;

const { values } = parseArgs({
  options: {
    repeats: { type: 'string', short: 'n', default: '5' },
    skip: { type: 'string', default: '' },
  },
});
const repeats = Number(values.repeats);
const skipped = values.skip.split(',');

installPeers();
const mock = await startMock();

async function rowsOf(workload) {
  if (SLOW.includes(workload)) {
    const own = NAMES.filter((name) => !PEERS.includes(name));
    return [
      ...(await measure(mock, workload, own, { repeats })),
      ...(await measure(mock, workload, PEERS, { repeats: 1 })),
    ];
  }
  if (!scenarios[workload]) return measure(mock, workload, NAMES, { repeats });
  const watch = async (name) => {
    const [seen] = await observe(mock, scenarios[workload], name, { stream: true });
    return seen.outcome === 'sampled' ? { name, medians: seen } : { name, error: seen.error ?? seen.outcome };
  };
  return Promise.all(NAMES.map(watch));
}

/** A contestant that fails has no figure, and no target is met by comparing with none. */
async function resultsOf(workload) {
  const rows = await rowsOf(workload);
  for (const { name, error } of rows.filter((row) => row.error)) {
    console.error(`${name} failed on ${workload}: ${error}`);
    process.exitCode = 1;
  }
  return Object.fromEntries(rows.map(({ name, medians }) => [name, medians]));
}

function verdict(isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? 'met' : '**missed**';
}

function judge({ times, atMost, contestant }, of) {
  if (atMost) return [`at most ${atMost}`, verdict(of(contestant) <= atMost)];
  if (!times) return ['', ''];
  const ratio = Math.min(...PEERS.map(of)) / of(contestant);
  return [times === 1 ? 'less' : `${times}× less`, `${verdict(ratio >= times)}, ${ratio.toFixed(1)}×`];
}

async function printTargets() {
  printHeader('Beside the peers', ['Workload', ...NAMES, 'Target', 'Result', 'Over the floor']);
  const results = {};
  for (const target of targets.filter(({ workload }) => !skipped.includes(workload))) {
    const { label, workload, metric, contestant, without } = target;
    results[workload] ??= await resultsOf(workload);
    const of = (name) => results[workload][name]?.[metric] ?? NaN;
    const figures = NAMES.map((name) => (name === without ? '' : Number.isNaN(of(name)) ? 'failed' : figure(of(name))));
    const overFloor = metric === 'heapGrowthMB' ? '' : `${(of(contestant) / of('floor-tuned')).toFixed(2)}×`;
    printRow([label, ...figures, ...judge(target, of), overFloor]);
  }
}

async function printUploads() {
  const { uploadedBytes } = await import('./lib/upload.mjs');
  printHeader('Uploaded over 100 turns', ['Mode', 'KB']);
  const modes = {
    'Full history': {},
    '`chain: true`': { chain: true },
    "`transport: 'websocket'`": { transport: 'websocket' },
  };
  for (const [mode, options] of Object.entries(modes))
    printRow([mode, figure((await uploadedBytes(100, options)) / 1024)]);
}

async function printHeap() {
  printHeader('Heap over 100,000 runs', ['Before, MB', 'After, MB', 'Target', 'Result']);
  const [{ medians, error }] = await measure(mock, 'heap', ['turnloop'], { repeats: 1 });
  if (error) throw new Error(error);
  const { heapBeforeMB: before, heapAfterMB: after } = medians;
  printRow([figure(before), figure(after), `grows under ${FLAT_HEAP_MB} MB`, verdict(after - before < FLAT_HEAP_MB)]);
}

console.log(
  `Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, median of ${repeats}.`,
);
await printTargets();
if (!skipped.includes('upload')) await printUploads();
if (!skipped.includes('heap')) await printHeap();
mock.stop();

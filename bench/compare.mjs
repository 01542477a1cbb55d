// `node bench/compare.mjs -w short,stream turnloop ai`: the workloads and contestants that you name, with no targets.
import { parseArgs } from 'node:util';
import { installPeers } from './lib/harness.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    workloads: { type: 'string', short: 'w', default: 'short' },
    repeats: { type: 'string', short: 'n', default: '3' },
    profile: { type: 'string' },
    smoke: { type: 'boolean' },
  },
});

installPeers();
const { workloads } = await import('./suites.mjs');
const { startSession } = await import('./lib/session.mjs');

const chosen = values.workloads.split(',');
const unknown = chosen.find((name) => !Object.hasOwn(workloads, name));
if (unknown) throw new Error(`There is no workload "${unknown}". Use: ${Object.keys(workloads).join(', ')}.`);

const session = await startSession({ ...values, repeats: Number(values.repeats), repeatAll: true });
for (const name of chosen)
  await session.measure(name, positionals.length > 0 ? positionals : workloads[name].contestants);
await session.stop();

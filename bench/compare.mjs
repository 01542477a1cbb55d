// Everything that is measured, for the workloads and contestants that you name.
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { installPeers, startMock } from './lib/harness.mjs';
import { measure } from './lib/measure.mjs';
import { figure, printHeader, printRow } from './lib/table.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    workloads: { type: 'string', short: 'w', default: 'short' },
    repeats: { type: 'string', short: 'n', default: '3' },
    profile: { type: 'string' },
  },
});
const names = positionals.length > 0 ? positionals : ['floor-tuned', 'turnloop', 'openai-agents', 'ai'];

installPeers();
const mock = await startMock();
for (const workload of values.workloads.split(',')) {
  const rows = await measure(mock, workload, names, { repeats: Number(values.repeats), profile: values.profile });
  const keys = [...new Set(rows.flatMap((row) => Object.keys(row.medians ?? {})))];
  printHeader(`${workload} (n=${values.repeats}, load ${loadavg()[0].toFixed(1)})`, [
    'contestant',
    ...keys,
    `CPU / ${rows[0].name}`,
    'CPU samples',
  ]);
  for (const { name, error, medians, samples } of rows) {
    if (error) {
      printRow([name, error]);
      process.exitCode = 1;
      continue;
    }
    const ratio = medians.cpuMs / rows[0].medians?.cpuMs;
    printRow([
      name,
      ...keys.map((key) => figure(medians[key])),
      ratio.toFixed(2),
      samples.map((it) => figure(it.cpuMs)).join(' '),
    ]);
  }
}
mock.stop();

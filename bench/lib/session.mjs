// One invocation of the benchmark: the mock, the database server, and a table for each workload.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { basename, resolve } from 'node:path';
import { workloads } from '../suites.mjs';
import { stopOwnServer } from './database.mjs';
import { startMock } from './harness.mjs';
import { measure } from './measure.mjs';
import { figure, printHeader, printRow } from './table.mjs';

function printFigures(title, rows) {
  printHeader(title, ['Figure', ...rows.map(({ name }) => name)]);
  for (const key of new Set(rows.flatMap(({ medians = {} }) => Object.keys(medians))))
    printRow([
      key,
      ...rows.map(({ error, medians }) => (error ? 'failed' : key in medians ? figure(medians[key]) : '')),
    ]);
  if (rows.some(({ samples }) => samples?.length > 1 && 'cpuMs' in samples[0]))
    printRow(['Each cpuMs', ...rows.map(({ samples = [] }) => samples.map(({ cpuMs }) => figure(cpuMs)).join('; '))]);
}

/** `repeatAll` gives slow contestants as many samples as the others. `profile` is a folder for CPU profiles. */
export async function startSession({ repeats, repeatAll, smoke, profile }) {
  if (!Number.isInteger(repeats) || repeats < 1) throw new Error('--repeats takes a whole number from 1 up.');
  const mock = await startMock();
  console.log(
    `Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}.`,
  );
  console.log(smoke ? 'A smoke run: the sizes are tiny, and the figures mean nothing.' : 'Each figure is a median.');

  const profiling = (name) =>
    profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`, `--cpu-prof-name=${name}.cpuprofile`] : [];

  return {
    /** Prints and gives the figures of each contestant. One that fails has none, and sets the exit status. */
    async measure(workload, names) {
      const { sample, sampledOnce = [], repeats: own = repeats } = workloads[workload];
      const start = performance.now();
      const rows = await measure(
        (name) => sample(name, { workload, mock, smoke, execArgv: profiling(`${workload}-${basename(name, '.mjs')}`) }),
        names,
        (name) => (smoke || (!repeatAll && sampledOnce.includes(name)) ? 1 : own),
      );
      printFigures(`${workload} (${Math.round((performance.now() - start) / 1000)} s)`, rows);
      for (const { name, error } of rows.filter((row) => row.error)) {
        console.error(`${name} failed on ${workload}: ${error}`);
        process.exitCode = 1;
      }
      return Object.fromEntries(rows.map(({ name, medians }) => [name, medians]));
    },
    async stop() {
      mock.stop();
      await stopOwnServer();
    },
  };
}

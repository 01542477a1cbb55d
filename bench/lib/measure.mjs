import workloads from '../workloads.mjs';
import { contestant, inChild, inScratchDir } from './harness.mjs';

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The server's view: every request was made, with every tool and the whole history. */
function wireError(w, stats) {
  const runs = w.runs + w.warmup;
  let history = 0,
    outputs = 0;
  for (const step of w.steps) outputs += runs * (history += step.length);
  const expected = {
    requests: runs * (w.steps.length + 1),
    tools: w.tools,
    outputsSeen: outputs,
    outputBytesSeen: outputs * w.outputBytes,
  };
  for (const [key, value] of Object.entries(expected))
    if (stats[key] !== value) return `${key}: expected ${value}, saw ${stats[key]}`;
}

async function sample(mock, workload, { name, url }, { timeoutMs, profile }) {
  const w = workloads[workload];
  const { baseURL, stats } = await mock.script(w);
  const execArgv = [
    ...(w.watchHeap ? ['--expose-gc'] : []),
    ...(profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`, `--cpu-prof-name=${workload}-${name}.cpuprofile`] : []),
  ];
  const result = await inScratchDir((dir) =>
    inChild('lib/worker.mjs', { adapter: url, workload, baseURL, dir }, { timeoutMs, execArgv }),
  );
  const seen = await stats();
  const error = result.error ? `${result.error} (${seen.requests} requests made)` : wireError(w, seen);
  return error ? { error: error.replace(/\s+/g, ' ') } : result;
}

/** Runs the contestants in rotating order. Gives `{name, samples, medians}` or `{name, error}` for each. */
export async function measure(mock, workload, names, { repeats, timeoutMs = 600_000, profile }) {
  if (!workloads[workload])
    throw new Error(`There is no workload "${workload}". Use: ${Object.keys(workloads).join(', ')}.`);
  const rows = names.map((name) => ({ ...contestant(name), samples: [] }));
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (let i = 0; i < rows.length; i++) {
      const row = rows[(i + repeat) % rows.length];
      if (row.error) continue;
      const result = await sample(mock, workload, row, { timeoutMs, profile });
      if (result.error) row.error = result.error;
      else row.samples.push(result);
    }
  }
  return rows.map(({ name, error, samples }) => {
    if (error) return { name, error };
    const medians = Object.keys(samples[0]).map((key) => [key, median(samples.map((it) => it[key]))]);
    return { name, samples, medians: Object.fromEntries(medians) };
  });
}

// The cost of the loop itself, beside runtimes that are not durable and a bare loop.
import assert from 'node:assert/strict';
import { adapterUrl, inChild, inScratchDir } from './lib/harness.mjs';
import { sizer } from './lib/measure.mjs';
import { observe } from './lib/observe.mjs';
import scenarios from './scenarios.mjs';
import workloads from './workloads.mjs';

const CONTESTANTS = ['turnloop', 'turnloop-sqlite', 'openai-agents', 'ai', 'floor-tuned'];
/** A peer takes from many seconds to minutes over a sample of these. */
const SLOW = ['long300', 'long1000', 'stream', 'catalog', 'concurrent', 'latency', 'approval1000'];

/** The server's view: every request was made, with every tool and the whole history. */
function checkWire(w, stats) {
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
    assert.equal(stats[key], value, `${key}: expected ${value}, saw ${stats[key]}`);
}

/** `contestant` is a name in adapters/, or the path of any adapter file. */
export async function sample(contestant, { workload, mock, smoke, execArgv }) {
  const w = workloads(sizer(smoke))[workload];
  const { baseURL, stats } = await mock.script(w);
  const job = { adapter: adapterUrl(contestant), workload, baseURL, smoke };
  const options = { execArgv: w.watchHeap ? [...execArgv, '--expose-gc'] : execArgv };
  const figures = await inScratchDir((dir) => inChild('lib/worker.mjs', { ...job, dir }, options));
  checkWire(w, await stats());
  return figures;
}

async function resumeElsewhere(contestant, { mock, smoke, execArgv }) {
  const w = workloads(sizer(smoke)).approval1000;
  const { baseURL, stats } = await mock.script(w);
  const figures = await inScratchDir(async (dir) => {
    const job = { adapter: adapterUrl(contestant), baseURL, smoke, dir };
    await inChild('lib/pause-or-resume.mjs', { ...job, half: 'pause' });
    return inChild('lib/pause-or-resume.mjs', { ...job, half: 'resume' }, { execArgv });
  });
  checkWire(w, await stats());
  return figures;
}

async function slowConsumer(contestant, { mock, smoke }) {
  const options = { stream: true, patienceMs: sizer(smoke)(10_000, 4000) };
  const [{ outcome, error, heapGrowthMB }] = await observe(mock, scenarios['slow-consumer'], contestant, options);
  assert.equal(outcome, 'sampled', error ?? outcome);
  return { heapGrowthMB };
}

const UPLOAD_MODES = { 'full-history': {}, chain: { chain: true }, websocket: { transport: 'websocket' } };

async function upload(mode, { smoke }) {
  const { uploadedBytes } = await import('./lib/upload.mjs');
  return { uploadedKB: (await uploadedBytes(sizer(smoke)(100, 5), UPLOAD_MODES[mode])) / 1024 };
}

export default {
  ...Object.fromEntries(
    Object.keys(workloads(sizer(true))).map((name) => [
      name,
      { contestants: CONTESTANTS, sample, sampledOnce: SLOW.includes(name) ? ['openai-agents', 'ai'] : [] },
    ]),
  ),
  heap: { contestants: ['turnloop'], sample, repeats: 1 },
  'resume-elsewhere': { contestants: ['turnloop', 'ai'], sample: resumeElsewhere, sampledOnce: ['ai'] },
  'slow-consumer': { contestants: CONTESTANTS, sample: slowConsumer, repeats: 1 },
  upload: { contestants: Object.keys(UPLOAD_MODES), sample: upload, repeats: 1 },
};

// One measurement: one contestant, one workload, one process.
import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import workloads from '../workloads.mjs';
import { cpuMs, finish, job, size } from './child.mjs';
import { heapMB, makeTools, WORD } from './fixtures.mjs';

const LANES = 20;
const { adapter, workload, baseURL, dir } = job;
const w = workloads(size)[workload];
const { create } = await import(adapter);

let executions = 0;
const tools = makeTools(z, w.tools, async ({ query, limit }) => {
  assert.equal(query, 'weather');
  if (w.sleepForLimit) await sleep(limit);
  return String(++executions).padEnd(w.outputBytes, ' lorem ipsum');
});
for (const tool of tools) Object.assign(tool, { needsApproval: tool.name === w.approve, readOnly: w.readOnly });
const build = () => create({ baseURL, dir, tools, maxTurns: w.steps.length + 5 });
const beforeSetup = cpuMs();
const agent = await build();
const extra = w.tools > 100 ? { setupCpuMs: cpuMs() - beforeSetup } : {};
const expected = WORD.repeat(w.deltas);

async function runOnce(signal) {
  let deltas = 0;
  const count = () => {
    deltas++;
  };
  const text = await (w.stream ? agent.stream('go', count, signal) : agent.run('go', signal));
  assert.ok(text === expected, 'wrong final text');
  if (w.stream) assert.equal(deltas, w.deltas, 'wrong delta count');
}

async function measure(work) {
  const [cpu, wall] = w.cold ? [0, 0] : [cpuMs(), performance.now()];
  await work();
  assert.equal(executions, (w.runs + w.warmup) * w.steps.flat().length, 'wrong number of tool executions');
  finish({
    cpuMs: cpuMs() - cpu,
    wallMs: performance.now() - wall,
    rssMB: process.resourceUsage().maxRSS / 1024,
    ...extra,
  });
}

if (w.watchHeap) {
  // One signal for all runs, as a server has for its shutdown, so that a listener left on it would show.
  const { signal } = new AbortController();
  setMaxListeners(LANES, signal);
  const runMany = (count) =>
    Promise.all(
      Array.from({ length: LANES }, async () => {
        for (let i = 0; i < count / LANES; i++) await runOnce(signal);
      }),
    );
  await runMany(w.warmup);
  extra.heapBeforeMB = heapMB();
  await measure(async () => {
    await runMany(w.runs);
    extra.heapGrowthMB = heapMB() - extra.heapBeforeMB;
  });
} else if (!w.approve) {
  for (let i = 0; i < w.warmup; i++) await runOnce();
  await measure(async () => {
    if (w.parallel) await Promise.all(Array.from({ length: w.runs }, () => runOnce()));
    else for (let i = 0; i < w.runs; i++) await runOnce();
  });
} else if (agent.pause) {
  const serialize = await agent.pause('go');
  assert.equal(executions, w.steps.length - 1, 'did not pause before the guarded tool');
  const other = await build();
  await measure(async () => {
    const start = performance.now();
    const state = await serialize();
    Object.assign(extra, { serializeMs: performance.now() - start, stateKB: Buffer.byteLength(state) / 1024 });
    const saved = performance.now();
    assert.ok((await other.resume(state)) === expected, 'wrong final text');
    extra.resumeMs = performance.now() - saved;
  });
} else finish({ error: 'not supported' });

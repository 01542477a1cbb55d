// One half of a run that is resumed in another process than the one in which it paused.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import workloads from '../workloads.mjs';
import { finish, job, size, timed } from './child.mjs';
import { makeTools, WORD } from './fixtures.mjs';

const { adapter, baseURL, dir, half } = job;
const w = workloads(size).approval1000;
const tools = makeTools(z, w.tools, async () => ''.padEnd(w.outputBytes, ' lorem ipsum'));
for (const tool of tools) tool.needsApproval = tool.name === w.approve;
const { create } = await import(adapter);
const agent = await create({ baseURL, dir, tools, maxTurns: w.steps.length + 5 });
const file = join(dir, 'state.txt');

if (half === 'pause') {
  const serialize = await agent.pause('go');
  writeFileSync(file, await serialize());
  finish({});
} else {
  const state = readFileSync(file, 'utf8');
  finish({ resumeMs: await timed(async () => assert.equal(await agent.resume(state), WORD.repeat(w.deltas))) });
}

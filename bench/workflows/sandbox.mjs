// The start of code mode's sandbox: a run whose code does next to nothing, less a run whose plain tool does the same.
import assert from 'node:assert/strict';
import { z } from 'zod';
import { codeTool } from '../../packages/code/dist/index.js';
import { scriptedModel, toolCall } from '../../packages/testing/dist/index.js';
import { Agent, functionTool, Runner } from '../../packages/turnloop/dist/index.js';
import { finish, size, timed } from '../lib/child.mjs';
import { median } from '../lib/measure.mjs';

const plain = functionTool({ name: 'answer', parameters: z.object({}), execute: () => '42' });

/** Gives a function that times one run, in which the model makes `call` and repeats its result. */
function timerOf(tool, call) {
  const model = scriptedModel(({ input }) =>
    input.at(-1).type === 'function_call_output' ? JSON.stringify(input.at(-1).output) : call,
  );
  const agent = Agent.builder('bench').model(model).tool(tool).build();
  return () => timed(async () => assert.match((await Runner.run(agent, 'go')).finalOutput, /\b42\b/));
}

const withCode = timerOf(codeTool({ tools: [plain] }), toolCall('run_code', { code: 'return 6 * 7;' }));
const withoutCode = timerOf(plain, toolCall('answer'));

await withoutCode();
const coldMs = await withCode();
const differences = [];
for (let i = 0; i < size(100, 3); i++) differences.push((await withCode()) - (await withoutCode()));
finish({ coldMs, warmMs: median(differences) });

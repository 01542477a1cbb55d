// The bytes sent to the model for 50 lookups of 1 KB each, and the sum of one field.
import assert from 'node:assert/strict';
import { z } from 'zod';
import { mockServer, toolCall } from '../../packages/testing/dist/index.js';
import { Agent, functionTool, openaiResponses, Runner } from '../../packages/turnloop/dist/index.js';
import { finish, job } from '../lib/child.mjs';
import { API_KEY, INSTRUCTIONS, MODEL, toolOutput } from '../lib/fixtures.mjs';

const LOOKUPS = 50;
const CODE = `let total = 0;
for (let order = 0; order < ${LOOKUPS}; order++) total += (await tools.lookup({ order })).cents;
return total;`;

let total = 0;
const lookup = functionTool({
  name: 'lookup',
  description: 'Look up an order.',
  parameters: z.object({ order: z.number() }),
  sideEffects: 'none',
  execute({ order }) {
    total += 100 + order;
    return { order, cents: 100 + order, notes: toolOutput() };
  },
});

const calls = Array.from({ length: LOOKUPS }, (_, order) => toolCall('lookup', { order }));
const turns = {
  'code-mode': [toolCall('run_code', { code: CODE })],
  'a-call-a-turn': calls,
  'parallel-calls': [calls],
};
const isCode = job.contestant === 'code-mode';
const tool = isCode ? (await import('../../packages/code/dist/index.js')).codeTool({ tools: [lookup] }) : lookup;

const server = await mockServer([...turns[job.contestant], 'Done.']);
const agent = Agent.builder('bench')
  .model(openaiResponses(MODEL, { baseURL: server.url, apiKey: API_KEY }))
  .instructions(INSTRUCTIONS)
  .tool(tool)
  .build();
await Runner.run(agent, `Add up orders 0 to ${LOOKUPS - 1}.`, { maxTurns: LOOKUPS + 1 });

assert.equal(total, 100 * LOOKUPS + (LOOKUPS * (LOOKUPS - 1)) / 2);
if (isCode)
  assert.match(JSON.stringify(JSON.parse(server.requests.at(-1).text).input.at(-1).output), new RegExp(`${total}`));
finish({
  requests: server.requests.length,
  sentKB: server.requests.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) / 1024,
});

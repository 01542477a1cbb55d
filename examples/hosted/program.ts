// The model writes a program that the provider runs. The program's calls come here, through the usual pipeline.
import { Agent, functionTool, programmaticToolCalling, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { z } from 'zod';
import { offlineModel } from './offline.ts';

const code = 'text(await tools.stock({ sku: "lamp" }) + await tools.stock({ sku: "shade" }))';
const caller = { type: 'program', caller_id: 'call_1' };
const { model, close } = await offlineModel([
  [{ type: 'program', call_id: 'call_1', code, fingerprint: 'opaque' }, toolCall('stock', { sku: 'lamp' }, { caller })],
  toolCall('stock', { sku: 'shade' }, { caller }),
  [{ type: 'program_output', call_id: 'call_1', status: 'completed', result: '42' }, 'We have 42 parts.'],
]);

const stock = functionTool({
  name: 'stock',
  description: 'How many of an item are in stock.',
  parameters: z.object({ sku: z.enum(['lamp', 'shade']) }),
  allowedCallers: ['programmatic'],
  sideEffects: 'none',
  execute: ({ sku }) => ({ lamp: 30, shade: 12 })[sku],
});

const agent = Agent.builder('stocktaker').model(model).tool(programmaticToolCalling(), stock).build();

const { finalOutput, toolCalls } = await Runner.run(agent, 'How many lamps and shades do we have in all?');
for (const { name, hosted, output } of toolCalls) console.log({ name, hosted, output });
console.log(finalOutput);
await close();

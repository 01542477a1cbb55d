// One process of a support desk: it starts a run, or approves and resumes it, and prints what it saw.
import { Agent, functionTool, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { z } from 'zod';
import { connect } from './connect.ts';

const { kind, execution, url, database, decisions } = JSON.parse(process.argv[2]);
const paid = [];
const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string(), cents: z.number().int() }),
  needsApproval: ({ cents }) => cents > 5000,
  execute: (args) => paid.push(args) && 'Refunded.',
});
const agent = Agent.builder('support')
  .model(connect(kind, url))
  .instructions('Load the billing namespace before using billing tools.')
  .tool(toolNamespace({ name: 'billing', description: 'Invoices and refunds.', deferLoading: true, tools: [refund] }))
  .tool(toolSearchTool({ execution }))
  .build();

const runner = new Runner({ store: sqliteStore(database) });
const stream = decisions
  ? runner.resumeStreamed(agent, 'run', { decisions })
  : runner.runStreamed(agent, 'Refund order 17.', { runId: 'run' });
const events = [];
for await (const event of stream) if (event.type === 'run_item_stream_event') events.push(event.name);
const { status, interruptions, finalOutput, newItems } = await stream.result;
console.log(JSON.stringify({ status, interruptions, finalOutput, newItems, events, paid }));

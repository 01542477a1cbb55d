// Code mode over an MCP server. The model's code reads 50 orders and refunds the lost ones, each with approval.
// The model is asked twice in all, and never sees an order.
import { Agent, Runner } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { mcpServer } from 'turnloop/mcp';
import { scriptedModel, toolCall } from 'turnloop/testing';

const shop = mcpServer({
  name: 'shop',
  command: process.execPath,
  args: [`${import.meta.dirname}/support/orders-server.ts`],
});

const code = `const ids = JSON.parse(await tools.shop.list_orders());
const orders = await Promise.all(ids.map(async (id) => JSON.parse(await tools.shop.get_order({ id }))));
const lost = orders.filter((order) => order.status === 'lost');
const refunds = await Promise.allSettled(lost.map(({ id, cents }) => tools.shop.refund({ id, cents })));
return lost.map(({ id }, index) => id + ': ' + (refunds[index].reason?.message ?? 'refunded')).join('\\n');`;

// With a key, use .model('gpt-5.5') instead, and the model writes the code.
const model = scriptedModel([toolCall('run_code', { code }), 'I refunded two orders. The third needs a manager.']);
const agent = Agent.builder('support')
  .model(model)
  .tool(codeTool({ tools: [shop] }))
  .build();

try {
  const paused = await Runner.run(agent, 'Refund every lost order.');
  const decisions = paused.interruptions.map(({ id, namespace, toolName, arguments: args }) => {
    const isSmall = (args as { cents: number }).cents <= 5000;
    console.log(`${isSmall ? 'Approving' : 'Rejecting'} ${namespace}.${toolName} ${JSON.stringify(args)}`);
    return isSmall
      ? { id, decision: 'approve' as const }
      : { id, decision: 'reject' as const, reason: 'Ask a manager.' };
  });
  const done = await Runner.resume(agent, paused.state, { decisions });
  console.log(`The code returned:\n${String(done.toolCalls[0]?.output)}`);
  console.log(done.finalOutput);
} finally {
  await shop.close();
}

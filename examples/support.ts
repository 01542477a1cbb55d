// A support agent that searches deferred namespaces, streams its answer, and pauses for a refund's approval.
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline/promises';
import {
  Agent,
  type ApprovalAnswer,
  functionTool,
  type Interruption,
  openaiResponses,
  Runner,
  type StreamedRun,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { mockServer, toolCall, toolSearch } from 'turnloop/testing';
import { z } from 'zod';

const lookUp = functionTool({
  name: 'look_up',
  description: 'Look up an order and what was paid for it.',
  parameters: z.object({ order: z.string() }),
  sideEffects: 'none',
  execute: ({ order }) => ({ order, item: 'Desk lamp', cents: 8900, state: 'arrived broken' }),
});

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string(), cents: z.number().int() }),
  needsApproval: ({ cents }) => cents > 5000,
  execute: ({ order, cents }) => `Refunded ${cents} cents for order ${order}.`,
});

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL = 'gpt-5.5' } = process.env;
const mock =
  OPENAI_API_KEY || OPENAI_BASE_URL
    ? undefined
    : await mockServer([
        [toolSearch('orders'), toolCall('orders.look_up', { order: '17' })],
        [
          'The lamp in order 17 arrived broken, so I will refund it.',
          toolSearch('billing'),
          toolCall('billing.refund', { order: '17', cents: 8900 }),
        ],
        ({ input }) =>
          input.at(-1)?.output === 'Refunded 8900 cents for order 17.'
            ? 'Done: $89.00 is on its way back to you.'
            : 'The refund was not approved, so nothing was paid.',
      ]);
if (mock)
  console.log(
    'The model is scripted, on a local mock server. Set OPENAI_API_KEY or OPENAI_BASE_URL to use a real one.\n',
  );

const agent = Agent.builder('support')
  .model(openaiResponses(mock ? 'gpt-5.5' : OPENAI_MODEL, { baseURL: mock?.url ?? (OPENAI_BASE_URL || undefined) }))
  .instructions('You help customers. Search for the tools you need. Look an order up before you refund it.')
  .tool(toolNamespace({ name: 'orders', description: 'Orders and deliveries.', deferLoading: true, tools: [lookUp] }))
  .tool(toolNamespace({ name: 'billing', description: 'Invoices and refunds.', deferLoading: true, tools: [refund] }))
  .tool(toolSearchTool())
  .build();

/** Text from a model or a tool must not control the terminal. */
const plain = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '');
const describe = ({ namespace, toolName, arguments: args }: Interruption): string =>
  plain(`${namespace}.${toolName} ${JSON.stringify(args)}`);

async function show(stream: StreamedRun) {
  for await (const event of stream) {
    if (event.type === 'raw_model_stream_event' && event.data.type === 'output_text_delta')
      process.stdout.write(plain(event.data.delta));
    if (event.type !== 'run_item_stream_event') continue;
    const { name, item } = event;
    if (name === 'message_output_created') console.log();
    if (name === 'tool_search_called') console.log(plain(`  search   ${JSON.stringify(item.arguments)}`));
    if (name === 'tool_called')
      console.log(plain(`  call     ${item.namespace}.${item.name} ${String(item.arguments)}`));
    if (name === 'tool_output') console.log(plain(`  result   ${String(item.output)}`));
  }
  return stream.result;
}

function approveByCallback(interruption: Interruption): ApprovalAnswer {
  console.log(`  approval ${describe(interruption)}: approved by a callback, as there is no terminal to ask`);
  return { decision: 'approve', by: 'demo' };
}

async function askAtTerminal(interruption: Interruption): Promise<ApprovalAnswer> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal
    .question(`  The run is paused. Approve ${describe(interruption)}? [y/N] `)
    .catch(() => 'no');
  terminal.close();
  return { decision: /^y/i.test(answer.trim()) ? 'approve' : 'reject', by: 'terminal' };
}

const database = process.env.TURNLOOP_DEMO_DB ?? 'demo.db';
const runner = new Runner({
  store: sqliteStore(database),
  onApproval: process.stdin.isTTY ? undefined : approveByCallback,
});
try {
  const question = 'My order 17 arrived broken. Please refund it.';
  console.log(`> ${question}`);
  let result = await show(runner.runStreamed(agent, question));
  while (result.status === 'interrupted') {
    const decisions = [];
    for (const interruption of result.interruptions)
      decisions.push({ id: interruption.id, ...(await askAtTerminal(interruption)) });
    result = await show(runner.resumeStreamed(agent, result.runId, { decisions }));
  }
  console.log(`\nThe run is ${result.status}, after ${result.usage.requests} requests. It is saved in ${database}.`);
  // npm runs its scripts in the repository's root.
  const path = relative(join(import.meta.dirname, '..'), database);
  const word = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  console.log(`To see it in the inspector:\n\n  npm run turnloop -- inspect ${result.runId} --db ${word} --open\n`);
} finally {
  await mock?.close();
}

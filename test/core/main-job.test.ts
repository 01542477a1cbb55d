import { functionTool, Runner, RunState, toolNamespace, toolSearchTool } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, scratchDir, serve } from '../support/serve.ts';

test.each([
  ['gpt-5.5', 'auto'],
  ['gpt-5.5', 'client'],
  ['gpt-4.1', 'auto'],
])('search, approval and a streamed resume on %s with %s search', async (model, execution) => {
  const script = [
    toolSearch('billing'),
    toolCall('billing.refund', { order: '17', cents: 9000, note: null }),
    'Refunded in full.',
  ];
  const { agent } = await serve(script, { model });
  const paid = [];
  const build = () => {
    const refund = functionTool({
      name: 'refund',
      description: 'Refund an order.',
      parameters: z.object({ order: z.string(), cents: z.number().int(), note: z.string().optional() }),
      needsApproval: ({ cents }) => cents > 5000,
      execute: (args) => paid.push(args),
    });
    const billing = toolNamespace({
      name: 'billing',
      description: 'Invoices and refunds.',
      deferLoading: true,
      tools: [refund],
    });
    return agent('support').tool(billing, toolSearchTool({ execution })).build();
  };
  const runner = new Runner({ store: sqliteStore(`${scratchDir()}/runs.db`) });

  const paused = await runner.run(build(), 'Refund order 17.');
  expect(paused.interruptions).toMatchObject([
    { kind: 'approval', toolName: 'refund', namespace: 'billing', arguments: { cents: 9000 } },
  ]);
  expect(paid).toEqual([]);

  const decisions = [approve(paused.interruptions[0])];
  const stream = runner.resumeStreamed(build(), paused.runId, { decisions });
  expect(await collect(stream.textStream)).toEqual(['Refunded', ' in', ' full.']);
  const { newItems, usage } = await stream.result;
  expect(newItems.map((item) => item.type)).toEqual([
    'tool_search_call',
    'tool_search_output',
    'function_call',
    'function_call_output',
    'message',
  ]);
  expect(usage).toMatchObject({ requests: 3, totalTokens: 45 });

  const again = await runner.resume(build(), RunState.fromString(String(paused.state)), { decisions });
  expect(again.finalOutput).toBe('Refunded in full.');
  expect(paid).toEqual([{ order: '17', cents: 9000 }]);
});

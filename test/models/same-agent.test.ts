import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { approve, scratchDir } from '../support/serve.ts';
import { serveAs, thought } from './setup.ts';

async function inNewProcess(job) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    `${import.meta.dirname}/support-process.ts`,
    JSON.stringify(job),
  ]);
  return JSON.parse(stdout);
}

test.each([
  ['Responses with hosted search', 'responses', 'auto'],
  ['Responses with client search', 'responses', 'client'],
  ['Chat Completions', 'chat', 'auto'],
  ['the AI SDK', 'anthropic', 'auto'],
])(
  'search, load, approval and a resume in a new process give the same items and events on %s',
  async (_, kind, execution) => {
    const order = { order: '17', cents: 9000 };
    const { server } = await serveAs(kind, [
      toolSearch('billing'),
      [thought('It is owed.'), toolCall('billing.refund', order)],
      'Refunded in full.',
    ]);
    const job = { kind, execution, url: server.url, database: `${scratchDir()}/runs.db` };

    const paused = await inNewProcess(job);
    expect(paused).toMatchObject({
      status: 'interrupted',
      paid: [],
      interruptions: [{ kind: 'approval', namespace: 'billing', toolName: 'refund', arguments: order }],
      events: [
        'tool_search_called',
        'tool_search_output_created',
        'reasoning_item_created',
        'tool_called',
        'tool_approval_requested',
      ],
    });

    const done = await inNewProcess({ ...job, decisions: [approve(paused.interruptions[0])] });
    expect(done).toMatchObject({
      status: 'completed',
      paid: [order],
      finalOutput: 'Refunded in full.',
      events: ['tool_output', 'message_output_created'],
      newItems: [
        { type: 'tool_search_call' },
        { type: 'tool_search_output', tools: [{ type: 'namespace', name: 'billing', tools: [{ name: 'refund' }] }] },
        thought('It is owed.'),
        { type: 'function_call', namespace: 'billing', name: 'refund', arguments: JSON.stringify(order) },
        { type: 'function_call_output', output: 'Refunded.' },
        { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Refunded in full.' }] },
      ],
    });
    // The new process declares the same tools, in the same order, as the old one last did.
    expect(server.requests[2].body.tools).toEqual(server.requests[1].body.tools);
  },
);

import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { reasoning, spyTool } from '../support/tools.ts';

describe('an item that has lost its reasoning', () => {
  test('to the caller costs one refused request', async () => {
    const script = [[reasoning(), toolCall('read')], [reasoning(), 'One.'], toolCall('read'), 'Two.'];
    const { agent, server } = await serve(script, { mayRefuse: true });
    const built = agent().tool(spyTool('read')).build();
    const cut = (await Runner.run(built, 'go')).history.filter((item) => item.type !== 'reasoning');
    const { finalOutput } = await Runner.run(built, [...cut, { role: 'user', content: 'Again.' }]);
    expect([finalOutput, server.refusals.length]).toEqual(['Two.', 1]);
  });

  test('never parts a hosted MCP call from its grant', async () => {
    const call = { server_label: 'wiki', name: 'edit', arguments: '{}' };
    const script = [
      [reasoning(), toolCall('read')],
      { type: 'mcp_approval_request', id: 'mcpr_1', ...call },
      [{ type: 'mcp_call', approval_request_id: 'mcpr_1', output: 'ok', ...call }, 'Edited.'],
      'done',
    ];
    const { agent, sent } = await serve(script, { mayRefuse: true });
    const built = agent().tool(spyTool('read')).mcp({ label: 'wiki', url: 'http://127.0.0.1/mcp' }).build();
    const { history } = await Runner.run(built, 'go', { onApproval: () => ({ decision: 'approve' }) });
    await Runner.run(built, [
      ...history.filter((item) => item.type !== 'reasoning'),
      { role: 'user', content: 'More.' },
    ]);
    expect(
      sent()
        .input.filter((item) => item.approval_request_id)
        .map((item) => item.type),
    ).toEqual(['mcp_approval_response', 'mcp_call']);
  });

  test('to a handoff filter that rewrote it costs none', async () => {
    const { agent, sent } = await serve([[reasoning(), 'Card 4242.', toolCall('transfer_to_next')], 'done']);
    const filter = (history) => JSON.parse(JSON.stringify(history).replace('4242', 'hidden'));
    await Runner.run(agent().handoff(agent('next').build(), { filter }).build(), 'go');
    expect(JSON.stringify(sent().input)).toContain('Card hidden.');
  });
});

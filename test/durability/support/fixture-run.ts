// The run that test/fixtures holds. It uses most kinds of entry, and pauses inside a nested agent.
import { Agent, functionTool, imagePart, messagesOnly, toolNamespace, toolSearchTool } from 'turnloop';
import { scriptedModel, toolCall, toolSearch } from 'turnloop/testing';

export const SCRIPT_BEFORE = [
  'Hello.',
  [{ type: 'reasoning', encrypted_content: 'sealed' }, toolCall('transfer_to_support')],
  [toolSearch('orders'), toolCall('orders.photo')],
  { status: 400, error: { code: 'context_length_exceeded' } },
  'The lamp in order 17 is broken.',
  { status: 400 },
  toolCall('billing', { input: 'Refund order 17.' }),
  [toolCall('refund', { cents: 100 }), toolCall('refund', { cents: 8800 })],
];

export function fixtureAgent(script, paid = []) {
  const model = scriptedModel(script);
  const parameters = { type: 'object', properties: { cents: { type: 'integer' } }, required: ['cents'] };
  const refund = functionTool({
    name: 'refund',
    description: 'Refund an order.',
    parameters,
    needsApproval: true,
    execute: ({ cents }) => paid.push(cents),
  });
  const photo = functionTool({
    name: 'photo',
    sideEffects: 'none',
    execute: () => imagePart({ data: 'A'.repeat(16_400), mediaType: 'image/png' }),
  });
  const support = Agent.builder('support')
    .model(model)
    .instructions('Help.')
    .tool(
      toolNamespace({ name: 'orders', description: 'Orders.', deferLoading: true, tools: [photo] }),
      toolSearchTool(),
    )
    .tool(Agent.builder('billing').model(model).tool(refund).build().asTool())
    .build();
  return Agent.builder('triage')
    .model(model)
    .inputGuardrail({ name: 'polite', check() {} })
    .handoff(support, { filter: messagesOnly })
    .build();
}

/** Plays the run up to its pause. To add a fixture for a new format, call this and save the store and the state. */
export async function playFixtureRun(runner, session) {
  const agent = fixtureAgent(session ? SCRIPT_BEFORE : SCRIPT_BEFORE.slice(1));
  if (session) await runner.run(agent, 'Hi.', { session, runId: 'greeting' });
  const { state } = await runner
    .run(agent, 'Order 17 arrived broken, café.', { session, runId: 'refund', metadata: { user: 'u1' } })
    .catch((error) => error);
  const paused = await runner.resume(agent, state, { budget: { tokens: 9999 } });
  return runner.resume(agent, paused.state, {
    decisions: [{ id: paused.interruptions[0].id, decision: 'approve', arguments: { cents: 99 }, by: 'finance' }],
  });
}

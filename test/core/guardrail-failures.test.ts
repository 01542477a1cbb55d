import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const blocking = (fields) => ({
  name: 'no',
  check: (input) => (/secret/.test(input) ? { block: 'No.' } : undefined),
  ...fields,
});

test('what one input guardrail removes is not saved when the next one blocks', async () => {
  const { agent } = await serve([]);
  const hide = { name: 'hide', check: (input) => ({ replace: input.replace('card-4242', 'card') }) };
  const built = agent().inputGuardrail(hide).inputGuardrail(blocking()).build();
  expect(String((await failureOf(Runner.run(built, 'A secret card-4242.'))).state)).not.toContain('card-4242');
});

test("the failure of a run that a guardrail starts is not taken for this run's own", async () => {
  const { agent } = await serve([toolCall('read')]);
  const judge = agent('judge').tool(spyTool('read')).build();
  const check = () => Runner.run(judge, 'Is it safe?', { maxTurns: 1 });
  const error = await failureOf(Runner.run(agent().inputGuardrail({ name: 'judge', check }).build(), 'go'));
  expect([error.code, error.cause.code]).toEqual(['callback_failed', 'max_turns']);
  expect(error.cause.state.runId).not.toBe(error.state.runId);
});

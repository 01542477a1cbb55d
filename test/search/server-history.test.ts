import { Runner, toolSearchTool } from 'turnloop';
import { toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const deferred = (tool) => [spyTool(tool, { deferLoading: true }), toolSearchTool()];

test('a tool that an earlier run loaded on the server can be called', async () => {
  const { agent } = await serve([[toolSearch('pay'), 'Ready.'], toolCall('pay', {}, { namespace: 'pay' }), 'Paid.']);
  const [pay, search] = deferred('pay');
  const built = agent().tool(pay, search).build();
  await Runner.run(built, 'Pay.', { previousResponseId: (await Runner.run(built, 'go')).lastResponseId });
  expect(pay.runs).toHaveLength(1);
});

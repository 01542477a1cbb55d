import { Agent, functionTool, Runner } from 'turnloop';
import { replay, scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';

const cap = { name: 'cap', middleware: [{ tool: (_call, next) => next.with({ cents: 500 }) }] };

function payer(needsApproval = false) {
  const parameters = z.object({ cents: z.number() });
  return Agent.builder('payer')
    .model(scriptedModel(({ input }) => input.at(-1).output ?? toolCall('pay', { cents: 900 })))
    .tool(functionTool({ name: 'pay', parameters, needsApproval, execute: ({ cents }) => `Paid ${cents}.` }))
    .use(cap)
    .build();
}

test('a call whose arguments middleware changed replays, and is compared up to the change', async () => {
  const { state } = await Runner.run(payer(), 'Pay.');
  expect((await replay(payer(), state)).finalOutput).toBe('Paid 500.');
  await expect(replay(payer(true), state)).rejects.toMatchObject({ code: 'replay_diverged' });
});

test.each([
  { decision: 'approve' },
  { decision: 'approve', arguments: { cents: 4 } },
  { decision: 'reject' },
  { decision: 'respond', output: 'Paid by hand.' },
])('so does one that then needed approval: %j', async (answer) => {
  const agent = payer(({ cents }) => cents === 500);
  const { state, interruptions } = await Runner.run(agent, 'Pay.');
  expect((await replay(agent, state)).finalOutput).toBeUndefined();
  const done = await Runner.resume(agent, state, { decisions: [{ id: interruptions[0].id, ...answer }] });
  expect((await replay(agent, done.state)).finalOutput).toBe(done.finalOutput);
});

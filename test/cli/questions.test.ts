import { Agent, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { spyTool } from '../support/tools.ts';
import { cancelledPayment, cutOffStep, inspect, newStore, refundAgent } from './support.ts';

test.each([undefined, 's'])(
  'cancelling a payment with the session %s names what is left to decide',
  async (session) => {
    const { cli, runner, keys, cancelled } = await cancelledPayment(newStore(), session);
    const [{ id }] = await runner.runs.pending();
    for (const { stdout } of [cancelled, await cli('show', 'cut'), await cli('pending')]) {
      expect(stdout).toContain(`idempotency key: ${keys.join()}`);
      expect(stdout).toContain(`turnloop respond cut ${id}`);
    }
    expect((await cli('respond', 'cut', id, '--output', 'Paid.')).code).toBe(0);
    expect(await runner.runs.pending()).toEqual([]);
  },
);

test("a repeat shows the earlier call's key, and not its own", async () => {
  const { cli, runner, agent, keys } = await cancelledPayment(newStore(), 's');
  const { interruptions } = await runner.run(agent, 'Try again.', { runId: 'again', session: 's' });
  const { stdout } = await cli('show', 'again');
  expect(stdout).toContain(`idempotency key of the earlier call: ${keys.join()}\n`);
  expect(stdout).not.toContain(`again:${interruptions[0].callId}`);
  expect(interruptions).toMatchObject([{ idempotencyKey: keys[0], repeats: { runId: 'cut' } }]);
});

test('--always says which waiting calls it covers, and so does pending', async () => {
  const { cli, runner } = newStore();
  const agent = Agent.builder('a')
    .model(scriptedModel([['pay', 'pay', 'mail'].map((name) => toolCall(name))]))
    .tool(spyTool('pay', { needsApproval: true }), spyTool('mail', { needsApproval: true }))
    .build();
  const { interruptions } = await runner.run(agent, 'Go.', { runId: 'a' });
  const approved = await cli('approve', 'a', interruptions[0].id, '--always');
  for (const { stdout } of [approved, await cli('pending')])
    expect(stdout.match(/Approval: \w+|Covered: [^.]+/g)).toEqual([
      'Approval: pay',
      'Covered: another call was approved by tester, for the rest of the run',
      'Approval: mail',
    ]);
});

test('pending has the message that a paused run has not read', async () => {
  const { cli, runner } = newStore();
  await runner.run(refundAgent().agent, 'Refund order 17.', { session: 's' });
  await runner.runs.send('s', 'Never mind.', { agent: 'support' });
  expect((await cli('pending')).stdout).toContain('has not read this message yet: "Never mind."');
  await runner.runs.send('s', 'Stop.', { agent: 'support', mode: 'interrupt' });
  expect((await cli('pending')).stdout).toContain('drops the calls that wait for approval: "Stop."');
});

test.each([
  ['{"charge": "ch_1"}', { charge: 'ch_1' }],
  ['false', false],
  ['"4500"', '4500'],
  ['It was paid.', 'It was paid.'],
])("the result %s reaches a workflow's step as %j", async (typed, value) => {
  const { cli, runner, claim, id } = await cutOffStep();
  await cli('respond', 'flow', id, '--output', typed);
  expect((await runner.resume(claim, 'flow')).finalOutput).toEqual(value);
});

test.each(['{charge: 1}', '9007199254740993'])('the faulty result %s is refused for a step', async (typed) => {
  const { cli, runner, id } = await cutOffStep();
  expect((await cli('respond', 'flow', id, '--output', typed)).stderr).toContain('Code reads this result');
  expect(await runner.runs.pending()).toHaveLength(1);
});

test('a message to a workflow, which would start it again, is refused', async () => {
  const { cli, db, runner } = await cutOffStep();
  expect((await cli('send', 's', 'Hurry.')).stderr).toContain('is a workflow');
  const address = new URL((await inspect(['--db', db])).url);
  address.pathname = '/api/message';
  address.searchParams.set('run', 'flow');
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(address, { method: 'POST', headers, body: '{"text":"Hurry."}' });
  expect((await response.json()).error).toContain('A workflow reads no messages');
  expect(await runner.runs.inbox('s')).toEqual([]);
});

test.each([
  ['the workflow itself', (runner, claim) => runner.runs.send('s', 'Order 1.', { agent: claim })],
  [
    'its name, after an earlier run',
    async (runner, claim) => {
      await runner.run(claim, 'Order 1.', { session: 's' });
      await runner.runs.send('s', 'Order 2.', { agent: 'claim', mode: 'queue' });
    },
  ],
])('so is one to a workflow that has yet to begin, which was sent to %s', async (_, send) => {
  const { cli, runner } = newStore();
  await send(runner, workflow({ name: 'claim', run: (flow) => flow.step('pay', () => 'paid') }));
  expect((await cli('send', 's', 'Hurry.')).stderr).toContain('is a workflow');
  expect(await runner.runs.inbox('s')).toHaveLength(1);
});

test('the wait of a cancelled workflow does not look like an effect that was cut off', async () => {
  const { cli, runner } = newStore();
  await runner.run(workflow({ name: 'claim', run: (flow) => flow.waitFor('reply') }), {}, { runId: 'a' });
  await runner.runs.cancel('a');
  expect((await cli('show', 'a')).stdout).toMatch(/"reply" +given up/);
});

import { Agent, functionTool, memoryStore, Runner } from 'turnloop';
import { fork, replay, scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { approve, serve } from '../support/serve.ts';

async function paidTwice() {
  const keys = [];
  const pay = functionTool({ name: 'pay', needsApproval: true, execute: (_, ctx) => keys.push(ctx.idempotencyKey) });
  const builder = Agent.builder('payer').instructions('Old.').tool(pay);
  const store = memoryStore();
  const runner = new Runner({ store });
  const thought = { type: 'reasoning', encrypted_content: 'sealed' };
  const original = await runner.run(builder.build(), 'Pay twice.', {
    model: scriptedModel([[thought, toolCall('pay')], toolCall('pay'), 'Paid.']),
    onApproval: () => ({ decision: 'approve', always: true }),
    metadata: { user: 'a' },
  });
  return { keys, builder, store, runner, original };
}

test('a fork takes a turn again with another prompt and model, and repeats no earlier call', async () => {
  const { keys, builder, original } = await paidTwice();
  const { model, sent } = await serve(['Once is enough.']);
  const forked = await fork(String(original.state), { turn: 2 });
  const result = await Runner.resume(builder.instructions('New.').build(), forked, { model });

  expect(result.finalOutput).toBe('Once is enough.');
  expect(sent().instructions).toBe('New.');
  expect(sent().input.map((item) => item.role ?? item.type)).toEqual(['user', 'function_call', 'function_call_output']);
  expect(keys).toHaveLength(2);
});

test('a fork has its own id, and no approval, standing decision, key or label of the original', async () => {
  const { keys, builder, store, runner, original } = await paidTwice();
  const forked = await fork(original.runId, { turn: 2, store });
  expect(forked.runId).not.toBe(original.runId);
  expect((await runner.runs.get(forked.runId)).metadata).toEqual({ forkedFrom: original.runId });

  const model = scriptedModel([toolCall('pay'), 'Paid again.']);
  const paused = await runner.resume(builder.build(), forked.runId, { model });
  expect(paused.interruptions).toMatchObject([{ kind: 'approval', toolName: 'pay' }]);
  await runner.resume(builder.build(), forked.runId, { model, decisions: [approve(paused.interruptions[0])] });
  expect(new Set(keys).size).toBe(3);
  expect(String(await runner.runs.state(original.runId))).toBe(String(original.state));
});

test('a fork is a saved run like any other, so it replays', async () => {
  const { builder, original } = await paidTwice();
  const forked = await fork(original.state, { turn: 3 });
  const { state } = await Runner.resume(builder.build(), forked, { model: scriptedModel(['Other words.']) });
  expect((await replay(builder.build(), state)).finalOutput).toBe('Other words.');
});

test('a grant for a hosted MCP call is asked for again', async () => {
  const agent = Agent.builder('a').mcp({ label: 'bank', url: 'http://127.0.0.1:1/mcp' }).build();
  const request = { type: 'mcp_approval_request', server_label: 'bank', name: 'wire', arguments: '{}' };
  const onApproval = () => ({ decision: 'approve' });
  const { state } = await Runner.run(agent, 'Wire.', { model: scriptedModel([request, 'Wired.']), onApproval });
  const model = scriptedModel([]);
  const result = await Runner.resume(agent, await fork(state, { turn: 2 }), { model });
  expect(result.interruptions).toMatchObject([{ kind: 'approval', toolName: 'wire' }]);
  expect(model.requests).toEqual([]);
});

test('a fork after a handoff goes on with the agent that had taken over', async () => {
  const agent = Agent.builder('a').handoff(Agent.builder('b').build()).build();
  const { state } = await Runner.run(agent, 'Go.', { model: scriptedModel([toolCall('transfer_to_b'), 'B.']) });
  const lastAt = async (turn) =>
    (await Runner.resume(agent, await fork(state, { turn }), { model: scriptedModel(['Hi.']) })).lastAgent.name;
  expect([await lastAt(1), await lastAt(2)]).toEqual(['a', 'b']);
});

test('a fork sees its session so far, and leaves that session alone', async () => {
  const store = memoryStore();
  const model = scriptedModel(['One.', 'Two.', 'Deux.', 'Three.']);
  const runner = new Runner({ store, model });
  const agent = Agent.builder('a').build();
  await runner.run(agent, '1', { session: 's' });
  const second = await runner.run(agent, '2', { session: 's' });
  await runner.resume(agent, await fork(second.state, { turn: 1, store }));
  await runner.run(agent, '3', { session: 's' });

  const texts = ({ input }) => input.map(({ content }) => content[0].text ?? content);
  expect(texts(model.requests[2])).toEqual(['1', 'One.', '2']);
  expect(texts(model.requests[3])).toEqual(['1', 'One.', '2', 'Two.', '3']);
  await expect(fork(second.state, { turn: 1 })).rejects.toThrow(/Pass the "store"/);
});

test('a turn that the run never had, and a history on the server, are refused', async () => {
  const { original } = await paidTwice();
  await expect(fork(original.state, { turn: 4 })).rejects.toThrow('Choose a turn from 1 to 3');
  const options = { model: scriptedModel(['Hi.']), conversationId: 'conv_1' };
  const { state } = await Runner.run(Agent.builder('a').build(), 'Hi', options);
  await expect(fork(state, { turn: 1 })).rejects.toMatchObject({ code: 'unsupported_feature' });
});

// The core's rows of docs/limits.md, on both sides of the limit where that is quick.
import { Agent, imagePart, Runner, RunState } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const agentOf = (script, ...tools) =>
  Agent.builder('a')
    .model(scriptedModel(script))
    .tool(...tools)
    .build();
const nested = (levels) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));
const outputOf = async (tool, args) =>
  (await Runner.run(agentOf([toolCall('t', args), 'done'], tool), 'go')).toolCalls[0].output;

test('arguments', async () => {
  const ofLength = (length) => `{"a":"${'x'.repeat(length - 8)}"}`;
  expect(await outputOf(spyTool('t'), ofLength(10_000_000))).toBe('t done');
  expect(await outputOf(spyTool('t'), ofLength(10_000_001))).toMatch(/exceed 10000000 characters/);
  expect(await outputOf(spyTool('t'), { a: nested(99) })).toBe('t done');
  expect(await outputOf(spyTool('t'), { a: nested(100) })).toMatch(/nested more than 100 levels/);
});

test('calls in a response', async () => {
  const tool = spyTool('t');
  const run = (length) => Runner.run(agentOf([Array.from({ length }, () => toolCall('t')), 'done'], tool), 'go');
  expect([(await failureOf(run(1001))).code, tool.runs.length]).toEqual(['limit_exceeded', 0]);
  await run(1000);
  expect(tool.runs).toHaveLength(1000);
});

test('tool output', async () => {
  const returning = (value) => outputOf(spyTool('t', { execute: () => value }));
  expect((await returning('x'.repeat(10_000_005))).slice(9_999_999)).toBe('x\n[truncated: 5 more characters]');
  const image = imagePart({ data: 'A'.repeat(70_000_000), mediaType: 'image/png' });
  expect(await returning(image)).toMatch(/exceeds 70000000 characters/);
});

test('schemas', () => {
  const parameters = { type: 'object', examples: Array.from({ length: 100_000 }, () => ({})) };
  expect(() => agentOf([], spyTool('t', { parameters }))).toThrow(/100000 nodes/);
});

test('input, ids and saved state', async () => {
  const agent = agentOf(() => 'done');
  const deep = [{ role: 'user', content: 'go', extra: nested(100) }];
  expect((await failureOf(Runner.run(agent, deep))).code).toBe('invalid_input');
  expect((await failureOf(Runner.run(agent, 'go', { runId: 'x'.repeat(201) }))).code).toBe('invalid_config');
  const saved = JSON.parse(String((await Runner.run(agent, 'go', { runId: 'x'.repeat(200) })).state));
  expect(() => RunState.fromString(JSON.stringify({ ...saved, extra: nested(200) }))).toThrow(/200 levels/);
  expect(() => RunState.fromString(' '.repeat(500_000_001))).toThrow(/500000000 characters/);
});

test('nested agents', async () => {
  const chain = (depth) =>
    depth === 0 ? agentOf(['done']) : agentOf([toolCall('a', { input: 'go' }), 'done'], chain(depth - 1).asTool());
  expect((await Runner.run(chain(16), 'go')).finalOutput).toBe('done');
  expect((await failureOf(Runner.run(chain(17), 'go'))).code).toBe('limit_exceeded');
});

test.each([{ id: 7 }, { content: [null] }, { content: 7 }])(
  'input that could not be reopened is refused: %j',
  async (fields) => {
    const input = [{ role: 'user', content: 'go', ...fields }];
    expect((await failureOf(Runner.run(agentOf([]), input))).code).toBe('invalid_input');
  },
);

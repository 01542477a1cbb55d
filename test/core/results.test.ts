import { Agent, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { spyTool } from '../support/tools.ts';

function run(calls) {
  const script = [...Array.from({ length: calls }, () => toolCall('look')), 'done'];
  const agent = Agent.builder('a')
    .model(scriptedModel(script))
    .tool(spyTool('look', { execute: () => 'seen' }))
    .build();
  return Runner.run(agent, 'go', { maxTurns: calls + 1 });
}

describe.each([2, 150])('the result of a run of %i calls', (calls) => {
  test('has its lists when it is spread, or frozen before they are read', async () => {
    for (const result of [{ ...(await run(calls)) }, Object.freeze(await run(calls))]) {
      expect(result).toMatchObject({ citations: [], sources: [], images: [], codeExecutions: [] });
      expect([result.history.length, result.newItems.length]).toEqual([calls * 2 + 2, calls * 2 + 1]);
      expect(result.toolCalls.map(({ output }) => output)).toEqual(Array(calls).fill('seen'));
      expect(result.toolCalls[0].item).toBe(result.history[1]);
    }
  });

  test('can be changed, and its state stays as it was', async () => {
    const result = await run(calls);
    const saved = String(result.state);
    result.history[1].name = 'other';
    result.toolCalls = [];
    expect([result.history[1].name, result.toolCalls, String(result.state)]).toEqual(['other', [], saved]);
  });
});

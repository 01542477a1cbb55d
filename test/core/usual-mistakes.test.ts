import { Agent, Runner } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { spyTool } from '../support/tools.ts';

describe('a usual mistake gets its remedy', () => {
  const builder = Agent.builder('a').model(scriptedModel(() => 'done'));
  const agent = builder.build();
  const runWith = (input, options) => () => Runner.run(agent, input, options);
  test.each([
    [runWith([]), /nothing to send/],
    [runWith([{ role: 'tool', content: 'x' }]), /function_call_output/],
    [runWith([{ role: 'user', content: [{ type: 'text', text: 'x' }] }]), /input_text/],
    [runWith('go', { stream: true }), /runStreamed/],
    [runWith('go', { maxSteps: 3 }), /Use "maxTurns"/],
    [runWith('go', { max_turns: 3 }), /Use "maxTurns"/],
    [runWith('go', { store: {} }), /new Runner/],
    [async () => Runner.run(agent, (await Runner.run(agent, 'go')).state), /use resume/],
    [() => spyTool('a', { inputSchema: z.object({}) }), /Use "parameters"/],
    [() => builder.model({ doGenerate() {} }).build(), /fromAiSdk/],
    [() => builder.tool(agent).build(), /asTool/],
    [() => builder.tool([spyTool('a')]).build(), /Spread/],
    [() => builder.shell({ run() {} }), /\{ shell \}/],
    [() => builder.applyPatch({ apply() {} }), /\{ editor \}/],
    [() => scriptedModel('done'), /array of turns/],
  ])('%#: %s', async (mistake, remedy) => {
    await expect(async () => mistake()).rejects.toThrow(remedy);
  });
});

// JSON Schema has no flags, so a pattern that needs one is validated here and left off the wire.
import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z as z4 } from 'zod';
import { z as z3 } from 'zod3';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

describe.each([
  ['zod 4', z4],
  ['zod 3', z3],
])('with %s', (_, z) => {
  test.each([
    [/^[a-z]+$/i, 'ABC', '1'],
    [/^é+$/i, 'Éé', 'e'],
    [/^a.b$/s, 'a\nb', 'ab'],
    [/^b$/m, 'a\nb', 'a'],
    [/^[a-z]+$/g, 'abc', '1'],
  ])('%s allows on the wire what it allows here', async (pattern, good, bad) => {
    const calls = [good, good, bad].map((code) => toolCall('check', { code }));
    const { agent, sent } = await serve([calls, 'done']);
    const check = spyTool('check', { parameters: z.object({ code: z.string().regex(pattern) }) });
    await Runner.run(agent().tool(check).build(), 'go');
    expect(good).toMatch(new RegExp(sent().tools[0].parameters.properties.code.pattern ?? '', 'u'));
    expect(check.runs).toEqual([{ code: good }, { code: good }]);
  });

  test('a pattern without flags stays on the wire', async () => {
    const { agent, sent } = await serve(['done']);
    const parameters = z.object({ loose: z.string().regex(/^a+$/i), exact: z.string().regex(/^a+$/) });
    await Runner.run(agent().tool(spyTool('check', { parameters })).build(), 'go');
    expect(sent().tools[0].parameters.properties.exact.pattern).toBe('^a+$');
  });
});

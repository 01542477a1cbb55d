import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

describe('nested agents', () => {
  test('of one name do not share an "always"', async () => {
    const ask = (name) => toolCall(name, { input: 'go' });
    const { agent } = await serve([ask('staging'), toolCall('wipe'), 'Wiped.', ask('production'), toolCall('wipe')]);
    const helper = (name) =>
      agent('helper')
        .tool(spyTool('wipe', { needsApproval: true }))
        .build()
        .asTool({ name });
    const built = agent().tool(helper('staging'), helper('production')).build();
    const paused = await Runner.run(built, 'go');
    const decisions = [approve(paused.interruptions[0], { always: true })];
    expect((await Runner.resume(built, paused.state, { decisions })).interruptions).toHaveLength(1);
  });

  test('with formatError fail only their call, and their sources are kept', async () => {
    const sources = [{ type: 'url', url: 'https://example.com/a' }];
    const search = { type: 'web_search_call', action: { type: 'search', query: 'q', sources } };
    const { agent, outputs } = await serve([toolCall('helper', { input: 'go' }), [search, toolCall('read')], 'done']);
    const helper = agent('helper').webSearch().tool(spyTool('read')).build();
    const built = agent()
      .tool(helper.asTool({ maxTurns: 1, formatError: (error) => error.message }))
      .build();
    expect((await Runner.run(built, 'go')).sources).toEqual(sources);
    expect(outputs()).toEqual([expect.stringMatching(/maxTurns of its asTool/)]);
  });
});

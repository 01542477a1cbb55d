import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

test.each([
  [{ reason: 'It is over the limit.' }, 'It is over the limit.'],
  [{ reason: '' }, undefined],
  [true, undefined],
])('needsApproval that gives %j asks, with the reason %j', async (answer, reason) => {
  const { agent } = await serve([toolCall('pay')]);
  const paused = await Runner.run(
    agent()
      .tool(spyTool('pay', { needsApproval: async () => answer }))
      .build(),
    'go',
  );
  expect(reload(paused).interruptions.map((it) => [it.kind, it.reason])).toEqual([['approval', reason]]);
});

test.each([
  ['ask', false, ['It pushes.']],
  ['ask', () => false, ['It pushes.']],
  [undefined, undefined, ['It pushes.']],
  [undefined, () => ({ reason: 'It is late.' }), ['It is late.']],
  ['allow', undefined, []],
  [undefined, false, []],
])('a shell that reviews %j, with needsApproval %s, gives the reasons %j', async (verdict, needsApproval, reasons) => {
  const { agent } = await serve([toolCall('shell', { commands: ['git push'] }), 'done']);
  const shell = { run: () => [], review: () => verdict, explain: () => 'It pushes.' };
  const { interruptions } = await Runner.run(agent().shell({ shell, needsApproval }).build(), 'go');
  expect(interruptions.map((it) => it.reason)).toEqual(reasons);
});

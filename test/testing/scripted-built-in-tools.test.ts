import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';

test.each(['native', 'emulated'])('a script calls the %s shell and editor by name', async (mode) => {
  const operation = { type: 'delete_file', path: 'a.txt' };
  const script = [toolCall('shell', { commands: ['ls'] }), toolCall('apply_patch', operation), 'done'];
  const { agent } = await serve(script, { modelOptions: { features: { shell: mode, applyPatch: mode } } });
  const seen = [];
  const built = agent()
    .shell({ shell: { run: ({ commands }) => void seen.push(commands) }, needsApproval: false })
    .applyPatch({ editor: { apply: (it) => void seen.push(it) }, needsApproval: false })
    .build();
  await Runner.run(built, 'go');
  expect(seen).toEqual([['ls'], operation]);
});

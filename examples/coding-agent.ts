// A coding agent fixes a failing test in a scratch folder. The model is scripted; the sandbox and the editor are real.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, type Item, Runner, type ShellResult } from 'turnloop';
import { filesAsInput, localEditor, localShell } from 'turnloop/local';
import { scriptedModel } from 'turnloop/testing';

const FILES = {
  'total.mjs': `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}
`,
  'total.test.mjs': `import assert from 'node:assert';
import { test } from 'node:test';
import { total } from './total.mjs';

test('counts quantities', () => assert.equal(total([{ cents: 250, quantity: 2 }]), 500));
`,
};

const FIX = `@@ export function total(items) {
-  return items.reduce((sum, item) => sum + item.cents, 0);
+  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
`;

const runTests: Item = { type: 'shell_call', action: { commands: ['node --test'] } };
const passed = ({ output }: Item): boolean =>
  (output as ShellResult[]).every(({ outcome }) => outcome.type === 'exit' && outcome.exit_code === 0);

const model = scriptedModel([
  runTests,
  { type: 'apply_patch_call', operation: { type: 'update_file', path: 'total.mjs', diff: FIX } },
  runTests,
  ({ input }) => (passed(input.at(-1)!) ? 'Fixed: total() ignored quantities.' : 'The test still fails.'),
]);

/** Text from a model or a tool must not control the terminal. */
const show = (text: string): void => console.log(text.replace(/[^\P{Cc}\n]/gu, ''));

const root = await mkdtemp(join(tmpdir(), 'coding-agent-'));
try {
  for (const [name, text] of Object.entries(FILES)) await writeFile(join(root, name), text);
  const shell = localShell({
    cwd: root,
    policy: { allow: ['ls', 'cat', 'node --test'], deny: ['rm'] },
    limits: { cpuSeconds: 60, fileSizeBytes: 10_000_000 },
  });
  const agent = Agent.builder('coder')
    .model(model)
    .instructions('Run the tests, fix what fails, and run them again.')
    .shell({ shell })
    .applyPatch({ editor: localEditor({ root }) })
    .build();

  const input = [await filesAsInput({ root, paths: ['.'] }), { role: 'user', content: 'Make the tests pass.' }];
  const stream = Runner.runStreamed(agent, input, {
    onApproval({ toolName, preview }) {
      if (toolName !== 'apply_patch') return { decision: 'reject', reason: 'Use only ls, cat and node --test.' };
      show(`Approving this patch:\n${preview}`);
      return { decision: 'approve', by: 'example' };
    },
  });
  for await (const event of stream) {
    if (event.type === 'run_item_stream_event' && event.item.type === 'shell_call_output')
      show(`The tests ${passed(event.item) ? 'pass' : 'fail'}.`);
  }
  show(String((await stream.result).finalOutput));
} finally {
  await rm(root, { recursive: true });
}

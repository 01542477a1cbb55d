// A coding agent fixes a bug in a copy of the small shop in ./coding-agent. The sandbox and all the tools are real.
// At a terminal, ask it to make the tests pass, and type another message while it works.
import { execFileSync } from 'node:child_process';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, memoryStore, Runner, type ShellResult } from 'turnloop';
import { chat } from 'turnloop/cli';
import { destructiveCommands, fileTools, localEditor, localShell, processTools, skills } from 'turnloop/local';
import { script } from './coding-agent/script.ts';

const root = await mkdtemp(join(tmpdir(), 'coding-agent-'));
await cp(join(import.meta.dirname, 'coding-agent/shop'), root, { recursive: true });
for (const command of ['init --quiet', 'add .']) execFileSync('git', command.split(' '), { cwd: root });

const shell = localShell({
  cwd: root,
  policy: { deny: [...destructiveCommands, 'git push'] },
  limits: { cpuSeconds: 60, fileSizeBytes: 10_000_000 },
});

const coder = Agent.builder('coder')
  .model(script) // For a real model, write .model('gpt-5.5').
  .instructions('You work on the repository in the current folder.')
  .use(skills({ folders: [join(root, 'skills')] }))
  .tool(fileTools({ root }), processTools(shell, { needsApproval: false }))
  .shell({ shell, needsApproval: false }) // Commands are held by the sandbox and the policy. Patches still ask.
  .applyPatch({ editor: localEditor({ root }) })
  .offload({ over: 4_000 })
  .build();

/** Text from a model or a tool must not control the terminal. */
const show = (text: string): void => console.log(text.replace(/[^\P{Cc}\n]/gu, ''));

/** Without a terminal there is nobody to type, so the example plays the developer too. */
async function playDeveloper(): Promise<void> {
  const runner = new Runner({ store: memoryStore() });
  const stream = runner.runStreamed(coder, 'Make the tests pass.', {
    session: 'fix',
    maxTurns: 30,
    async onApproval({ toolName, preview }) {
      if (toolName !== 'apply_patch') return { decision: 'reject', reason: 'Nobody is here to approve that.' };
      show(`Approving this patch:\n${preview}`);
      await runner.runs.send('fix', 'Try it on the server too.', { agent: 'coder' });
      return { decision: 'approve', by: 'example' };
    },
  });
  let isTesting = false;
  for await (const event of stream) {
    if (event.type !== 'run_item_stream_event') continue;
    const { type, action, output } = event.item;
    if (type === 'shell_call') isTesting = JSON.stringify(action).includes('node --test');
    if (type !== 'shell_call_output' || !isTesting) continue;
    const passed = (output as ShellResult[]).every(({ outcome }) => outcome.type === 'exit' && outcome.exit_code === 0);
    show(`The tests ${passed ? 'pass' : 'fail'}.`);
  }
  show(String((await stream.result).finalOutput));
}

try {
  await (process.stdin.isTTY ? chat(coder, { maxTurns: 30 }) : playDeveloper());
} finally {
  await shell.close();
  await rm(root, { recursive: true });
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasBubblewrap } from '../local/support.ts';
import { findProgram } from '../support/postgres.ts';
import { scratchDir } from '../support/serve.ts';
import { available } from '../support/shared.ts';
import { cleanEnv, root, runProgram, turnloopInShell } from './support.ts';

const hasScript = available("util-linux's script", process.platform === 'linux' && Boolean(findProgram('script')));

/** Runs Node under a pseudo-terminal. Each pair is what to wait for, and what to type then. */
async function inTerminal(args, dialogue, env) {
  const command = `exec '${process.execPath}' ${args}`;
  const options = { cwd: root, env: { ...cleanEnv, TERM: 'xterm', ...env } };
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], options);
  onTestFinished(() => void child.kill());
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.on('data', (chunk) => (screen += chunk));
  let from = 0;
  for (const [expected, keys] of dialogue) {
    await expect.poll(() => screen.slice(from), { timeout: 30_000 }).toMatch(expected);
    from = screen.length;
    child.stdin.write(keys);
  }
  return { code: (await closed)[0], screen };
}

test('without a terminal, the demo ends with a command that names its run and its store', async () => {
  const env = { TURNLOOP_DEMO_DB: join(scratchDir(), "the demo's.db") };
  const { code, stdout } = await runProgram(process.execPath, ['examples/support.ts'], { cwd: root, env });
  expect([code, stdout]).toEqual([0, expect.stringContaining('$89.00 is on its way')]);
  const [, operands] = /npm run turnloop -- inspect (.*) --open\s*$/.exec(stdout);
  const shown = await turnloopInShell(`turnloop show ${operands}`, { cwd: root });
  expect(shown.stdout).toMatch(/billing\.refund {2}completed[^]*approved by demo/);
});

describe.runIf(hasScript)('at a terminal', () => {
  test.each([
    ['y\r', '$89.00 is on its way'],
    ['\r', 'nothing was paid'],
    ['\x04', 'nothing was paid'],
  ])('the demo asks, and takes %j', async (keys, ending) => {
    const env = { TURNLOOP_DEMO_DB: join(scratchDir(), 'demo.db') };
    const { code, screen } = await inTerminal('examples/support.ts', [['[y/N]', keys]], env);
    expect([code, screen]).toEqual([0, expect.stringContaining(ending)]);
    expect(screen).toContain('npm run turnloop -- inspect run_');
  });

  test('the chat offers the arguments for editing, and Ctrl-D leaves', async () => {
    const { code } = await inTerminal('examples/chat.ts', [
      ['> ', 'Refund 17\r'],
      ['Approve?', 'e\r'],
      ['Arguments: ', '\x7f\x7f}\r'],
      [/says: [^]*Refunded 890 cents[^]*> /, '\x04'],
    ]);
    expect(code).toBe(0);
  });

  test.runIf(hasBubblewrap)('the coding agent shows its commands at work, and takes a message meanwhile', async () => {
    const { code, screen } = await inTerminal('examples/coding-agent.ts', [
      ['> ', 'Make the tests pass.\r'],
      ['load_skill', 'Be quick.\r'],
      ['Approve?', 'y\r'],
      [/server now answers 500[^]*your message: "Be quick\."[^]*> /, '\x04'],
    ]);
    expect([code, screen]).toEqual([0, expect.stringMatching(/order 97: .* MISMATCH/)]);
  });

  test('Ctrl-C stops a reply, /retry goes on with it, and Ctrl-C at the prompt leaves', async () => {
    const { code } = await inTerminal('test/cli/stalling-chat.ts', [
      ['> ', 'Hi\r'],
      ['Thinking', '\x03'],
      [/Stopped\.[^]*> /, '/retry\r'],
      [/Finished\.[^]*> /, '\x03'],
    ]);
    expect(code).toBe(0);
  });
});

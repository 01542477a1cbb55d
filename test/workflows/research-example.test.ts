import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir, serve } from '../support/serve.ts';
import { range } from './support.ts';

const example = join(import.meta.dirname, '../../examples/research.ts');

test('the research example, killed halfway, runs only its unfinished work again', { timeout: 90_000 }, async () => {
  const questions = range(20).map((n) => `Question ${n}?`);
  const [asked, cwd] = [[], scratchDir()];
  let stallsFrom = 10;
  const { server } = await serve(({ instructions, input }) => {
    const isPlan = instructions.startsWith('Plan');
    asked.push(isPlan ? 'plan' : input[0].content);
    if (isPlan) return JSON.stringify({ questions });
    const n = questions.indexOf(input[0].content);
    return n >= stallsFrom ? new Promise(() => {}) : `Answer ${n}.`;
  });
  function start() {
    const env = { OPENAI_BASE_URL: server.url };
    const child = spawn(process.execPath, [example], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, ended: Promise.all([once(child, 'close'), text(child.stdout)]).then((it) => it.flat()) };
  }

  // Four agents run at once. So when four requests are left hanging, the ten before them are done.
  const first = start();
  await expect.poll(() => asked.length, { timeout: 40_000 }).toBe(15);
  first.child.kill('SIGKILL');
  expect((await first.ended)[1]).toBe('SIGKILL');
  expect(asked.splice(0).map(String).sort()).toEqual(['plan', ...questions.slice(0, 14)].sort());
  expect(existsSync(join(cwd, 'research.txt'))).toBe(false);

  stallsFrom = Infinity;
  expect(await start().ended).toEqual([
    0,
    null,
    expect.stringMatching(/sign-off[^]*publish: completed[^]*Published 20/),
  ]);
  expect(asked.splice(0).map(String).sort()).toEqual(questions.slice(10));
  const report = readFileSync(join(cwd, 'research.txt'), 'utf8');
  expect(report).toContain(questions.map((question, n) => `${question}\nAnswer ${n}.`).join('\n\n'));

  const [code, , output] = await start().ended;
  expect([code, output, asked]).toEqual([0, expect.stringMatching(/^\nPublished 20/), []]);
});

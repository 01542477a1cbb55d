// The Next.js recipe of docs/web.md, word for word, in a production build.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Agent, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { codeBlocks, manifest, root } from '../package/support/project.ts';
import { hasChromium } from '../support/chromium.ts';
import { serve } from '../support/serve.ts';
import { eventsOf, startWorker } from '../web/app.ts';
import { button, say, sees, useBrowser } from './web-app-support.ts';

/** What the recipe leaves to its reader. The tool `slow` goes on once the file `go` exists. */
const SHOP = `
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Agent, functionTool } from 'turnloop';

const refund = functionTool({ name: 'refund', needsApproval: true, execute: () => 'Paid.' });
const slow = functionTool({ name: 'slow', async execute() { while (!existsSync('go')) await setTimeout(50); } });
export const agent = Agent.builder('support').model('gpt-5.5').tool(refund, slow).build();

export async function loginOf(request) {
  const id = /user=(\\w+)/.exec(request.headers.get('cookie') ?? '')?.[1];
  return id ? { id } : undefined;
}`;

const eventsRoute = (options) => `
import { after } from 'next/server';
import { Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { sseHandler } from 'turnloop/web';
import { agent } from '../../../shop.js';

const runner = new Runner({ store: sqliteStore('runs.db') });
export const POST = sseHandler({ runner, agent, authorize: () => ({ user: 'a' }), ${options} });`;

function recipe(file) {
  const { code } = codeBlocks('docs/web.md').find((it) => it.code.startsWith(`// ${file}\n`));
  return code.replace(/(^declare .*\n)+/m, `import { agent, loginOf } from '../../../../shop.js';\n`);
}

function writeProject(dir) {
  const files = {
    'package.json': '{"type": "module"}',
    // The manual's own test checks the types.
    'next.config.js': `export default ${JSON.stringify({
      turbopack: { root },
      typescript: { ignoreBuildErrors: true },
      experimental: { cpus: 1 },
    })};`,
    'shop.js': SHOP,
    'app/layout.jsx': 'export default ({ children }) => <html lang="en"><body>{children}</body></html>;',
    'app/page.tsx': recipe('app/page.tsx'),
    'app/api/chat/[[...path]]/route.ts': recipe('app/api/chat/[[...path]]/route.ts'),
    'app/api/after/route.js': eventsRoute('waitUntil: after'),
    'app/api/worker/route.js': eventsRoute('worker: true'),
  };
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  }
  // A copy, as npm would install it. Its dependencies are found further up.
  cpSync(join(root, 'package.json'), join(dir, 'node_modules/turnloop/package.json'));
  for (const built of new Set(Object.values(manifest.exports).map(dirname)))
    if (built !== '.') cpSync(join(root, built), join(dir, 'node_modules/turnloop', built), { recursive: true });
  const link = (from, name, as = name) => {
    mkdirSync(dirname(join(dir, 'node_modules', as)), { recursive: true });
    symlinkSync(realpathSync(join(root, from, 'node_modules', name)), join(dir, 'node_modules', as));
  };
  for (const name of ['react', 'react-dom', 'ai', '@ai-sdk/react', '@types/react']) link('examples', name);
  link('test', 'next');
  // Next.js would install these itself if they were missing.
  link('test', 'typescript5', 'typescript');
  link('.', '@types/node');
}

describe.runIf(hasChromium)('in a Next.js build', () => {
  const visit = useBrowser();
  const env = { PATH: process.env.PATH, CI: '1', NEXT_TELEMETRY_DISABLED: '1' };
  const next = join(root, 'test/node_modules/next/dist/bin/next');
  let cwd;

  beforeAll(async () => {
    // The bundler follows links only inside its root.
    mkdirSync(join(root, '.turbo'), { recursive: true });
    cwd = mkdtempSync(join(root, '.turbo/next-'));
    writeProject(cwd);
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [next, 'build'], { cwd, env });
    expect(stdout + stderr).not.toMatch(/Module not found/);
  }, 300_000);

  afterAll(() => rmSync(cwd, { recursive: true, force: true }));

  async function start(script) {
    const { server } = await serve(script);
    const child = spawn(process.execPath, [next, 'start', '--hostname', '127.0.0.1', '--port', '0'], {
      cwd,
      env: { ...env, OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'test-key' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(async () => {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    });
    let printed = '';
    for await (const chunk of child.stdout.iterator({ destroyOnReturn: false }))
      if ((printed += chunk).includes('Ready')) break;
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(printed) ?? expect.unreachable('Next.js did not start.');
    return { url, server };
  }

  test('the recipe asks for approval, and picks a reply up after a reload', async () => {
    const app = await start([toolCall('refund'), toolCall('slow'), 'All done.']);
    expect((await fetch(`${app.url}/api/chat/support`)).status).toBe(401);
    const signIn = (name) => (page) => page.context().addCookies([{ name: 'user', value: name, url: app.url }]);
    const page = await visit(app, signIn('a'));
    await say(page, 'Refund order 17');
    await button(page, 'Approve').waitFor();
    await page.reload();
    await say(page, 'Is it safe?');
    await sees(page, 'That did not work.');
    await button(page, 'Approve').click();
    // This can only be seen if events come through as they happen.
    await sees(page, 'tool-slow: input-available');
    await page.reload();
    await sees(page, 'tool-slow: input-available');
    writeFileSync(join(cwd, 'go'), '');
    await sees(page, 'All done.');
    expect(await page.locator('main p').allTextContents()).toEqual([
      'Refund order 17',
      'tool-refund: output-available',
      'tool-slow: output-available',
      'All done.',
    ]);
    expect(
      await page.evaluate(async () => (await fetch('/api/chat/support/stream', { method: 'DELETE' })).status),
    ).toBe(204);

    const other = await visit(app, signIn('b'));
    await button(other, 'Send').waitFor();
    expect(await other.locator('main p').count()).toBe(0);
  });

  test('a route can keep its run alive with after, or leave it to a worker in another process', async () => {
    const { url } = await start(['From the route.']);
    const store = sqliteStore(join(cwd, 'runs.db'));
    onTestFinished(() => store.close());
    const agent = Agent.builder('support')
      .model(scriptedModel(['From the worker.']))
      .build();
    startWorker({ runner: new Runner({ store }), agent });
    const answerOf = async (chat) => {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
      const body = JSON.stringify({ chat, message: 'Hello' });
      return (await eventsOf(fetch(`${url}/api/${chat}`, { ...init, body }))).slice(-2);
    };
    expect(await answerOf('after')).toMatchObject([{ text: 'From the route.' }, { status: 'completed' }]);
    expect(await answerOf('worker')).toMatchObject([{ text: 'From the worker.' }, { status: 'completed' }]);
  });
});

// Times the command and the inspector on a store with 10,000 runs and a run of 1,000 turns: node test/cli/scale.ts
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { launchChromium } from '../support/chromium.ts';
import { spyTool } from '../support/tools.ts';

const bin = join(import.meta.dirname, '../../packages/cli/dist/bin.js');
const dir = mkdtempSync(join(tmpdir(), 'turnloop-'));
const db = join(dir, 'runs.db');
const store = sqliteStore(db, { synchronous: 'normal' });
const runner = new Runner({ store });
const tools = [spyTool('refund', { needsApproval: true }), spyTool('read', { execute: () => 'word '.repeat(200) })];
const agentOf = (script) =>
  Agent.builder('support')
    .model(scriptedModel(script))
    .tool(...tools)
    .build();

const long = agentOf((_, turn) => (turn < 999 ? ['Reading on.', toolCall('read', { page: turn })] : 'The end.'));
await runner.run(long, 'Read.', { runId: 'long', maxTurns: 1000 });
for (let run = 1; run < 10_000; run++) await runner.run(agentOf([run % 10 ? 'Hello.' : toolCall('refund')]), 'Hi');
store.close();

async function time(name, work, prepare = async () => {}) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    await prepare();
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  console.log(`${name.padEnd(45)}${Math.round(times.toSorted((a, b) => a - b)[2])} ms`);
}

const options = { env: { ...process.env, TURNLOOP_DB: db }, maxBuffer: 1e8 };
for (const args of ['--version', 'list', 'pending', 'show long', 'export long'])
  await time(`turnloop ${args}`, () => execFileSync(process.execPath, [bin, ...args.split(' ')], options));

const browser = await launchChromium();
const page = await browser.newPage();
let server, url;
async function launch() {
  await page.goto('about:blank');
  server?.kill();
  server = spawn(process.execPath, [bin, 'inspect', '--json'], options);
  ({ url } = JSON.parse((await once(server.stdout, 'data'))[0]));
}
const drawn = (selector, count = 1) =>
  page.waitForFunction(
    ([css, least]) => document.querySelectorAll(css).length >= least && document.body.offsetHeight,
    [selector, count],
  );
const openLong = async () => (await page.goto(`${url}#run=long`), drawn('.step', 300));

try {
  await time(
    'page: the runs and the inbox',
    async () => (await page.goto(url), await drawn('.runs a', 50), drawn('.card.question', 20)),
    launch,
  );
  await time('page: the overview', async () => (await page.goto(`${url}#view=overview`), drawn('.chart', 4)), launch);
  await time('page: the run of 1,000 turns', openLong, launch);
  await time(
    'page: 1,000 earlier steps',
    async () => (await page.locator('.earlier').dispatchEvent('click'), drawn('.step', 1300)),
    async () => (await launch(), openLong()),
  );
} finally {
  await browser.close();
  server?.kill();
  rmSync(dir, { recursive: true });
}

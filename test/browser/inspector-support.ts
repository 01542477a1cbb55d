import { Agent, functionTool, Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import { inspect, newStore, turnloop } from '../cli/support.ts';
import { launchChromium } from '../support/chromium.ts';
import { hasPostgres, startPostgres } from '../support/postgres.ts';

export const PHONE = { width: 390, height: 844 };

export const agentOf = (name, script) => Agent.builder(name).model(scriptedModel(script));

/** Call it in a suite. Its `open` starts an inspector and a page, on which no error and no outside request is allowed. */
export function useInspector() {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());
  return async function open(args, { viewport, ...options } = {}) {
    const server = await inspect(args, options);
    const page = await browser.newPage({ viewport });
    const errors = [];
    const origins = new Set();
    page.on('pageerror', (error) => errors.push(error));
    page.on('console', (message) => /Content Security/.test(message.text()) && errors.push(message.text()));
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    onTestFinished(async () => {
      await page.close();
      expect([errors, [...origins]]).toEqual([[], [new URL(server.url).origin]]);
    });
    await page.goto(server.url);
    const press = (name) => page.getByRole('button', { name }).click();
    const sees = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
    const card = (index = 0) => page.locator('.card.question').nth(index);
    /** Resolves once the page has drawn the answer to a poll that began after this call. */
    async function refreshed() {
      const isPoll = (request) => /\/api\/(run|inbox)\?/.test(request.url());
      for (let polls = 0; polls < 2; polls++) await page.waitForRequest(isPoll);
    }
    return { ...server, page, press, sees, card, refreshed };
  };
}

export const STORES = ['SQLite', ...(hasPostgres ? ['PostgreSQL'] : [])];

/** Call it in a suite. Its `placeOf` gives an empty store of the named kind. */
export function useStores() {
  let server;
  afterAll(() => server?.stop());
  return async function placeOf(kind) {
    if (kind === 'SQLite') return newStore();
    server ??= await startPostgres();
    const db = await server.createDatabase();
    const store = postgresStore(db);
    onTestFinished(() => store.close());
    return { db, store, runner: new Runner({ store }), cli: (...args) => turnloop([...args, '--db', db]) };
  };
}

/** One run in which refunds of 100 and 90,000 wait side by side. */
export async function twoRefunds(place = newStore()) {
  const paid = [];
  const refund = functionTool({
    name: 'refund',
    description: 'Refund an order.',
    parameters: z.object({ cents: z.number().int() }),
    needsApproval: true,
    execute: ({ cents }) => (paid.push(cents), 'Paid.'),
  });
  const calls = [100, 90_000].map((cents) => toolCall('refund', { cents }));
  const agent = agentOf('support', [calls, 'Done.']).tool(refund).build();
  const { interruptions } = await place.runner.run(agent, 'Refund both.', { runId: 'two' });
  return { ...place, agent, paid, ids: interruptions.map(({ id }) => id) };
}

/** Runs `work` with the clock of this process set back. */
export async function daysAgo(days, work) {
  const { now } = Date;
  Date.now = () => now() - days * 86_400_000;
  try {
    return await work();
  } finally {
    Date.now = now;
  }
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, memoryStore, Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel } from 'turnloop/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { hasPostgres, sql, startPostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/serve.ts';

export const DAY = 86_400_000;

function closedAfterTest(store) {
  onTestFinished(() => store.close());
  return store;
}

/**
 * Declares the tests once for each store. `database()` makes an empty one: its `open()` gives a connection, as another
 * process would have, and its `dump()` gives all that it holds as text.
 */
export function onEveryStore(declare) {
  describe('in memory', () =>
    declare(async () => {
      const store = memoryStore();
      const dump = async () => {
        const runs = await store.list({ limit: 1000 });
        const parts = runs.flatMap(({ runId, session }) => [
          store.read(runId),
          store.readInbox(session ? `session:${session}` : `run:${runId}`, []),
          session && store.readSnapshot(session),
        ]);
        return JSON.stringify([runs, await Promise.all(parts.map(async (part) => part))]);
      };
      return { open: () => store, dump };
    }));

  describe('on SQLite', () =>
    declare(async () => {
      const dir = scratchDir();
      return {
        open: () => closedAfterTest(sqliteStore(join(dir, 'runs.db'), { synchronous: 'normal' })),
        // Closing a file drops this process's locks on it, so only the files that have none are read.
        dump: async () =>
          readdirSync(dir)
            .filter((file) => !file.endsWith('-shm'))
            .map((file) => readFileSync(join(dir, file), 'latin1'))
            .join(),
      };
    }));

  describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
    let server;
    let schemas = 0;
    beforeAll(async () => void (server = await startPostgres()));
    afterAll(() => server?.stop());
    declare(async () => {
      const schema = `test_${++schemas}`;
      await sql(server.url, `CREATE SCHEMA ${schema}`);
      const url = `${server.url}?options=${encodeURIComponent(`-c search_path=${schema}`)}`;
      const dump = async () => {
        const tables = await sql(url, 'SELECT tablename FROM pg_tables WHERE schemaname = $1', [schema]);
        const rows = await Promise.all(tables.map(({ tablename }) => sql(url, `SELECT * FROM ${tablename}`)));
        return rows
          .flat()
          .flatMap((row) => Object.values(row).map((it) => (Buffer.isBuffer(it) ? String(it) : JSON.stringify(it))))
          .join();
      };
      return { open: () => closedAfterTest(postgresStore(url)), dump };
    });
  });
}

export const until = (check) => vi.waitFor(check, { timeout: Number(process.env.T ?? 15_000), interval: 10 });

/** A runner, and the means to put it to work and to watch its runs. */
export function serviceOn(store = memoryStore(), options = {}) {
  const runner = new Runner({ store, ...options });
  const { runs } = runner;
  const errors = [];
  const sessionRuns = async (session) => (await runs.list({ session })).reverse();
  return {
    store,
    runner,
    runs,
    /** What its workers gave to `onError`. */
    errors,
    work: (agents, workOptions) => {
      const worker = runner.work([agents].flat(), { pollMs: 10, onError: (it) => errors.push(it), ...workOptions });
      onTestFinished(() => worker.stop({ graceMs: 0 }));
      return worker;
    },
    /** Waits until the run has that status, and gives its summary. */
    reaches: (runId, status) =>
      until(async () => {
        const run = await runs.get(runId);
        expect(run.status).toBe(status);
        return run;
      }),
    /** Waits until the session's runs, oldest first, have these statuses, and gives the last of them. */
    settles: (session, ...statuses) =>
      until(async () => {
        const all = await sessionRuns(session);
        expect(all.map((run) => run.status)).toEqual(statuses);
        return all.at(-1);
      }),
    history: async (session) => linesOf(await runs.history(session)),
    entries: async (runId, type) => (await runs.state(runId)).entries.filter((entry) => entry.type === type),
  };
}

/** A service whose process can die: after `crash()`, nothing that it does reaches the store. */
export function mortalServiceOn(store, options = {}) {
  let isAlive = true;
  const fenced = new Proxy(store, {
    get: (target, name) =>
      typeof target[name] === 'function'
        ? (...args) => (isAlive ? target[name](...args) : Promise.reject(new Error('The process is dead.')))
        : target[name],
  });
  return { ...serviceOn(fenced, { leaseMs: 100, ...options }), crash: () => void (isAlive = false) };
}

/** A store as one would have been written for the first interface. */
export function withEightMethods(store) {
  const names = ['acquire', 'renew', 'release', 'append', 'read', 'list', 'requestCancel', 'delete'];
  return Object.fromEntries(names.map((name) => [name, store[name].bind(store)]));
}

/** Waits until a worker on this store has polled a few more times, to show that it leaves something alone. */
export async function afterPolls(store, count = 5) {
  const due = vi.spyOn(store, 'due');
  await until(() => expect(due.mock.calls.length).toBeGreaterThanOrEqual(count));
  due.mockRestore();
}

/** Holds up whatever awaits `pass()` until `open()`. `reached` resolves when something first does. */
export function gate() {
  const [reached, opened] = [Promise.withResolvers(), Promise.withResolvers()];
  return {
    reached: reached.promise,
    open: () => opened.resolve(),
    pass: (value) => (reached.resolve(), opened.promise.then(() => value)),
  };
}

/** An agent on a script. `asked()` gives what a request held, by default the last. */
export function scripted(script, { name = 'support', tools = [], build = (builder) => builder } = {}) {
  const model = scriptedModel(script, { maxRetries: 0 });
  const builder = tools.reduce((it, tool) => it.tool(tool), Agent.builder(name).model(model));
  return { agent: build(builder).build(), model, asked: (index = -1) => linesOf(model.requests.at(index).input) };
}

const textOf = (content) => (typeof content === 'string' ? content : content.map((part) => part.text).join(''));

export const linesOf = (items) =>
  items.map((item) => {
    if (item.type === 'function_call') return `call: ${item.name}`;
    if (item.type === 'function_call_output') return `result: ${textOf(item.output)}`;
    return item.role ? `${item.role}: ${textOf(item.content)}` : item.type;
  });

/** Sets this process's clock forward for the rest of the test. It goes on ticking, and timers are real. */
export function moveClock(ms) {
  const Before = Date;
  const now = () => Before.now() + ms;
  globalThis.Date = new Proxy(Before, {
    construct: (target, args) => new target(...(args.length > 0 ? args : [now()])),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
  onTestFinished(() => void (globalThis.Date = Before));
}

export const CARD = '4111111111111111';
export const redactCards = { name: 'cards', checkText: (text) => ({ replace: text.replaceAll(CARD, '[card]') }) };
export const blockSpam = {
  name: 'spam',
  checkText: (text) => (text.includes('spam') ? { block: 'Spam.' } : undefined),
};

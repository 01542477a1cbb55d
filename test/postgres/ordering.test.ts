import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasPostgres, sql } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
import { holdRun, message } from '../support/stores.ts';
import { open, usePostgres } from './setup.ts';

const atLevel = (url, level) =>
  `${url}?options=${encodeURIComponent(`-c default_transaction_isolation=${level.replace(' ', '\\ ')}`)}`;

describe.skipIf(!hasPostgres)('a post and an append under one key', () => {
  const server = usePostgres();

  /** A session's first run is about to pause, while a message that would wake it is about to be posted. */
  async function rivals(writer, poster) {
    const session = crypto.randomUUID();
    const { runId, key, save } = await holdRun(writer, { session, status: 'interrupted' });
    return {
      pause: () => save({ inbox: { known: [] }, release: true }),
      post: () => poster.post(key, [message('m', { wakes: true })], 9),
      status: async () => (await writer.get(runId))?.status,
    };
  }

  test('never miss each other when many race on many connections', async () => {
    const [writer, poster] = [open(server.url, { retryMs: 0 }), open(server.url, { retryMs: 0 })];
    async function race() {
      for (let round = 0; round < 30; round++) {
        const { pause, post, status } = await rivals(writer, poster);
        const [saved] = await Promise.all([pause(), post()]);
        expect(await status()).toBe(saved === 'lost' ? undefined : 'ready');
      }
    }
    await Promise.all(Array.from({ length: 8 }, race));
  });

  describe.each(['read committed', 'serializable'])('at %s', (level) => {
    test.each([
      ['pause', 'post', 'turnloop_entries', 'ready'],
      ['post', 'pause', 'turnloop_unattended', undefined],
    ])('a %s that has not committed yet is seen by the %s', async (first, second, table, expected) => {
      const url = atLevel(server.url, level);
      const race = await rivals(open(url), open(url));
      // The gate stops the first of them at a table that it writes after its checks.
      const gate = new pg.Client(server.url);
      await gate.connect();
      onTestFinished(() => gate.end());
      await gate.query(`BEGIN; LOCK ${table} IN SHARE MODE`);
      const started = [];
      for (const name of [first, second]) {
        started.push(race[name]());
        const waiting = () => sql(server.url, 'SELECT FROM pg_locks WHERE NOT granted');
        await expect.poll(waiting, { timeout: 30_000 }).toHaveLength(started.length);
      }
      await gate.query('COMMIT');
      expect(await Promise.all(started)).toEqual(first === 'pause' ? ['held', 'posted'] : ['posted', 'lost']);
      expect(await race.status()).toBe(expected);
    });
  });

  test('cannot be ordered at repeatable read, so a post is refused there', async () => {
    const store = open(atLevel(server.url, 'repeatable read'));
    const error = await failureOf(store.post('session:s', [message('m')], 9));
    expect(error).toMatchObject({ code: 'store_failed', message: expect.stringContaining('read committed') });
  });
});

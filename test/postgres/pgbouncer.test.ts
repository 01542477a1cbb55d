import { storeConformance } from 'turnloop/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasPgbouncer, hasPostgres, startPgbouncer } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
import { open, usePostgres } from './setup.ts';

describe.skipIf(!hasPostgres || !hasPgbouncer())('postgresStore behind pgbouncer in transaction mode', () => {
  const server = usePostgres();
  let pooler;
  beforeAll(async () => void (pooler = await startPgbouncer(server.url)));
  afterAll(() => pooler?.stop());

  for (const { name, run } of storeConformance(() => open(pooler.url))) test(name, run);

  test.each([
    [{ password: 'wrong' }, 'Check the user and the password'],
    [{ username: 'nobody' }, 'Check the user and the password'],
    [{ pathname: 'missing' }, 'Create the database'],
    [{ search: 'options=-c%20search_path%3Dagents' }, 'Change that setting'],
  ])('%o is reported, and not retried', async (change, remedy) => {
    const { href } = Object.assign(new URL(pooler.url), change);
    const error = await failureOf(open(href, { retryMs: 1e9 }).read('run'));
    expect(error).toMatchObject({ code: 'store_failed', message: expect.stringContaining(remedy) });
  });
});

import pg from 'pg';
import { postgresStore } from 'turnloop/postgres';
import { storeConformance } from 'turnloop/testing';
import { afterAll, beforeAll, describe, onTestFinished, test } from 'vitest';
import { hasPostgres, startPostgres } from '../support/postgres.ts';

describe.skipIf(!hasPostgres)('postgresStore', () => {
  let server;
  beforeAll(async () => void (server = await startPostgres()));
  afterAll(() => server?.stop());

  function onUrl() {
    const store = postgresStore(server.url);
    onTestFinished(() => store.close());
    return store;
  }

  function onPool(options) {
    const pool = new pg.Pool({ connectionString: server.url, ...options });
    onTestFinished(() => pool.end());
    return postgresStore(pool);
  }

  describe.each([
    ['on a URL', onUrl],
    ['on a pool of one connection', () => onPool({ max: 1 })],
    [
      'on a pool that defaults to serializable',
      () => onPool({ options: '-c default_transaction_isolation=serializable' }),
    ],
  ])('%s', (_name, open) => {
    for (const { name, run } of storeConformance(open)) test(name, run);
  });
});

import pg from 'pg';
import { postgresStore } from 'turnloop/postgres';
import { storeConformance } from 'turnloop/testing';
import { describe, onTestFinished, test } from 'vitest';
import { hasPostgres } from '../support/postgres.ts';
import { open, usePostgres } from './setup.ts';

describe.skipIf(!hasPostgres)('postgresStore', () => {
  const server = usePostgres();

  function onPool(options) {
    const pool = new pg.Pool({ connectionString: server.url, ...options });
    onTestFinished(() => pool.end());
    return postgresStore(pool);
  }

  describe.each([
    ['on a URL', () => open(server.url)],
    ['on a pool of one connection', () => onPool({ max: 1 })],
    [
      'on a pool that defaults to serializable',
      () => onPool({ options: '-c default_transaction_isolation=serializable' }),
    ],
  ])('%s', (_name, store) => {
    for (const { name, run } of storeConformance(store)) test(name, run);
  });
});

// Databases for the durable contestants: a new one for each sample.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import pg from 'pg';
import { inScratchDir } from './harness.mjs';

export async function query(connectionString, text) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

let ownServer;

async function startOwnServer() {
  const { hasPostgres, startPostgres } = await import('../../test/support/postgres.ts');
  if (hasPostgres) return startPostgres();
  throw new Error('Install PostgreSQL, or set DATABASE_URL to an idle server whose role may create databases.');
}

const serverUrl = async () => process.env.DATABASE_URL || (await (ownServer ??= startOwnServer())).url;

/** Stops and removes the PostgreSQL server, if this process started one. */
export const stopOwnServer = async () =>
  ownServer?.then(
    (server) => server.stop(),
    () => {},
  );

/** Gives `work` a folder and a database: `file` if the contestant's name says SQLite, and otherwise `databaseUrl`. */
export function withDatabase(contestant, work) {
  return inScratchDir(async (dir) => {
    if (contestant.includes('sqlite')) return work({ contestant, dir, file: join(dir, 'runs.db') });
    const server = await serverUrl();
    const name = `bench_${randomBytes(6).toString('hex')}`;
    await query(server, `CREATE DATABASE ${name}`);
    try {
      return await work({ contestant, dir, databaseUrl: Object.assign(new URL(server), { pathname: name }).href });
    } finally {
      await query(server, `DROP DATABASE ${name} WITH (FORCE)`);
    }
  });
}

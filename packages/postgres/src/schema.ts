import { TurnloopError } from 'turnloop/core';
import { RUNS } from './migrations/1-runs.ts';
import { SERVICE } from './migrations/2-service/index.ts';

/** Each migration takes the schema up one version. Released ones never change. */
const MIGRATIONS = [RUNS, SERVICE];

/** "tnlp". */
const MIGRATION_LOCK = 0x746e6c70;
const UNDEFINED_TABLE = '42P01';

/** One message, and so one transaction: of many processes one migrates, and none can stall while it has the lock. */
const MIGRATE = `
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  SELECT pg_advisory_xact_lock(${MIGRATION_LOCK});
  CREATE TABLE IF NOT EXISTS turnloop_migrations (version integer PRIMARY KEY);
  ${MIGRATIONS.map(
    (sql, index) => `DO $migration$ BEGIN
      INSERT INTO turnloop_migrations VALUES (${index + 1}) ON CONFLICT DO NOTHING;
      IF FOUND THEN ${sql} END IF;
    END $migration$;`,
  ).join('\n')}`;

/** A schema that is current is only read, so the application's role needs no right to create tables. */
export async function migrate(query: (sql: string) => Promise<unknown[]>): Promise<void> {
  const rows = await query('SELECT max(version) AS version FROM turnloop_migrations').catch((error: unknown) => {
    if ((error as { code?: unknown }).code === UNDEFINED_TABLE) return [];
    throw error;
  });
  const version = Number((rows[0] as { version: unknown } | undefined)?.version ?? 0);
  if (version < MIGRATIONS.length) await query(MIGRATE);
  if (version <= MIGRATIONS.length) return;
  const message = `The PostgreSQL store has schema version ${version}, which is newer than this turnloop reads (${MIGRATIONS.length}). Upgrade turnloop.`;
  throw new TurnloopError('newer_format', message);
}

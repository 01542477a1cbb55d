import { TurnloopError } from 'turnloop/core';
import type { Connection } from './connection.ts';
import { RUNS } from './migrations/1-runs.ts';
import { addService } from './migrations/2-service.ts';

/** Marks the file as ours: "tnlp". */
const APPLICATION_ID = 0x746e6c70;

/** Each migration takes the schema up one version. Released ones never change. */
const MIGRATIONS = [(db: Connection) => db.exec(RUNS), addService];

/** The file's schema version. Refuses a file that is another program's, or that a later turnloop wrote. */
export function versionOf(db: Connection, path: string): number {
  const { id, version, tables } = db.get<{ id: number; version: number; tables: number }>(
    'SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version',
  )!;
  if (id !== APPLICATION_ID && tables > 0) {
    throw new TurnloopError(
      'store_failed',
      `"${path}" is another program's database. Give turnloop a file of its own.`,
    );
  }
  if (version <= MIGRATIONS.length) return version;
  const message = `"${path}" has schema version ${version}, which is newer than this turnloop reads (${MIGRATIONS.length}). Upgrade turnloop.`;
  throw new TurnloopError('newer_format', message);
}

export const isCurrent = (version: number): boolean => version === MIGRATIONS.length;

/** Call it inside a write transaction, so that of many processes only one migrates. */
export function migrate(db: Connection, path: string): void {
  for (const migration of MIGRATIONS.slice(versionOf(db, path))) migration(db);
  db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
}

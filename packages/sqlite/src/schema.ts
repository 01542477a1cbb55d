import type { DatabaseSync } from 'node:sqlite';
import { TurnloopError } from 'turnloop/core';

/** Marks the file as ours: "tnlp". */
const APPLICATION_ID = 0x746e6c70;

/** Each migration takes the schema up one version. Released ones never change. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     seq INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     session TEXT,
     status TEXT NOT NULL,
     pending INTEGER NOT NULL,
     cancelled INTEGER NOT NULL DEFAULT 0,
     length INTEGER NOT NULL,
     summary TEXT NOT NULL
   ) STRICT;
   CREATE INDEX runs_by_status ON runs (status, seq);
   CREATE INDEX runs_by_session ON runs (session, seq) WHERE session IS NOT NULL;
   CREATE INDEX runs_pending ON runs (seq) WHERE pending = 1;
   CREATE TABLE entries (
     run INTEGER NOT NULL,
     position INTEGER NOT NULL,
     body TEXT NOT NULL,
     PRIMARY KEY (run, position)
   ) STRICT;
   CREATE TABLE payloads (hash TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
   CREATE TABLE payload_uses (run INTEGER NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (run, hash)) STRICT, WITHOUT ROWID;
   CREATE INDEX payload_uses_by_hash ON payload_uses (hash);
   CREATE TABLE leases (key TEXT PRIMARY KEY, owner TEXT NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;`,
];

const numberFrom = (db: DatabaseSync, sql: string): number => Object.values(db.prepare(sql).get()!)[0] as number;

/** The file's schema version. Refuses a file that is another program's, or that a later turnloop wrote. */
export function versionOf(db: DatabaseSync, path: string): number {
  const { id, version, tables } = db
    .prepare(
      'SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version',
    )
    .get() as { id: number; version: number; tables: number };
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
export function migrate(db: DatabaseSync): void {
  for (const sql of MIGRATIONS.slice(numberFrom(db, 'PRAGMA user_version'))) db.exec(sql);
  db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
}

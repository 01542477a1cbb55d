import type { DatabaseSync } from 'node:sqlite';
import { type RunSummary, TurnloopError } from 'turnloop/core';

/** Marks the file as ours: "tnlp". */
const APPLICATION_ID = 0x746e6c70;

const REFUSE_OLD_WRITER = `BEGIN
  SELECT RAISE(ABORT, 'a newer turnloop has migrated this file, so this one cannot write to it. Upgrade turnloop');
END`;

/** SQLite's JSON functions do not keep every string as it is, so the summaries are read here. */
function indexSummaries(db: DatabaseSync): void {
  const page = db.prepare('SELECT seq, summary FROM run_records WHERE seq > ? ORDER BY seq LIMIT 100');
  const fill = db.prepare('UPDATE run_records SET agent = ?, updated_at = ?, idle_since = ?, due_at = ? WHERE seq = ?');
  const label = db.prepare('INSERT INTO labels VALUES (?, ?)');
  for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)!.seq!)) {
    for (const { seq, summary } of rows as { seq: number; summary: string }[]) {
      const { agent, status, updatedAt, interruptions, metadata = {} } = JSON.parse(summary) as RunSummary;
      const expiry = interruptions.reduce((first, { expiresAt = Infinity }) => Math.min(first, expiresAt), Infinity);
      const dueAt = status === 'ready' ? updatedAt : status === 'interrupted' && expiry < Infinity ? expiry : null;
      fill.run(JSON.stringify(agent), updatedAt, status === 'running' ? -Infinity : updatedAt, dueAt, seq);
      for (const pair of Object.entries(metadata)) label.run(JSON.stringify(pair), seq);
    }
  }
}

/** Each migration takes the schema up one version. Released ones never change. */
const MIGRATIONS: (string | ((db: DatabaseSync) => void))[] = [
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

  // Agents, labels, signal keys and the ids of posts are kept as JSON text, which can hold any string.
  (db) => {
    db.exec(`
      -- A process of version 0.1 that still has the file open writes to "runs", which now refuses it.
      ALTER TABLE runs RENAME TO run_records;
      CREATE VIEW runs AS SELECT seq, id, session, status, pending, cancelled, length, summary FROM run_records;
      CREATE TRIGGER refuse_old_insert INSTEAD OF INSERT ON runs ${REFUSE_OLD_WRITER};
      CREATE TRIGGER refuse_old_update INSTEAD OF UPDATE ON runs ${REFUSE_OLD_WRITER};
      CREATE TRIGGER refuse_old_delete INSTEAD OF DELETE ON runs ${REFUSE_OLD_WRITER};

      ALTER TABLE run_records ADD COLUMN agent TEXT;
      ALTER TABLE run_records ADD COLUMN updated_at REAL;
      -- The same as updated_at, but -Infinity while the run is running, so that most appends leave its index alone.
      ALTER TABLE run_records ADD COLUMN idle_since REAL;
      ALTER TABLE run_records ADD COLUMN due_at REAL;
      ALTER TABLE run_records ADD COLUMN has_driver INTEGER NOT NULL DEFAULT 0;
      ALTER TABLE run_records ADD COLUMN wait_keys TEXT NOT NULL DEFAULT '[]';
      CREATE TABLE labels (label TEXT NOT NULL, run INTEGER NOT NULL, PRIMARY KEY (label, run)) STRICT, WITHOUT ROWID;
      CREATE TABLE waits (key TEXT NOT NULL, run INTEGER NOT NULL, PRIMARY KEY (key, run)) STRICT, WITHOUT ROWID;
      CREATE TABLE posts (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        run_id TEXT,
        subject TEXT NOT NULL,
        post TEXT NOT NULL,
        UNIQUE (key, id)
      ) STRICT;
      CREATE INDEX posts_in_order ON posts (key, seq);
      CREATE TABLE post_ids (key TEXT NOT NULL, id TEXT NOT NULL, run_id TEXT, PRIMARY KEY (key, id)) STRICT, WITHOUT ROWID;
      CREATE INDEX post_ids_by_run ON post_ids (run_id, key) WHERE run_id IS NOT NULL;
      -- Sessions whose messages need a run, each with the agent that its oldest message is for.
      CREATE TABLE unattended (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, agent TEXT) STRICT;
      CREATE INDEX unattended_by_agent ON unattended (agent, seq);
      CREATE TABLE snapshots (session TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;`);
    indexSummaries(db);
    db.exec(`
      CREATE INDEX runs_by_agent ON run_records (agent, seq);
      CREATE INDEX runs_by_age ON run_records (idle_since);
      CREATE INDEX runs_due ON run_records (agent, due_at) WHERE due_at IS NOT NULL AND has_driver = 0;
      CREATE INDEX labels_by_run ON labels (run);
      CREATE INDEX waits_by_run ON waits (run);`);
  },
];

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
export function migrate(db: DatabaseSync, path: string): void {
  for (const migration of MIGRATIONS.slice(versionOf(db, path))) {
    if (typeof migration === 'string') db.exec(migration);
    else migration(db);
  }
  db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
}

// Inboxes, due work, further filters and snapshots, and all content moved into `texts`.
// Agents, and the ids and subjects of posts are kept as JSON text, which can hold any string.
import type { RunSummary } from 'turnloop/core';
import type { Connection } from '../connection.ts';
import { hashOf, tagsOf } from '../tags.ts';
import { saveText } from '../texts.ts';

const TABLES = `
  CREATE TABLE texts (id INTEGER PRIMARY KEY, body ANY NOT NULL) STRICT;
  CREATE TABLE free_texts (size INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (size, id)) STRICT, WITHOUT ROWID;
  CREATE TABLE run_records (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session TEXT,
    status TEXT NOT NULL,
    pending INTEGER NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0,
    length INTEGER NOT NULL,
    text_id INTEGER NOT NULL,
    agent TEXT NOT NULL,
    updated_at REAL NOT NULL,
    -- The same as updated_at, but -Infinity while the run is running, so that most appends leave its index alone.
    idle_since REAL NOT NULL,
    due_at REAL,
    has_driver INTEGER NOT NULL DEFAULT 0,
    tags TEXT NOT NULL
  ) STRICT;
  CREATE TABLE entry_records (
    run INTEGER NOT NULL, position INTEGER NOT NULL, text_id INTEGER NOT NULL, PRIMARY KEY (run, position)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE payload_records (hash TEXT PRIMARY KEY, text_id INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE labels (label TEXT NOT NULL, run INTEGER NOT NULL, PRIMARY KEY (label, run)) STRICT, WITHOUT ROWID;
  CREATE TABLE tags (tag TEXT NOT NULL, run INTEGER NOT NULL, PRIMARY KEY (tag, run)) STRICT, WITHOUT ROWID;
  CREATE TABLE posts (
    seq INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    run_id TEXT,
    subject TEXT NOT NULL,
    text_id INTEGER NOT NULL,
    UNIQUE (key, id)
  ) STRICT;
  CREATE TABLE post_ids (key TEXT NOT NULL, id TEXT NOT NULL, run_id TEXT, PRIMARY KEY (key, id)) STRICT, WITHOUT ROWID;
  -- Sessions whose messages need a run, each with the agent that its oldest message is for.
  CREATE TABLE unattended (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, agent TEXT) STRICT;
  CREATE TABLE snapshots (session TEXT PRIMARY KEY, text_id INTEGER NOT NULL) STRICT, WITHOUT ROWID;`;

const INDEXES = `
  CREATE INDEX runs_by_status ON run_records (status, seq);
  CREATE INDEX runs_by_session ON run_records (session, seq) WHERE session IS NOT NULL;
  CREATE INDEX runs_pending ON run_records (seq) WHERE pending = 1;
  CREATE INDEX runs_by_agent ON run_records (agent, seq);
  CREATE INDEX runs_by_age ON run_records (idle_since);
  CREATE INDEX runs_due ON run_records (agent, due_at) WHERE due_at IS NOT NULL AND has_driver = 0;
  CREATE INDEX labels_by_run ON labels (run);
  CREATE INDEX tags_by_run ON tags (run);
  CREATE INDEX posts_in_order ON posts (key, seq);
  CREATE INDEX post_ids_by_run ON post_ids (run_id, key) WHERE run_id IS NOT NULL;
  CREATE INDEX unattended_by_agent ON unattended (agent, seq);`;

/** A process of version 0.1 may still have the file open. It can read these views of its tables, but not write. */
const OLD_TABLES = {
  runs: 'seq, r.id, session, status, pending, cancelled, length, rtrim(body) AS summary FROM run_records r',
  entries: 'run, position, rtrim(body) AS body FROM entry_records',
  payloads: 'hash, rtrim(body) AS body FROM payload_records',
};
const REFUSAL = 'a newer turnloop has migrated this file, so this one cannot write to it. Upgrade turnloop';

/** SQLite's JSON functions do not keep every string as it is, so the summaries are read here. */
function moveRuns(db: Connection): void {
  for (const { seq, summary } of db.iterate<{ seq: number; summary: string }>('SELECT seq, summary FROM runs')) {
    const run = JSON.parse(summary) as RunSummary;
    const { agent, status, updatedAt, interruptions, metadata = {} } = run;
    const tags = tagsOf(run);
    const expiry = interruptions.reduce((first, { expiresAt = Infinity }) => Math.min(first, expiresAt), Infinity);
    const dueAt = status === 'ready' ? updatedAt : status === 'interrupted' && expiry < Infinity ? expiry : null;
    const idleSince = status === 'running' ? -Infinity : updatedAt;
    const kept = 'seq, id, session, status, pending, cancelled, length';
    const sql = `INSERT INTO run_records (${kept}, text_id, agent, updated_at, idle_since, due_at, tags)
      SELECT ${kept}, ?, ?, ?, ?, ?, ? FROM runs WHERE seq = ?`;
    db.run(sql, saveText(db, summary), JSON.stringify(agent), updatedAt, idleSince, dueAt, JSON.stringify(tags), seq);
    for (const tag of tags) db.run('INSERT INTO tags VALUES (?, ?)', tag, seq);
    for (const label of Object.entries(metadata)) db.run('INSERT INTO labels VALUES (?, ?)', hashOf(...label), seq);
  }
}

export function addService(db: Connection): void {
  db.exec(TABLES);
  moveRuns(db);
  for (const row of db.iterate<{ run: number; position: number; body: string }>('SELECT * FROM entries'))
    db.run('INSERT INTO entry_records VALUES (?, ?, ?)', row.run, row.position, saveText(db, row.body));
  for (const row of db.iterate<{ hash: string; body: string }>('SELECT * FROM payloads'))
    db.run('INSERT INTO payload_records VALUES (?, ?)', row.hash, saveText(db, row.body));
  for (const [name, columns] of Object.entries(OLD_TABLES)) {
    db.exec(`DROP TABLE ${name}; CREATE VIEW ${name} AS SELECT ${columns} JOIN texts ON texts.id = text_id`);
    for (const change of ['insert', 'update', 'delete']) {
      const trigger = `CREATE TRIGGER refuse_${change}_${name} INSTEAD OF ${change} ON ${name}`;
      db.exec(`${trigger} BEGIN SELECT RAISE(ABORT, '${REFUSAL}'); END`);
    }
  }
  db.exec(INDEXES);
}

/** Runs, their entries and payloads, and leases. */
export const RUNS: string = `CREATE TABLE runs (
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
   CREATE TABLE leases (key TEXT PRIMARY KEY, owner TEXT NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;`;

import type { Lease } from 'turnloop/core';
import type { Connection } from './connection.ts';

export const SESSION_PREFIX = 'session:';

/** SQL for the lease key of the run `r`. */
export const KEY_OF_RUN: string = `coalesce('${SESSION_PREFIX}' || r.session, 'run:' || r.id)`;

export function acquire(db: Connection, { key, owner, ms }: Lease): boolean {
  const now = Date.now();
  const sql =
    'INSERT INTO leases VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET owner = excluded.owner, until = excluded.until WHERE until <= ?';
  return db.run(sql, key, owner, now + ms, now) > 0;
}

/** Gives false if the lease is someone else's. */
export const extend = (db: Connection, { key, owner, ms }: Lease): boolean =>
  db.run('UPDATE leases SET until = ? WHERE key = ? AND owner = ?', Date.now() + ms, key, owner) > 0;

export const release = (db: Connection, { key, owner }: Lease): void =>
  void db.run('DELETE FROM leases WHERE key = ? AND owner = ?', key, owner);

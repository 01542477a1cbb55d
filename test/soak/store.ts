import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';

/** A process that is frozen in the middle of a write keeps SQLite's lock, and the others have to wait for it. */
export const openStore = (database) =>
  database.startsWith('postgres:') ? postgresStore(database) : sqliteStore(database, { busyTimeoutMs: 30_000 });

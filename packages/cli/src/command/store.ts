import { statSync } from 'node:fs';
import { type RunStore, TurnloopError } from 'turnloop/core';
import { configError } from 'turnloop/internal';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';

/** Anything that may be a connection string, however mistyped. Such a text is never printed. */
export const isUrl = (location: string): boolean => /^[a-z][\w+.-]+:|:.*@|password=/i.test(location);

export interface OpenStore {
  store: RunStore & { close(): unknown };
  name: string;
}

export function openStore(location: string | undefined): OpenStore {
  if (!location) throw configError('No store is named. Add --db <file or postgres:// URL>, or set TURNLOOP_DB.');
  // A person is waiting, so a server that is away is reported, not waited for.
  if (/^postgres(ql)?:/.test(location))
    return { store: postgresStore(location, { retryMs: 0, timeoutMs: 10_000 }), name: 'PostgreSQL' };
  const file = statSync(location, { throwIfNoEntry: false });
  // Opening a missing or empty file would make a store of it.
  if (file?.isFile() && file.size > 0) return { store: sqliteStore(location), name: location };
  if (isUrl(location)) throw configError('The store is neither a file nor a URL that starts with postgres://.');
  const problem = !file ? 'does not exist' : file.isFile() ? 'is empty' : 'is not a file';
  throw new TurnloopError(
    'store_failed',
    `"${location}" ${problem}. Name the file that your application passes to sqliteStore().`,
  );
}

// What one part of the soak runs on: a store, and Temporal if it drives the runs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { hasTemporal, startTemporal } from '../support/temporal.ts';

export async function startServers(part) {
  if (part === 'sqlite') {
    const dir = mkdtempSync(join(tmpdir(), 'turnloop-soak-'));
    return { database: join(dir, 'runs.db'), stop: async () => rmSync(dir, { recursive: true, force: true }) };
  }
  if (!hasPostgres || (part === 'temporal' && !hasTemporal))
    throw new Error(`The part "${part}" lacks a server. docs/deployment.md says how to get them.`);
  const postgres = await startPostgres();
  const temporal = part === 'temporal' ? await startTemporal() : undefined;
  return { database: postgres.url, postgres, temporal, stop: () => Promise.all([temporal?.stop(), postgres.stop()]) };
}

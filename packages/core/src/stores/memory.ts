import type { Entry } from '../journal/entries.ts';
import type { Lease, LeaseStatus, RunStore, RunSummary } from './store.ts';

interface StoredRun {
  entries: string[];
  summary: RunSummary;
  cancelled: boolean;
}

/** A store that lasts as long as the process. It keeps every run until that run is deleted. */
export function memoryStore(): RunStore {
  const runs = new Map<string, StoredRun>();
  const leases = new Map<string, { owner: string; until: number }>();
  const holds = ({ key, owner }: Lease): boolean => leases.get(key)?.owner === owner;
  const extend = ({ key, owner, ms }: Lease): void => void leases.set(key, { owner, until: Date.now() + ms });
  const statusOf = (runId: string): LeaseStatus => (runs.get(runId)?.cancelled ? 'cancelled' : 'held');

  return {
    async acquire(lease) {
      if ((leases.get(lease.key)?.until ?? 0) > Date.now()) return false;
      extend(lease);
      return true;
    },
    async renew(lease, runId) {
      if (!holds(lease)) return 'lost';
      extend(lease);
      return statusOf(runId);
    },
    async release(lease) {
      if (holds(lease)) leases.delete(lease.key);
    },
    async append(lease, { position, entries, summary }) {
      const run = runs.get(summary.runId) ?? { entries: [], summary, cancelled: false };
      if (!holds(lease) || run.entries.length !== position) return 'lost';
      for (const text of entries.map((entry) => JSON.stringify(entry))) run.entries.push(text);
      run.summary = JSON.parse(JSON.stringify(summary)) as RunSummary;
      runs.set(summary.runId, run);
      return statusOf(summary.runId);
    },
    async read(runId, from = 0) {
      return (runs.get(runId)?.entries ?? []).slice(from).map((text) => JSON.parse(text) as Entry);
    },
    async list({ status, session, pending, before, limit }) {
      const all = Array.from(runs.values(), (run) => run.summary);
      const end =
        before === undefined
          ? all.length
          : Math.max(
              0,
              all.findIndex((run) => run.runId === before),
            );
      const matches = (run: RunSummary): boolean =>
        (status ?? run.status) === run.status &&
        (session ?? run.session) === run.session &&
        !(pending && run.interruptions.length === 0);
      return structuredClone(all.slice(0, end).filter(matches).reverse().slice(0, limit));
    },
    async requestCancel(runId) {
      const run = runs.get(runId);
      if (run) run.cancelled = true;
    },
    async delete(runId) {
      runs.delete(runId);
    },
  };
}

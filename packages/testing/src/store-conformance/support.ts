import assert from 'node:assert/strict';
import type { Batch, Entry, Interruption, Lease, LeaseStatus, Post, RunStore, StoredSummary } from 'turnloop/core';

export type FullStore = Required<RunStore>;
export type Checks<Store = RunStore> = Record<string, (store: Store) => Promise<void>>;
type Fields = Partial<StoredSummary>;

/** Text that databases tend to refuse, change or run. */
export const AWKWARD = 'nul \0 lone \ud800 \\u0000 é😀 "\'; -- \r\n\\';

export const newId = (): string => crypto.randomUUID();
export const note = (instructions: string): Entry => ({ type: 'configured', instructions, at: 1 });
export const leaseOn = (key: string, ms: number = 60_000): Lease => ({ key, owner: newId(), ms });
export const idsOf = (runs: StoredSummary[]): string[] => runs.map((run) => run.runId);
export const approval = (id: string): Interruption => ({ id, kind: 'approval', agent: 'a' });

export const message = (fields: Partial<Post> = {}): Post => ({
  id: newId(),
  kind: 'message',
  subject: 'a',
  at: 5,
  body: '"hello"',
  ...fields,
});
export const signal = (runId: string, subject: string): Post => message({ kind: 'signal', runId, subject });
export const decision = (runId: string, subject: string): Post => message({ kind: 'decision', runId, subject });

const summaryWith = (fields: Fields): StoredSummary => ({
  runId: newId(),
  agent: 'a',
  status: 'running',
  createdAt: 1,
  updatedAt: 2,
  interruptions: [],
  ...fields,
});

interface Writer {
  runId: string;
  lease: Lease;
  summary: StoredSummary;
  append: (position: number, entries: Entry[], change?: Fields, as?: Lease) => Promise<LeaseStatus>;
}

/** A run that is not saved yet, and a lease on it. */
export async function writer(store: RunStore, fields: Fields = {}, ms?: number): Promise<Writer> {
  const summary = summaryWith(fields);
  const lease = leaseOn(`run:${summary.runId}`, ms);
  assert.equal(await store.acquire(lease), true);
  return {
    runId: summary.runId,
    lease,
    summary,
    append: (position, entries, change = {}, as = lease) =>
      store.append(as, { position, entries, summary: { ...summary, ...change } }),
  };
}

export interface HeldRun {
  runId: string;
  key: string;
  lease: Lease;
  summary: StoredSummary;
  /** Appends at the run's end: one entry, unless the batch gives others. */
  save: (change?: Fields, batch?: Partial<Batch>) => Promise<LeaseStatus>;
}

/** A run that is not saved yet, under the lease that a runner would take: its session's, if it has one. */
export async function newRun(store: RunStore, fields: Fields = {}, ms?: number): Promise<HeldRun> {
  const summary = summaryWith(fields);
  const key = summary.session === undefined ? `run:${summary.runId}` : `session:${summary.session}`;
  const lease = leaseOn(key, ms);
  assert.equal(await store.acquire(lease), true);
  let length = 0;
  async function save(change: Fields = {}, rest: Partial<Batch> = {}): Promise<LeaseStatus> {
    const batch = { position: length, entries: [note(String(length))], summary: { ...summary, ...change }, ...rest };
    const status = await store.append(lease, batch);
    if (status !== 'lost') length += batch.entries.length;
    return status;
  }
  return { runId: summary.runId, key, lease, summary, save };
}

/** A saved run of one entry, whose lease is still held. */
export async function heldRun(store: RunStore, fields: Fields = {}, ms?: number): Promise<HeldRun> {
  const run = await newRun(store, fields, ms);
  assert.equal(await run.save(), 'held');
  return run;
}

/** A saved run of one entry, whose lease is free. */
export async function idleRun(store: RunStore, fields: Fields = {}): Promise<HeldRun> {
  const run = await heldRun(store, fields);
  await store.release(run.lease);
  return run;
}

/** The ids of the runs, and the sessions, that a worker with this agent could take up. */
export async function dueFor(store: FullStore, agent: string): Promise<{ runs: string[]; sessions: string[] }> {
  const { runs, sessions } = await store.due({ agents: [agent], now: 1_000, limit: 99, except: [] });
  return { runs: idsOf(runs), sessions };
}

import type { Entry, Interruption } from '../journal/entries.ts';
import type { RunStatus } from '../journal/view.ts';

/** What a store keeps beside a journal, so that runs can be listed without being read. */
export interface RunSummary {
  runId: string;
  /** The agent that the run began with, which is the one to resume it with. */
  agent: string;
  /** A run whose process died stays `running` until it is resumed. */
  status: RunStatus;
  session?: string | undefined;
  metadata?: Record<string, string> | undefined;
  /** Milliseconds since the epoch. */
  createdAt: number;
  updatedAt: number;
  interruptions: Interruption[];
}

export interface RunQuery {
  status?: RunStatus;
  session?: string;
  /** Only runs with interruptions that await a decision. */
  pending?: boolean;
  /** The `runId` that the page before ended with. */
  before?: string;
  limit?: number;
}

/** The right to write under `key`, which stands for one run or one whole session. */
export interface Lease {
  key: string;
  owner: string;
  ms: number;
}

/** `cancelled` means that the lease is held, and that someone has asked for the run to stop. */
export type LeaseStatus = 'held' | 'cancelled' | 'lost';

export interface Batch {
  /** How many entries the writer believes the run has. At 0, the run is created. */
  position: number;
  entries: readonly Entry[];
  summary: RunSummary;
}

/** Where journals live. `storeConformance` in `turnloop/testing` checks an implementation. */
export interface RunStore {
  /** Takes the lease, if nobody has it or it has expired. */
  acquire(lease: Lease): Promise<boolean>;
  /** Extends the lease. An expired lease is still held for as long as nobody else has taken it. */
  renew(lease: Lease, runId: string): Promise<LeaseStatus>;
  /** Frees the lease, unless it is someone else's by now. */
  release(lease: Lease): Promise<void>;
  /** Saves the batch durably, all or nothing. Gives `lost`, and saves nothing, if the lease or the position is wrong. */
  append(lease: Lease, batch: Batch): Promise<LeaseStatus>;
  /** The entries from a position on. An unknown run has none. */
  read(runId: string, from?: number): Promise<Entry[]>;
  /** Newest first, in the order in which the store created them. */
  list(query: RunQuery & { limit: number }): Promise<RunSummary[]>;
  /** Marks an existing run, so that `renew` and `append` give `cancelled` from now on. */
  requestCancel(runId: string): Promise<void>;
  delete(runId: string): Promise<void>;
}

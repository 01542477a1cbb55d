import { messageOf, TurnloopError } from '../errors.ts';
import type { Batch, Lease, LeaseStatus, RunStore } from './store.ts';

export const DEFAULT_LEASE_MS = 15_000;
/** Renewal also brings news of a cancellation, so it is never rarer than this. */
const MAX_RENEWAL_MS = 1_000;

/** Gives any failure of a store one code. */
export async function inStore<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TurnloopError) throw error;
    throw new TurnloopError('store_failed', `The store failed: ${messageOf(error)}. Mend it, then resume the run.`, {
      cause: error,
    });
  }
}

/** Leases that a failing store would not free. Their own process need not wait for them to expire. */
const unreleased = new WeakMap<RunStore, Map<string, Lease>>();

/** A lease that renews itself until it is released, so that a slow tool is not taken for a dead process. */
export class HeldLease {
  /** Told when the lease is lost or the run is cancelled. */
  onStop: ((reason: TurnloopError) => void) | undefined;
  readonly store: RunStore;
  readonly lease: Lease;
  readonly #runId: string;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #released = false;

  /** All the runs of a session share one lease, which is what keeps them from interleaving. */
  static async take(store: RunStore, runId: string, session: string | undefined, ms: number): Promise<HeldLease> {
    const lease = {
      key: session === undefined ? `run:${runId}` : `session:${session}`,
      owner: crypto.randomUUID(),
      ms,
    };
    const stale = unreleased.get(store)?.get(lease.key);
    if (stale) await inStore(() => store.release(stale)).then(() => unreleased.get(store)!.delete(lease.key));
    if (await inStore(() => store.acquire(lease))) return new HeldLease(store, lease, runId);
    const what = session === undefined ? `Run "${runId}"` : `Session "${session}"`;
    const message = `${what} is busy: another caller holds its lease. Try again when it is done, or, if its process died, when its leaseMs has passed.`;
    throw new TurnloopError('run_busy', message);
  }

  private constructor(store: RunStore, lease: Lease, runId: string) {
    this.store = store;
    this.lease = lease;
    this.#runId = runId;
    this.#renewLater();
  }

  #renewLater(): void {
    if (this.#released) return;
    const renew = async (): Promise<void> => {
      // A failed renewal is tried again. Safety rests on `append`, which the store fences.
      const status = await inStore(() => this.store.renew(this.lease, this.#runId)).catch(() => 'held' as const);
      if (!this.#released && !this.#report(status)) this.#renewLater();
    };
    this.#timer = setTimeout(() => void renew(), Math.min(this.lease.ms / 3, MAX_RENEWAL_MS));
  }

  /** Gives the error when the lease is lost. */
  #report(status: LeaseStatus): TurnloopError | undefined {
    if (status === 'cancelled') this.onStop?.(new TurnloopError('cancelled', `Run "${this.#runId}" was cancelled.`));
    if (status !== 'lost') return undefined;
    const message = `Another caller has taken over run "${this.#runId}", so this one stopped. If this process was only stalled, raise leaseMs.`;
    const error = new TurnloopError('lease_lost', message);
    this.onStop?.(error);
    return error;
  }

  async append(batch: Batch): Promise<void> {
    const status = await inStore(() => this.store.append(this.lease, batch));
    // A session's lease also closes the run before ours, and that run's cancellation is not ours.
    const lost = this.#report(status === 'cancelled' && batch.summary.runId !== this.#runId ? 'held' : status);
    if (lost) throw lost;
  }

  async release(): Promise<void> {
    this.#released = true;
    clearTimeout(this.#timer);
    const { store, lease } = this;
    await inStore(() => store.release(lease)).catch(() => {
      unreleased.set(store, (unreleased.get(store) ?? new Map<string, Lease>()).set(lease.key, lease));
    });
  }
}

import { hasCode, TurnloopError } from '../util/errors.ts';
import { sleep, withGrace } from '../util/time.ts';
import { Inbox } from './inbox.ts';
import {
  type Batch,
  inStore,
  isServiceStore,
  type Lease,
  leaseKeyOf,
  type LeaseStatus,
  type RunStore,
} from './store.ts';

export const DEFAULT_LEASE_MS = 15_000;
/** Renewal also brings news of a cancellation, so it is never rarer than this. */
const MAX_RENEWAL_MS = 1_000;
/** An effect starts only if the store has confirmed the lease this recently. */
const FRESH_MS = 50;
const SLOW_ANSWERS = 3;
/** How long a stopped run waits for a store that does not answer. */
export const STORE_GRACE_MS = 1_000;

/** Leases that a failing store would not free. Their own process need not wait for them to expire. */
const unreleased = new WeakMap<RunStore, Map<string, Lease>>();

export const isBusy = (error: unknown): boolean => hasCode(error, 'run_busy');

/** How long an edit waits for another edit, or for a run that is just pausing. */
export const PATIENCE_MS = 2_000;

/** Tries again for as long as the lease is busy, up to `ms`. */
export async function whenFree<T>(ms: number, work: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + ms; ; await sleep(50)) {
    try {
      return await work();
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
    }
  }
}

/** A lease that renews itself until it is released, so that a slow tool is not taken for a dead process. */
export class HeldLease {
  readonly store: RunStore;
  readonly lease: Lease;
  /** Absent for a store without the optional methods. */
  readonly inbox: Inbox | undefined;
  readonly #runId: string;
  #holder: { signal: AbortSignal; stop(reason: TurnloopError): void } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** It is `releasing` while a batch that frees it is on its way. */
  #phase: 'held' | 'releasing' | 'released' = 'held';
  /** When the store last said that the lease is ours, and when it had been asked. */
  #confirmed = { askedAt: 0, answeredAt: 0 };
  #confirming: Promise<void> | undefined;

  /** All the runs of a session share one lease, which is what keeps them from interleaving. */
  static async take(store: RunStore, runId: string, session: string | undefined, ms: number): Promise<HeldLease> {
    const lease = { key: leaseKeyOf({ runId, session }), owner: crypto.randomUUID(), ms };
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
    this.inbox = isServiceStore(store) ? new Inbox(store, lease.key) : undefined;
    this.#runId = runId;
    this.#renewLater();
  }

  /** The holder is stopped when the lease is lost or the run is cancelled. Once stopped, it waits only briefly. */
  holdFor(holder: { signal: AbortSignal; stop(reason: TurnloopError): void }): void {
    this.#holder = holder;
  }

  bounded<T>(work: Promise<T>): Promise<T> {
    return this.#holder ? withGrace(work, this.#holder.signal, STORE_GRACE_MS) : work;
  }

  #renewLater(): void {
    if (this.isReleased) return;
    // A failed renewal is tried again. Safety rests on `append`, which the store fences, and on `confirm`.
    const renew = (): Promise<void> =>
      this.#renew().then(
        () => this.#renewLater(),
        (error: unknown) => (hasCode(error, 'lease_lost') ? undefined : this.#renewLater()),
      );
    this.#timer = setTimeout(() => void renew(), Math.min(this.lease.ms / 3, MAX_RENEWAL_MS));
  }

  async #renew(): Promise<void> {
    const askedAt = Date.now();
    const status = await inStore(() => this.store.renew(this.lease, this.#runId));
    // A renewal that the release overtook is no sign of a lost lease.
    if (this.#phase !== 'held') return;
    if (status === 'lost') throw this.lost();
    this.#heard(status, askedAt);
  }

  #heard(status: LeaseStatus, askedAt: number): void {
    this.#confirmed = { askedAt, answeredAt: Date.now() };
    if (status === 'cancelled')
      this.#holder?.stop(new TurnloopError('cancelled', `Run "${this.#runId}" was cancelled.`));
  }

  /** Stops the holder, and gives the reason. */
  lost(): TurnloopError {
    const message = `Another caller has taken over run "${this.#runId}", so this one stopped. If this process was only stalled, raise leaseMs.`;
    const error = new TurnloopError('lease_lost', message);
    this.#holder?.stop(error);
    return error;
  }

  /**
   * False after the process was blocked or frozen, when someone else may have the run by now. A slow answer stops
   * counting after a few `renewals`, since a store that is slower than its leases would otherwise never start anything.
   */
  isFresh(renewals: number): boolean {
    const { askedAt, answeredAt } = this.#confirmed;
    const now = Date.now();
    return now - answeredAt <= FRESH_MS && !(renewals < SLOW_ANSWERS && now - askedAt >= this.lease.ms);
  }

  confirm(): Promise<void> {
    return (this.#confirming ??= this.bounded(this.#renew()).finally(() => (this.#confirming = undefined)));
  }

  /** Whether the batch was saved. */
  async append(batch: Batch): Promise<boolean> {
    const askedAt = Date.now();
    if (batch.release) this.#phase = 'releasing';
    let status: LeaseStatus | undefined;
    try {
      status = await this.bounded(inStore(() => this.store.append(this.lease, batch)));
    } finally {
      if (batch.release && status === 'held') this.#stop();
      else if (this.#phase === 'releasing') this.#phase = 'held';
    }
    // A session's lease also writes to other runs than ours, and their cancellation is not ours.
    if (status !== 'lost') this.#heard(batch.summary.runId === this.#runId ? status : 'held', askedAt);
    return status !== 'lost';
  }

  /** Deletes runs in this order. Throws if the lease was lost meanwhile, as the store will then have kept some. */
  async deleteRuns(runIds: readonly string[]): Promise<void> {
    for (const runId of runIds) await inStore(() => this.store.delete(runId, this.lease));
    await this.confirm();
  }

  #stop(): void {
    this.#phase = 'released';
    clearTimeout(this.#timer);
    this.inbox?.close();
  }

  get isReleased(): boolean {
    return this.#phase === 'released';
  }

  async release(): Promise<void> {
    if (this.isReleased) return;
    this.#stop();
    const { store, lease } = this;
    await this.bounded(inStore(() => store.release(lease))).catch(() => {
      unreleased.set(store, (unreleased.get(store) ?? new Map<string, Lease>()).set(lease.key, lease));
    });
  }
}

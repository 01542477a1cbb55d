// The SQL that the stored functions share.

/** A function plans once and keeps the plan. One made while a table was small must not scan it once it has grown. */
export const ON_INDEXES: string =
  'LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off';

/**
 * Whatever writes under a lease key first takes this lock, which lasts until the commit. It needs no row, so it also
 * serves a session that has no run yet. Each later statement then sees all that the lock's last holder wrote.
 * Locks are taken in one order everywhere: the key, the run, the lease, then payloads by hash.
 */
export const LOCK_KEY: string = `PERFORM pg_advisory_xact_lock(${0x746e6c70}, hashtext(_key))`;

/** Someone acts on the strength of this commit, so it must reach the disk. */
export const BE_DURABLE: string = `IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF`;

export const KEY_OF_RUN: string = `coalesce('session:' || r.session, 'run:' || r.id)`;
export const isFree = (key: string): string =>
  `coalesce((SELECT l.expires_at <= clock_timestamp() FROM turnloop_leases l WHERE l.key = ${key}), true)`;

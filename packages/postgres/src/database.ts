import { setTimeout as sleep } from 'node:timers/promises';
import { TurnloopError } from 'turnloop/core';
import { importPeer, messageOf } from 'turnloop/internal';
import { migrate } from './schema.ts';

/** The part of a `pg.Pool` that the store uses. */
export interface PostgresPool {
  readonly totalCount: number;
  readonly ending?: boolean;
  query(config: { text: string; values?: unknown[] }): Promise<{ rows: unknown[] }>;
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
  end(): Promise<void>;
}

/** Transient SQLSTATEs: a broken connection, a conflict, no free connection, a restart, a demoted primary. */
const TRANSIENT_STATE = /^(08|40001|40P01|53300|57P0[1235]|25006)/;
const REMEDIES: [RegExp, string][] = [
  [/^28/, 'Check the user and the password'],
  [/^3D000/, 'Create the database'],
  [/^(42501|3F000)/, 'Grant this role the turnloop_ tables, or a schema in which to create them'],
  [/^0A000/, 'Change that setting'],
  [/^22P05/, 'Use a database whose encoding is UTF8'],
  [/^25006/, 'Connect to the primary server'],
  [/^53100/, 'Free some space on its disk'],
  [/^53300/, 'Raise max_connections, or use smaller pools'],
];

/** pgbouncer gives all its own errors this one SQLSTATE, so only their words tell a refusal from an outage. */
const POOLER_STATE = '08P01';
const POOLER_REFUSALS: [RegExp, string][] = [
  [/auth\w* failed|no such user|login rejected|not allowed|SSL required|certificate/i, '28000'],
  [/no such database|database .*does not exist/i, '3D000'],
  [/unsupported startup parameter/i, '0A000'],
];

/** The SQLSTATE, when the error is the server's answer. */
function stateOf(error: unknown): string | undefined {
  const { severity, code } = Object(error) as { severity?: string; code?: string };
  if (severity === undefined) return undefined;
  return (code === POOLER_STATE && POOLER_REFUSALS.find(([words]) => words.test(messageOf(error)))?.[1]) || code;
}

function explain(error: unknown): TurnloopError {
  if (error instanceof TurnloopError) return error;
  const remedy =
    REMEDIES.find(([states]) => states.test(stateOf(error) ?? ''))?.[1] ??
    'Check the address, and that the server is running';
  // A host with several addresses fails once for each.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return new TurnloopError('store_failed', `The PostgreSQL store failed: ${cause}. ${remedy}, then try again.`, {
    cause: error,
  });
}

/**
 * Runs single statements, each safe to repeat, and repeats them through an outage. No transaction spans two messages,
 * so a process that freezes holds no lock, and any connection pooler will do.
 */
export class Database {
  readonly #source: string | PostgresPool;
  readonly #retryMs: number;
  readonly #timeoutMs: number;
  #pool: Promise<PostgresPool> | undefined;
  #migration: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #hasAnswered = false;
  /** An idle connection that breaks is dropped by the pool. Without a listener, it would also end the process. */
  readonly #ignore = (): void => {};

  constructor(source: string | PostgresPool, retryMs: number, timeoutMs: number) {
    this.#source = source;
    this.#retryMs = retryMs;
    this.#timeoutMs = timeoutMs;
  }

  async #open(): Promise<PostgresPool> {
    let pool = this.#source;
    if (typeof pool === 'string') {
      const { default: pg } = await importPeer('postgresStore', 'pg', () => import('pg'));
      pool = new pg.Pool({
        connectionString: pool,
        connectionTimeoutMillis: this.#timeoutMs,
        fallback_application_name: 'turnloop',
        allowExitOnIdle: true,
      });
    }
    pool.on('error', this.#ignore);
    return pool;
  }

  /** Before the server has ever answered, silence more likely means a wrong address than an outage. */
  #isTransient(error: unknown): boolean {
    // A value too large to encode stays so.
    if (error instanceof RangeError) return false;
    const state = stateOf(error);
    return state === undefined ? this.#hasAnswered : TRANSIENT_STATE.test(state);
  }

  async #send(text: string, values: unknown[] | undefined, retryMs: number): Promise<unknown[]> {
    const config = { text, values, query_timeout: this.#timeoutMs };
    for (let deadline: number | undefined, delay = 10; ; delay = Math.min(delay * 2, 500)) {
      const pool = this.#closing ? undefined : await (this.#pool ??= this.#open());
      if (!pool || pool.ending)
        throw new TurnloopError('store_failed', 'The PostgreSQL store is closed. Open a new one.');
      try {
        const { rows } = await pool.query({ ...config });
        this.#hasAnswered = true;
        return rows;
      } catch (error) {
        this.#hasAnswered ||= stateOf(error) !== undefined;
        deadline ??= performance.now() + retryMs;
        if (!this.#isTransient(error) || performance.now() >= deadline) throw error;
        await sleep(delay * (0.5 + Math.random()));
      }
    }
  }

  async query<Row>(text: string, values: unknown[], maxRetryMs: number = Infinity): Promise<Row[]> {
    try {
      await (this.#migration ??= migrate((sql) => this.#send(sql, undefined, this.#retryMs)).catch((error: unknown) => {
        this.#migration = undefined;
        throw error;
      }));
      return (await this.#send(text, values, Math.min(this.#retryMs, maxRetryMs))) as Row[];
    } catch (error) {
      throw explain(error);
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#end());
  }

  async #end(): Promise<void> {
    const pool = await this.#pool?.catch(() => undefined);
    if (pool === this.#source) pool.off('error', this.#ignore);
    else await pool?.end();
  }
}

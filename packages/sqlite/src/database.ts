import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { TurnloopError } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { isCurrent, migrate, versionOf } from './schema.ts';

const SQLITE_BUSY = 5;
const REMEDIES: Record<number, string> = {
  [SQLITE_BUSY]: 'Another process keeps the file locked. Stop it, or raise busyTimeoutMs',
  8: 'The file is read-only. Make it and its folder writable',
  10: 'The disk may be full or failing. Check it',
  11: 'The file is damaged. Restore it from a backup',
  13: 'The disk is full. Free some space',
  14: 'Check that its folder exists and is writable',
  26: 'The file is not a SQLite database. Choose another path',
};

const codeOf = (error: unknown): number => ((error as { errcode?: number } | undefined)?.errcode ?? 0) & 0xff;

/** One connection. It waits for locks without blocking the event loop, and explains what fails. */
export class Database {
  readonly #path: string;
  readonly #db: DatabaseSync;
  readonly #busyTimeoutMs: number;
  readonly #synchronous: string;
  readonly #statements = new Map<string, StatementSync>();
  #isReady = false;
  #isDurable: boolean | undefined;

  constructor(path: string, busyTimeoutMs: number, synchronous: string) {
    this.#path = path;
    this.#busyTimeoutMs = busyTimeoutMs;
    this.#synchronous = synchronous;
    const sqlite = process.getBuiltinModule?.('node:sqlite');
    if (!sqlite)
      throw new TurnloopError('missing_dependency', 'sqliteStore needs node:sqlite. Use Node 22.13 or later.');
    try {
      this.#db = new sqlite.DatabaseSync(path);
    } catch (error) {
      throw this.#explain(error);
    }
    try {
      this.#prepare();
    } catch (error) {
      // While another process is setting the file up, the first operation finishes the job.
      if (codeOf(error) === SQLITE_BUSY) return;
      this.close();
      throw this.#explain(error);
    }
  }

  #prepare(): void {
    const version = versionOf(this.#db, this.#path);
    // Without secure_delete, the text of a deleted run stays in the file's free pages.
    this.#db.exec('PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON');
    if (!isCurrent(version)) this.#transact('BEGIN IMMEDIATE', () => migrate(this.#db));
    this.#isReady = true;
  }

  #explain(error: unknown): TurnloopError {
    if (error instanceof TurnloopError) return error;
    const remedy = REMEDIES[codeOf(error)];
    const message = `The SQLite store "${this.#path}" failed: ${messageOf(error)}.${remedy ? ` ${remedy}, then try again.` : ''}`;
    return new TurnloopError('store_failed', message, { cause: error });
  }

  #statement(sql: string): StatementSync {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#db.prepare(sql));
    return this.#statements.get(sql)!;
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.#statement(sql).run(...values).changes as number;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  #transact<T>(begin: string, work: () => T): T {
    this.run(begin);
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      try {
        this.run('ROLLBACK');
      } catch {
        // Some failures, such as a full disk, roll back by themselves.
      }
      throw error;
    }
  }

  /** A `write` is on the disk when it returns. A `lease` need not be: a power cut ends its holder anyway. */
  async transaction<T>(kind: 'read' | 'write' | 'lease', work: () => T): Promise<T> {
    for (let deadline: number | undefined, delay = 1; ; delay = Math.min(delay * 2, 25)) {
      try {
        if (!this.#isReady) this.#prepare();
        if (kind !== 'read' && this.#isDurable !== (kind === 'write')) {
          this.#db.exec(`PRAGMA synchronous = ${kind === 'write' ? this.#synchronous : 'NORMAL'}`);
          this.#isDurable = kind === 'write';
        }
        return this.#transact(kind === 'read' ? 'BEGIN' : 'BEGIN IMMEDIATE', work);
      } catch (error) {
        deadline ??= performance.now() + this.#busyTimeoutMs;
        if (codeOf(error) !== SQLITE_BUSY || performance.now() >= deadline) throw this.#explain(error);
        await sleep(delay * (0.5 + Math.random()));
      }
    }
  }

  close(): void {
    this.#statements.clear();
    if (this.#db.isOpen !== false) this.#db.close();
  }
}

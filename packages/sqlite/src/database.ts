import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { TurnloopError } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { Connection } from './connection.ts';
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

/** The most writes that share a commit, which bounds how long the file is locked. */
const GROUP_SIZE = 256;
const CLEAR_LOG_AGAIN_MS = 1_000;

interface Write {
  /** It may run more than once, so it changes nothing but the database. */
  work: (db: Connection) => unknown;
  isDurable: boolean;
  deadline: number;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

const backOff = (attempt: number): Promise<void> => sleep(Math.min(2 ** attempt, 25) * (0.5 + Math.random()));

/** One file's transactions. It waits for locks without blocking the event loop, and explains what fails. */
export class Database {
  readonly #path: string;
  readonly #db: Connection;
  readonly #busyTimeoutMs: number;
  readonly #synchronous: string;
  #isReady = false;
  #isDurable: boolean | undefined;
  #queue: Write[] = [];
  #isDraining = false;
  #isLogEmpty = false;
  #clearLater: NodeJS.Timeout | undefined;

  constructor(path: string, busyTimeoutMs: number, synchronous: string) {
    this.#path = path;
    this.#busyTimeoutMs = busyTimeoutMs;
    this.#synchronous = synchronous;
    const sqlite = process.getBuiltinModule?.('node:sqlite');
    if (!sqlite)
      throw new TurnloopError('missing_dependency', 'sqliteStore needs node:sqlite. Use Node 22.13 or later.');
    try {
      this.#db = new Connection(new sqlite.DatabaseSync(path));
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
    if (!isCurrent(version)) this.#db.transact('BEGIN IMMEDIATE', () => migrate(this.#db, this.#path));
    // A migration leaves a log as large as the file.
    if (version > 0 && !isCurrent(version)) this.#db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    this.#isReady = true;
  }

  #explain(error: unknown): TurnloopError {
    if (error instanceof TurnloopError) return error;
    const remedy = REMEDIES[codeOf(error)];
    const message = `The SQLite store "${this.#path}" failed: ${messageOf(error)}.${remedy ? ` ${remedy}, then try again.` : ''}`;
    return new TurnloopError('store_failed', message, { cause: error });
  }

  /** Runs `work` on one state of the file. */
  async read<T>(work: (db: Connection) => T): Promise<T> {
    const deadline = performance.now() + this.#busyTimeoutMs;
    for (let attempt = 0; ; attempt++) {
      try {
        if (!this.#isReady) this.#prepare();
        return this.#db.transact('BEGIN', () => work(this.#db));
      } catch (error) {
        if (codeOf(error) !== SQLITE_BUSY || performance.now() >= deadline) throw this.#explain(error);
        await backOff(attempt);
      }
    }
  }

  /**
   * Runs `work`, all or nothing, in one commit with the other writes of this turn of the event loop. `durable` work is
   * on the disk when it returns. A `lease` need not be: a power cut ends its holder anyway.
   */
  write<T>(kind: 'durable' | 'lease', work: (db: Connection) => T): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#queue.push({ work, isDurable: kind === 'durable', deadline: Infinity, resolve, reject });
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    for (let attempt = 0; this.#queue.length > 0;) {
      if (this.#queue[0]!.isDurable) await nextTurn();
      const blocked = this.#commit(this.#queue.splice(0, GROUP_SIZE));
      this.#queue.unshift(...blocked);
      if (blocked.length > 0) await backOff(attempt++);
      else attempt = 0;
    }
    this.#isDraining = false;
  }

  /** Settles the writes, and gives back those that must still wait for another process's lock. */
  #commit(writes: Write[]): Write[] {
    if (writes.length === 0) return [];
    try {
      if (!this.#isReady) this.#prepare();
      const isDurable = writes.some((write) => write.isDurable);
      if (this.#isDurable !== isDurable) {
        this.#db.exec(`PRAGMA synchronous = ${isDurable ? this.#synchronous : 'NORMAL'}`);
        this.#isDurable = isDurable;
      }
      this.#isLogEmpty = false;
      const results = this.#db.transact('BEGIN IMMEDIATE', () => writes.map(({ work }) => work(this.#db)));
      for (const [index, { resolve }] of writes.entries()) resolve(results[index] as never);
      return [];
    } catch (error) {
      const isLocked = codeOf(error) === SQLITE_BUSY;
      // One write's failure must not fail the others.
      if (!isLocked && writes.length > 1) return writes.flatMap((write) => this.#commit([write]));
      const now = performance.now();
      return writes.filter((write) => {
        write.deadline = Math.min(write.deadline, now + this.#busyTimeoutMs);
        if (isLocked && now < write.deadline) return true;
        write.reject(this.#explain(error));
        return false;
      });
    }
  }

  /**
   * Empties the write-ahead log, which keeps old copies of erased rows. A reader in another process can prevent that:
   * it then throws after `waitMs`, and tries again in the background.
   */
  async clearLog(waitMs: number = Infinity): Promise<void> {
    const deadline = performance.now() + Math.min(waitMs, this.#busyTimeoutMs);
    try {
      for (let attempt = 0; ; attempt++) {
        this.#isLogEmpty ||= this.#db.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')!.busy === 0;
        if (this.#isLogEmpty) return;
        if (performance.now() >= deadline) break;
        await backOff(attempt);
      }
    } catch (error) {
      throw this.#explain(error);
    }
    this.#clearLater ??= setTimeout(() => {
      this.#clearLater = undefined;
      this.clearLog(0).catch(() => {});
    }, CLEAR_LOG_AGAIN_MS).unref();
    const message = `The data is deleted, but another process is using "${this.#path}", so a copy remains in its write-ahead log. Stop that process or raise busyTimeoutMs, then delete again.`;
    throw new TurnloopError('store_failed', message);
  }

  close(): void {
    // Writes that are still locked out fail when they are next tried, since the file is closed by then.
    this.#queue = this.#commit(this.#queue);
    clearTimeout(this.#clearLater);
    this.#db.close();
  }
}

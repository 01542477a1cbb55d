import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';

/** Runs SQL at once, and prepares each statement only the first time. */
export class Connection {
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(db: DatabaseSync) {
    this.#db = db;
  }

  #statement(sql: string): StatementSync {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#db.prepare(sql));
    return this.#statements.get(sql)!;
  }

  exec(sql: string): void {
    this.#db.exec(sql);
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.#statement(sql).run(...values).changes as number;
  }

  /** Gives the new row's id. */
  insert(sql: string, ...values: SQLInputValue[]): number {
    return this.#statement(sql).run(...values).lastInsertRowid as number;
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  allNamed<Row>(sql: string, values: Record<string, SQLInputValue>): Row[] {
    return this.#statement(sql).all(values) as Row[];
  }

  iterate<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#statement(sql).iterate(...values) as Iterable<Row>;
  }

  transact<T>(begin: string, work: () => T): T {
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

  close(): void {
    this.#statements.clear();
    if (this.#db.isOpen !== false) this.#db.close();
  }
}

// Runs that append in the same turn of the event loop share a statement, and so a round trip and a commit.
import type { Database } from './database.ts';
import { callOf } from './encoding.ts';

/** Larger groups would leave the pool's other connections idle. */
const MAX_GROUP = 12;

interface Call<Result> extends PromiseWithResolvers<Result> {
  key: string;
  values: unknown[];
}

/** Calls one SQL function, which must be safe to repeat and must lock nothing but what belongs to its key. */
export class GroupedCalls<Result> {
  readonly #db: Database;
  readonly #name: string;
  readonly #waiting: Call<Result>[] = [];

  constructor(db: Database, name: string) {
    this.#db = db;
    this.#name = name;
  }

  async alone(values: unknown[]): Promise<Result> {
    const [row] = await this.#db.query<{ result: Result }>(`SELECT ${callOf(this.#name, values)} AS result`, values);
    return row!.result;
  }

  withOthers(key: string, values: unknown[]): Promise<Result> {
    const call = { key, values, ...Promise.withResolvers<Result>() };
    if (this.#waiting.push(call) === 1) setImmediate(() => this.#flush());
    return call.promise;
  }

  #flush(): void {
    // Every group takes its locks in the order of their keys, so no two deadlock.
    const calls = this.#waiting.splice(0).sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
    while (calls.length > 0) void this.#send(calls.splice(0, MAX_GROUP));
  }

  async #send(calls: Call<Result>[]): Promise<void> {
    if (calls.length > 1) {
      const sql = calls.map(({ values }, at) => callOf(this.#name, values, at * values.length)).join(', ');
      const values = calls.flatMap((call) => call.values);
      const rows = await this.#db
        .query<{ results: Result[] }>(`SELECT ARRAY[${sql}] AS results`, values, 0)
        .catch(() => {});
      if (rows) return calls.forEach((call, at) => call.resolve(rows[0]!.results[at]!));
    }
    // One call's failure must not be the others', so a group that fails is taken apart.
    for (const call of calls) this.alone(call.values).then(call.resolve, call.reject);
  }
}

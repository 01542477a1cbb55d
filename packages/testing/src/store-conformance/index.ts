import assert from 'node:assert/strict';
import type { RunStore } from 'turnloop/core';
import { BATCH_CHECKS } from './batches.ts';
import { INBOX_CHECKS } from './inbox.ts';
import { QUERY_CHECKS } from './queries.ts';
import { RUN_CHECKS } from './runs.ts';
import type { Checks, FullStore } from './support.ts';

export interface ConformanceCase {
  name: string;
  run: () => Promise<void>;
}

const OPTIONAL_METHODS = ['get', 'post', 'readInbox', 'deleteInbox', 'due', 'readSnapshot'] as const;

const missingFrom = (store: RunStore): string[] => OPTIONAL_METHODS.filter((name) => typeof store[name] !== 'function');
const isFull = (store: RunStore): store is FullStore => missingFrom(store).length === 0;

const INTERFACE_CHECKS: Checks = {
  async 'has all of the optional methods, or none'(store) {
    const missing = missingFrom(store);
    const message = `The store has some optional methods but lacks ${missing.join(', ')}. They only work together: add these, or remove the others.`;
    assert.ok(missing.length === 0 || missing.length === OPTIONAL_METHODS.length, message);
  },
};

/**
 * The checks that a store must pass, for any test runner. The store need not be empty. Checks of the optional methods
 * do nothing on a store that has only the first eight.
 *
 * @example
 * for (const { name, run } of storeConformance(() => myStore())) test(name, run);
 */
export function storeConformance(open: () => RunStore | PromiseLike<RunStore>): ConformanceCase[] {
  const required = Object.entries({ ...RUN_CHECKS, ...INTERFACE_CHECKS }).map(([name, check]) => ({
    name,
    run: async () => check(await open()),
  }));
  const optional = Object.entries({ ...BATCH_CHECKS, ...INBOX_CHECKS, ...QUERY_CHECKS }).map(([name, check]) => ({
    name: `with the optional methods, ${name}`,
    async run() {
      const store = await open();
      if (isFull(store)) await check(store);
    },
  }));
  return [...required, ...optional];
}

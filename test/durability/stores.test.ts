import { memoryStore } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { storeConformance } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { scratchDir } from '../support/serve.ts';

/** A store written for the first interface. */
function eightMethods() {
  const optional = ['get', 'post', 'readInbox', 'deleteInbox', 'due', 'readSnapshot'];
  return Object.fromEntries(Object.entries(memoryStore()).filter(([name]) => !optional.includes(name)));
}

describe.each([
  ['a store with only the first eight methods', eightMethods],
  ['memoryStore', memoryStore],
  ['sqliteStore', () => sqliteStore(`${scratchDir()}/runs.db`)],
])('%s', (_name, open) => {
  for (const { name, run } of storeConformance(open)) test(name, run);
});

/** The messages of the checks that a store fails. */
async function failuresOf(open) {
  const outcomes = await Promise.allSettled(storeConformance(open).map(({ run }) => run()));
  return outcomes.flatMap(({ reason }) => reason?.message ?? []);
}

test('a store with only some of the optional methods is told which it lacks', async () => {
  const failures = await failuresOf(() => ({ ...memoryStore(), due: undefined, readSnapshot: undefined }));
  expect(failures).toEqual([expect.stringContaining('lacks due, readSnapshot')]);
});

test.each(['start', 'snapshot', 'release', 'known', 'taken', 'added', 'unattended'])(
  "a store that ignores a batch's %s fails",
  async (field) => {
    const failures = await failuresOf(() => {
      const store = memoryStore();
      const without = (fields) => ({ ...fields, [field]: undefined });
      return {
        ...store,
        append: (lease, batch) => store.append(lease, without({ ...batch, inbox: without(batch.inbox) })),
      };
    });
    expect(failures).not.toEqual([]);
  },
);

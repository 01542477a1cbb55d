import { memoryStore } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { storeConformance } from 'turnloop/testing';
import { describe, test } from 'vitest';
import { scratchDir } from '../support/serve.ts';

describe.each([
  ['memoryStore', memoryStore],
  ['sqliteStore', () => sqliteStore(`${scratchDir()}/runs.db`)],
])('%s', (_name, open) => {
  for (const { name, run } of storeConformance(open)) test(name, run);
});

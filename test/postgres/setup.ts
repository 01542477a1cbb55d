import { Agent, functionTool } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { z } from 'zod';
import { startPostgres } from '../support/postgres.ts';

/** One server for the enclosing suite. */
export function usePostgres() {
  const server = {};
  beforeAll(async () => void Object.assign(server, await startPostgres()));
  afterAll(() => server.stop?.());
  return server;
}

export function open(url, options) {
  const store = postgresStore(url, options);
  onTestFinished(() => store.close());
  return store;
}

export { note } from '../support/stores.ts';

/** A run with its lease taken. */
export async function writer(store, runId = crypto.randomUUID()) {
  const lease = { key: `run:${runId}`, owner: crypto.randomUUID(), ms: 60_000 };
  if (!(await store.acquire(lease))) throw new Error('The lease was refused.');
  const summary = { runId, agent: 'a', status: 'running', createdAt: 1, updatedAt: 1, interruptions: [] };
  return { runId, lease, append: (position, ...entries) => store.append(lease, { position, entries, summary }) };
}

/** An agent that pays once and then reports the tool's result. */
export function cashier(execute, options = {}) {
  const model = scriptedModel(({ input }) => input.at(-1).output ?? toolCall('pay', { cents: 500 }));
  const pay = functionTool({ name: 'pay', parameters: z.object({ cents: z.number() }), execute, ...options });
  return Agent.builder('cashier').model(model).tool(pay).build();
}

// A worker for processes.test.ts to kill. Its model pays once for each message, and tracks a parcel for some.
import { appendFileSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, encrypted, functionTool, Runner, waitFor } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';

const { database, dir, key } = JSON.parse(process.argv[2]);
const parameters = z.object({ order: z.number() });
const isPaid = (order) => readFileSync(`${dir}/ledger`, 'utf8').split('\n').includes(String(order));

const pay = functionTool({
  name: 'pay',
  parameters,
  needsApproval: ({ order }) => order % 3 === 0,
  async execute({ order }) {
    await sleep(20);
    appendFileSync(`${dir}/ledger`, `${order}\n`);
    await sleep(100);
    return `paid ${order}`;
  },
  reconcile: ({ order }) => (order % 2 === 0 && isPaid(order) ? { output: `paid ${order}` } : undefined),
});
const track = functionTool({
  name: 'track',
  parameters,
  sideEffects: 'none',
  execute: ({ order }) => waitFor(`parcel:${order}`),
});

const model = scriptedModel(async ({ input }) => {
  await sleep(30);
  const called = new Set(input.flatMap((item) => (item.name === 'pay' ? JSON.parse(item.arguments).order : [])));
  const orders = input.flatMap((item) =>
    item.role === 'user' && /^\d+$/.test(item.content) ? Number(item.content) : [],
  );
  const calls = orders
    .filter((order) => !called.has(order))
    .flatMap((order) => (order % 5 === 0 ? ['pay', 'track'] : ['pay']).map((name) => toolCall(name, { order })));
  return calls.length > 0 ? calls : 'Done.';
});
const agent = Agent.builder('support').model(model).tool(pay).tool(track).build();

const plain = database.startsWith('postgres:') ? postgresStore(database) : sqliteStore(database);
const store = key ? encrypted(plain, { keyFor: () => Buffer.from(key, 'hex') }) : plain;
const inputGuardrails = [{ name: 'slow', checkText: () => sleep(5) }];
const worker = new Runner({ store, leaseMs: 600, maxTurns: Infinity, inputGuardrails }).work([agent], {
  pollMs: 30,
  maxAttempts: 100,
  onInterruption: ({ id }) => appendFileSync(`${dir}/notices`, `${id}\n`),
  onError: (error) => appendFileSync(`${dir}/errors`, `${error.code}: ${error.message}\n`),
});
process.on('SIGTERM', () => void worker.stop().then(() => process.exit()));
process.on('disconnect', () => process.exit());
process.send('working');

import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, memoryStore, Runner } from 'turnloop';
import { fork, scriptedModel } from 'turnloop/testing';
import { expect, test } from 'vitest';

const echo = ({ input }) => input.flatMap((it) => (it.role === 'user' ? it.content : [])).join(' ');
const agent = Agent.builder('echo').model(scriptedModel(echo)).build();

/** A session with a fork, whose latest run alone is newer than `before`. */
async function forked() {
  const store = memoryStore();
  const runner = new Runner({ store });
  await runner.run(agent, 'a', { session: 'chat' });
  const { runId: session } = await fork((await runner.run(agent, 'b', { session: 'chat' })).runId, { store, turn: 1 });
  await runner.resume(agent, session);
  await sleep(5);
  const before = Date.now();
  await runner.run(agent, 'c', { session });
  return { store, runs: runner.runs, session, before };
}

test('a fork goes on after a prune, which takes its original', async () => {
  const { store, runs, session, before } = await forked();
  for (let round = 0; round < 2; round++) await runs.prune({ before });
  expect(await runs.list({ session: 'chat' })).toEqual([]);
  const uncached = new Runner({ store: { ...store, readSnapshot: async () => undefined } });
  expect((await uncached.run(agent, 'd', { session })).finalOutput).toBe('a b c d');
});

test('a fork, and a fork of that, go on after the original session is deleted', async () => {
  const { store, runs, session } = await forked();
  const second = await fork(session, { store, turn: 1 });
  await runs.deleteSession('chat');
  const uncached = new Runner({ store: { ...store, readSnapshot: async () => undefined } });
  expect((await uncached.run(agent, 'd', { session })).finalOutput).toBe('a b c d');
  await runs.deleteSession(session);
  expect((await uncached.resume(agent, second.runId)).finalOutput).toBe('a b');
});

import { randomBytes } from 'node:crypto';
import { encrypted, memoryStore, waitFor } from 'turnloop';
import { storeConformance, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, collect } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import {
  afterPolls,
  CARD,
  DAY,
  gate,
  moveClock,
  onEveryStore,
  scripted,
  serviceOn,
  until,
  withEightMethods,
} from './support.ts';

const acme = { tenant: 'acme' };
const keyMissing = { code: 'key_missing' };

/** A service whose tenants each have a key in `keys`. */
function sealedService(store, keys = new Map(['acme', 'beta'].map((tenant) => [tenant, randomBytes(32)]))) {
  return { ...serviceOn(encrypted(store, { keyFor: ({ metadata }) => keys.get(metadata?.tenant) })), keys };
}

const refunder = () =>
  scripted(({ input }) => (input.at(-1).output ? 'Done.' : toolCall('refund', { card: CARD })), {
    tools: [spyTool('refund', { needsApproval: true })],
  });

onEveryStore((database) => {
  test('a run that is deleted without its key is not carried out when the key is back', async () => {
    const { runs, keys } = sealedService((await database()).open());
    await runs.send('chat', 'Refund.', { agent: 'support', metadata: acme });
    const [[{ runId }], key] = [await runs.list(), keys.get('acme')];
    keys.delete('acme');
    await runs.delete(runId);
    keys.set('acme', key);
    expect([await runs.list(), await runs.inbox('chat')]).toEqual([[], []]);
  });

  test('deleting a run without its key keeps later messages, and the ids that were delivered', async () => {
    const { runs, keys } = sealedService((await database()).open());
    const send = (id) => runs.send('chat', 'Refund.', { agent: 'support', id, mode: 'queue', metadata: acme });
    for (const id of ['first', 'second']) await send(id);
    const [[{ runId }], key] = [await runs.list(), keys.get('acme')];
    keys.delete('acme');
    await runs.delete(runId);
    keys.set('acme', key);
    await send('first');
    expect((await runs.inbox('chat')).map(({ id }) => id)).toEqual(['second']);
  });

  test('no content is readable at any point of a conversation', async () => {
    const slow = gate();
    const tools = [
      spyTool('refund', { needsApproval: () => ({ reason: CARD }), execute: () => CARD.repeat(2_000) }),
      spyTool('export', { execute: () => slow.pass(CARD) }),
      spyTool('ship', { execute: () => waitFor('parcel') }),
    ];
    const script = [tools.map(({ name }) => toolCall(name, { card: CARD })), CARD, CARD];
    const { agent, asked } = scripted(script, { tools, build: (it) => it.instructions(CARD) });
    const db = await database();
    const { runs, work, settles, errors } = sealedService(db.open());
    const expectSealed = async () => expect(await db.dump()).not.toContain(CARD);
    await runs.send('chat', CARD, { agent, metadata: acme });
    await expectSealed();
    work(agent);
    const pending = await until(async () => (await runs.pending())[0].id && (await runs.pending())[0]);
    expect(pending).toMatchObject({ arguments: { card: CARD }, reason: CARD });
    await expectSealed();
    await runs.send('chat', CARD, { agent, mode: 'queue' });
    await runs.signal(pending.runId, 'parcel', CARD);
    await runs.decide(pending.runId, [approve(pending, { by: CARD, arguments: { card: `${CARD}!` } })]);
    await expectSealed();
    slow.open();
    await settles('chat', 'completed', 'completed');
    await expectSealed();
    expect([asked().at(-1), errors]).toEqual([`user: ${CARD}`, []]);
    expect(await db.dump()).toContain('acme');
    expect(await runs.list({ metadata: acme })).toHaveLength(2);
    expect(JSON.stringify(await collect(runs.follow(pending.runId)))).toContain(CARD);
  });

  test('without its key a run is listed and deleted, and nothing else', async () => {
    const { agent } = refunder();
    const { runner, runs, keys } = sealedService((await database()).open());
    const { interruptions } = await runner.run(agent, 'Go.', { runId: 'chatting', session: 'chat', metadata: acme });
    await runs.send('chat', 'More.', { agent });
    await runs.create(agent, 'Go.', { runId: 'queued', metadata: acme });
    keys.delete('acme');
    expect(await runs.list({ metadata: acme })).toMatchObject([{ status: 'ready' }, { status: 'interrupted' }]);
    expect(JSON.stringify(await runs.pending())).not.toContain(CARD);
    for (const attempt of [
      () => runner.resume(agent, 'chatting'),
      () => runner.run(agent, 'Hi.', { metadata: acme }),
      () => runs.state('queued'),
      () => runs.history('chat'),
      () => runs.decide('chatting', [approve(interruptions[0])]),
      () => runs.signal('chatting', 'parcel', 1),
      () => runs.send('chat', 'Hi.', { agent }),
    ])
      await expect(attempt()).rejects.toMatchObject(keyMissing);
    expect(await runner.check([agent])).toMatchObject([keyMissing, keyMissing]);
    await runs.delete('queued');
    await runs.deleteSession('chat');
    expect(await runs.list()).toEqual([]);
  });

  test('a worker leaves runs whose key it lacks as they are, and serves the others', async () => {
    const { agent } = scripted(() => 'Hello.');
    const db = await database();
    const web = sealedService(db.open());
    for (const runId of ['a', 'b', 'c']) await web.runs.create(agent, 'Hi.', { runId, metadata: acme });
    await web.runs.send('chat', 'Hi.', { agent, metadata: { tenant: 'beta' } });
    const before = await web.runs.list({ metadata: acme });
    const partial = sealedService(db.open(), new Map([['beta', web.keys.get('beta')]]));
    partial.work(agent, { concurrency: 1, maxAttempts: 1 });
    await web.settles('chat', 'completed');
    await afterPolls(partial.store);
    expect(await web.runs.list({ metadata: acme })).toEqual(before);
    web.work(agent);
    for (const runId of ['a', 'b', 'c']) await web.reaches(runId, 'completed');
  });

  test('a session is pruned, and goes on, through a change of key', async () => {
    const { agent, asked } = scripted(() => 'Noted.');
    const db = await database();
    const { runner, runs, keys } = sealedService(db.open());
    const say = (text) => runner.run(agent, text, { session: 'chat', metadata: acme });
    await say(CARD);
    keys.set('acme', [randomBytes(32), keys.get('acme')]);
    moveClock(DAY);
    await say('Two.');
    expect(await runs.prune({ before: Date.now() - DAY / 2 })).toEqual({ deleted: 1 });
    keys.get('acme').pop();
    await say('Three.');
    expect(asked().filter((it) => it.startsWith('user'))).toEqual([`user: ${CARD}`, 'user: Two.', 'user: Three.']);
    expect(await db.dump()).not.toContain(CARD);
  });
});

describe('on any store', () => {
  const key = randomBytes(32);

  test.each([
    ['swapped with its neighbour', (own) => own.with(1, own[2]).with(2, own[1])],
    ['taken from another run', (own, other) => own.with(2, other[2])],
    ['changed', (own) => own.with(2, { ...own[2], sealed: `AAAA${own[2].sealed.slice(4)}` })],
  ])('an entry that was %s does not open', async (_, damage) => {
    const { agent } = refunder();
    const store = memoryStore();
    const { runner } = serviceOn(encrypted(store, { keyFor: () => key }));
    for (const runId of ['a', 'b']) await runner.run(agent, 'Go.', { runId });
    const read = async (_runId, from) => damage(await store.read('a'), await store.read('b')).slice(from);
    const damaged = serviceOn(encrypted({ ...store, read }, { keyFor: () => key }));
    await expect(damaged.runner.resume(agent, 'a')).rejects.toMatchObject(keyMissing);
  });

  test('a runner without encryption refuses a sealed run, and its worker does not harm one', async () => {
    const { agent, model } = scripted(['Hello.']);
    const store = memoryStore();
    const [sealed, plain] = [sealedService(store), serviceOn(store)];
    await sealed.runs.send('chat', 'Hi.', { agent, metadata: acme });
    const run = await sealed.settles('chat', 'ready');
    for (const attempt of [
      () => plain.runner.resume(agent, run.runId),
      () => plain.runs.history('chat'),
      () => plain.runs.inbox('chat'),
    ])
      await expect(attempt()).rejects.toMatchObject(keyMissing);
    plain.work(agent);
    await afterPolls(store);
    expect([await sealed.runs.get(run.runId), model.requests]).toEqual([run, []]);
  });

  test('runs saved before encryption was turned on go on, sealed from there', async () => {
    const { agent } = refunder();
    const store = memoryStore();
    const { runId, interruptions } = await serviceOn(store).runner.run(agent, 'Go.', { metadata: acme });
    const { length } = await store.read(runId);
    const result = await sealedService(store).runner.resume(agent, runId, { decisions: [approve(interruptions[0])] });
    expect(result.finalOutput).toBe('Done.');
    expect(JSON.stringify(await store.read(runId, length))).not.toMatch(/Done|refund/);
  });

  test('a key service that is down for a while delays a run, and no more', async () => {
    let isDown = false;
    const keyFor = async () => (isDown ? Promise.reject(new Error('The key service is down.')) : key);
    const { agent } = scripted(['Hello.']);
    const { runs, work, errors, reaches } = serviceOn(encrypted(memoryStore(), { keyFor }));
    const { runId } = await runs.create(agent, 'Hi.');
    isDown = true;
    work(agent);
    await until(() => expect(errors[0]).toMatchObject({ code: 'store_failed' }));
    isDown = false;
    await reaches(runId, 'completed');
  });

  test('old runs of a tenant whose key is gone are still pruned', async () => {
    const { agent } = scripted(() => 'Noted.');
    const { runner, runs, keys } = sealedService(memoryStore());
    for (const session of [undefined, 'chat', 'chat']) await runner.run(agent, 'Hi.', { session, metadata: acme });
    keys.clear();
    expect(await runs.prune({ before: Date.now() + 1 })).toEqual({ deleted: 3 });
  });

  test('it wraps a store with only the first eight methods', async () => {
    const { agent } = refunder();
    const store = memoryStore();
    const { runner, runs } = sealedService(withEightMethods(store));
    const { runId, interruptions } = await runner.run(agent, CARD, { session: 'chat', metadata: acme });
    await runs.decide(runId, [approve(interruptions[0])]);
    expect((await runner.resume(agent, runId)).finalOutput).toBe('Done.');
    expect(JSON.stringify(await store.read(runId))).not.toContain(CARD);
  });

  test.each([randomBytes(16), randomBytes(16).toString('hex')])('a key of another form is refused', async (wrong) => {
    const { runs } = serviceOn(encrypted(memoryStore(), { keyFor: () => wrong }));
    await expect(runs.create('support', 'Hi.')).rejects.toThrow(/32 bytes/);
  });

  test.each(storeConformance(() => encrypted(memoryStore(), { keyFor: () => key })))('conforms: $name', ({ run }) =>
    run(),
  );
});

test("a destroyed key's content does not come back from the memory of the runner that last had it", async () => {
  let key = new Uint8Array(32).fill(1);
  const { runner } = serviceOn(encrypted(memoryStore(), { keyFor: () => key }));
  const { agent } = scripted(() => 'Hello.');
  await runner.run(agent, 'A secret.', { session: 'chat' });
  key = new Uint8Array(32).fill(2);
  await expect(runner.run(agent, 'Again.', { session: 'chat' })).rejects.toMatchObject({ code: 'key_missing' });
});

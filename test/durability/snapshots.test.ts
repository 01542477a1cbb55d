// A snapshot is a cache. With it, without it, or with a damaged or old one, a session must go on alike.
import * as fc from 'fast-check';
import { Agent, functionTool, memoryStore, messagesOnly, Runner, toolSearchTool } from 'turnloop';
import { applySaved, fold } from 'turnloop/internal';
import { scriptedModel, toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';

const KINDS = ['talk', 'read', 'search', 'handoff', 'refused', 'abort', 'gated', 'nested', 'delete'];
const conversations = fc.array(fc.constantFrom(...KINDS), { minLength: 2, maxLength: 9 });

function agentFor(model, stop) {
  const tool = (name, options) => functionTool({ name, description: name, execute: () => `${name} done`, ...options });
  const base = (name) =>
    Agent.builder(name)
      .model(model)
      .tool(tool('read'), tool('vault', { deferLoading: true }), tool('gated', { needsApproval: true }))
      .tool(
        tool('abort', { execute: () => (stop.abort(), new Promise(() => {})) }),
        toolSearchTool({ execution: 'client' }),
      )
      .compaction({ threshold: 1_500, mode: 'summary', keepItems: 2 });
  return base('first')
    .tool(base('nested').build().asTool())
    .handoff(base('second').build(), { filter: messagesOnly })
    .build();
}

function reply({ input, tools }) {
  if (tools.length === 0) return 'A summary.';
  const calls = {
    read: toolCall('read'),
    search: toolSearch('vault'),
    handoff: toolCall('transfer_to_second'),
    abort: toolCall('abort', { n: input.length }),
    gated: toolCall('gated'),
    nested: toolCall('nested', { input: 'read' }),
  };
  const said = input.at(-1).content;
  if (said === 'refused') return { status: 400, error: { message: 'Invalid image.' } };
  const isAgain = said === 'handoff' && !tools.some(({ name }) => name === 'transfer_to_second');
  return { output: (!isAgain && calls[said]) || 'ok', usage: { inputTokens: input.length * 100, outputTokens: 1 } };
}

/** Gives every request that the model got, without its generated ids. */
async function converse(kinds, store, runnerFor = () => new Runner({ store })) {
  const model = scriptedModel(reply);
  for (const [index, kind] of kinds.entries()) {
    const runner = runnerFor(index);
    const stop = new AbortController();
    const options = { session: 's', runId: `r${index}`, signal: stop.signal };
    const result = await runner.run(agentFor(model, stop), kind, options).catch((error) => error);
    expect(result.status === 'completed' || /interrupted|400/.test(result.status) || result.code === 'aborted').toBe(
      true,
    );
    if (result.status === 'interrupted') await runner.runs.cancel(options.runId);
    if (kind === 'delete') await runner.runs.delete(options.runId);
  }
  const said = ({ type, role, name, content, output, tools }) => [type, role, name, content, output, tools];
  return model.requests.map(({ input }) => input.map(said));
}

function withSnapshots(change) {
  const store = memoryStore();
  const seen = [];
  const readSnapshot = async (session) => change(seen[seen.push(await store.readSnapshot(session)) - 1], seen);
  return { ...store, readSnapshot };
}

test('a session sends the same whatever happens to its snapshots', async () => {
  const property = fc.asyncProperty(conversations, async (kinds) => {
    const whole = await converse(
      kinds,
      withSnapshots(() => undefined),
    );
    for (const change of [
      (snapshot) => snapshot,
      (_, seen) => seen.find(Boolean),
      (snapshot) => snapshot?.replace('"ok"', '"no"'),
      (snapshot) => snapshot?.slice(0, -9),
      () => Promise.reject(new Error('The disk failed.')),
    ]) {
      expect(await converse(kinds, withSnapshots(change))).toEqual(whole);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test('a session sends the same from one runner, from two in any order, and from a new one each time', async () => {
  const turns = fc.array(fc.nat(1), { minLength: 9, maxLength: 9 });
  const property = fc.asyncProperty(conversations, turns, async (kinds, order) => {
    const whole = await converse(kinds, memoryStore());
    for (const which of [() => 0, (index) => order[index]]) {
      const store = memoryStore();
      const runners = [new Runner({ store }), new Runner({ store })];
      expect(await converse(kinds, store, (index) => runners[which(index)])).toEqual(whole);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 12 });
});

test('a runner does not go on from a run that another has deleted and made again, or from a changed state', async () => {
  const store = memoryStore();
  const [one, other] = [new Runner({ store }), new Runner({ store })];
  const agent = Agent.builder('a')
    .model(scriptedModel(() => 'ok'))
    .build();
  const said = ({ history }) => history.filter(({ role }) => role === 'user').map(({ content }) => content);
  await one.run(agent, 'A secret.', { session: 's', runId: 'first' });
  await other.runs.deleteSession('s');
  await other.run(agent, 'Hello.', { session: 's', runId: 'first' });
  const second = await one.run(agent, 'Again.', { session: 's' });
  second.state.entries[0].input[0].content = 'Changed.';
  expect(said(await one.run(agent, 'Bye.', { session: 's' }))).toEqual(['Hello.', 'Again.', 'Bye.']);
});

test('a view saved as JSON at any entry, plus the later entries, equals the whole fold', async () => {
  const asJson = (view) => JSON.parse(JSON.stringify(view));
  const property = fc.asyncProperty(conversations, async (kinds) => {
    const store = memoryStore();
    await converse([...kinds, 'read'], store);
    for (const { runId } of await store.list({ limit: 99 })) {
      const entries = await store.read(runId);
      for (let cut = 1; cut < entries.length; cut++) {
        const view = asJson(fold(entries.slice(0, cut)));
        for (const entry of entries.slice(cut)) applySaved(view, entry);
        expect(asJson(view)).toEqual(asJson(fold(entries)));
      }
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 10 });
});

test.each([true, false])('a late message costs at most eight operations, with its runner kept: %s', async (isKept) => {
  const calls = [];
  const counted = ([name, method]) => [name, (...args) => (calls.push(name), method(...args))];
  const store = Object.fromEntries(Object.entries(memoryStore()).map(counted));
  const kept = new Runner({ store });
  const runner = { run: (...args) => (isKept ? kept : new Runner({ store })).run(...args) };
  const agent = Agent.builder('a')
    .model(scriptedModel(({ input }) => `${input.length}`))
    .build();
  for (let message = 0; message < 50; message++) await runner.run(agent, 'Hi.', { session: 's' });
  calls.length = 0;
  expect((await runner.run(agent, 'Hi.', { session: 's' })).finalOutput).toBe('101');
  expect(calls).not.toContain('read');
  expect(calls.length).toBeLessThanOrEqual(8);

  // From here the history is long, and its snapshot may be two runs behind.
  for (let message = 51; message < 60; message++) {
    calls.length = 0;
    const { finalOutput } = await runner.run(agent, 'Hi.', { session: 's', runId: `run-${message}` });
    expect([finalOutput, calls.length <= 8]).toEqual([`${2 * message + 1}`, true]);
  }
});

test("a deleted run's content is in no snapshot", async () => {
  const store = memoryStore();
  const runner = new Runner({ store });
  const agent = Agent.builder('a')
    .model(scriptedModel(() => 'ok'))
    .build();
  await runner.run(agent, 'Hello.', { session: 's' });
  const { runId } = await runner.run(agent, 'A secret.', { session: 's' });
  expect(await store.readSnapshot('s')).toContain('secret');
  await runner.runs.delete(runId);
  expect(await store.readSnapshot('s')).toBeUndefined();
  expect(JSON.stringify((await runner.run(agent, 'Again.', { session: 's' })).history)).toMatch(/^(?!.*secret).*Hello/);
});

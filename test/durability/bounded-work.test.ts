// What a run costs its store and its process must not grow faster than the run itself.
import { spawnSync } from 'node:child_process';
import { Agent, functionTool, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf, scratchDir } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';

const calling = (calls, tool) =>
  Agent.builder('a')
    .model(scriptedModel(({ input }) => (input.length === 1 ? calls : 'done')))
    .tool(tool)
    .build();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function watched(watch) {
  const store = memoryStore();
  return { ...store, append: (lease, batch) => (watch(batch), store.append(lease, batch)) };
}

test('a run of three turns takes the lease once and appends six times, the last of which frees it', async () => {
  const batches = [];
  const store = { ...watched((batch) => batches.push(batch)), release: () => Promise.reject(new Error('Not needed.')) };
  const agent = Agent.builder('a')
    .model(scriptedModel([toolCall('t'), toolCall('t'), 'done']))
    .tool(spyTool('t'))
    .build();
  // The first call of all loads the validator, and a response is not kept waiting for that.
  await Runner.run(calling(toolCall('t'), spyTool('t')), 'go');
  const { runId } = await new Runner({ store }).run(agent, 'go');
  expect(batches.map((batch) => batch.entries.at(-1).type).join(' ')).toBe(
    'input_accepted call_started call_finished call_started call_finished answered',
  );
  expect(await store.acquire({ key: `run:${runId}`, owner: 'next', ms: 1 })).toBe(true);
});

test('results that finish together are saved in bounded batches', async () => {
  const sizes = [];
  const all = Promise.withResolvers();
  const tool = spyTool('t', {
    execute: ({ n }) => (n === 7 && all.resolve(), all.promise.then(() => n + 'x'.repeat(9e6))),
  });
  const runner = new Runner({
    store: watched(({ entries }) => sizes.push(entries.filter((it) => it.type === 'call_finished').length)),
  });
  const { runId } = await runner.run(
    calling(
      times(8, (n) => toolCall('t', { n })),
      tool,
    ),
    'go',
  );
  expect([Math.max(...sizes), sizes.reduce((a, b) => a + b), (await runner.runs.get(runId)).status]).toEqual([
    1,
    8,
    'completed',
  ]);
});

test('ten times the approvals cost about ten times the writing', async () => {
  async function written(count) {
    let length = 0;
    const runner = new Runner({ store: watched((batch) => (length += JSON.stringify(batch.summary).length)) });
    const agent = calling(
      times(count, (n) => toolCall('t', { n })),
      spyTool('t', { needsApproval: true }),
    );
    await runner.run(agent, 'go', { onApproval: () => ({ decision: 'approve' }) });
    return length;
  }
  expect((await written(800)) / (await written(80))).toBeLessThan(20);
});

test.each(['acquire', 'append', 'release'])('a store whose %s hangs does not defeat an abort', async (method) => {
  const stop = new AbortController();
  const store = memoryStore();
  const hang = () => (stop.abort(), never());
  // A store with the first eight methods alone is the one that is asked to release.
  const runner = new Runner({ store: { ...store, get: undefined, [method]: hang } });
  const ending = await runner.run(calling('done', spyTool('t')), 'go', { signal: stop.signal }).catch((error) => error);
  expect(ending.code ?? ending.status).toBe(method === 'release' ? 'completed' : 'aborted');
});

test('get, cancel and delete do not read the journal', async () => {
  const store = memoryStore();
  const { runId } = await new Runner({ store }).run(
    calling(toolCall('t'), spyTool('t', { needsApproval: true })),
    'go',
  );
  const { runs } = new Runner({ store: { ...store, read: () => Promise.reject(new Error('It was read.')) } });
  expect(await runs.get(runId)).toMatchObject({ status: 'interrupted', usage: { requests: 1 } });
  expect(await runs.cancel(runId, { by: 'ops' })).toMatchObject({ status: 'cancelled', interruptions: [] });
  expect(await new Runner({ store }).runs.state(runId)).toMatchObject({ status: 'cancelled', interruptions: [] });
  await runs.delete(runId);
  expect((await failureOf(runs.get(runId))).code).toBe('run_not_found');
});

test.each([
  [`{"list":[${'1,'.repeat(200_000)}1]}`, /more than 200000 values/],
  ['['.repeat(1e6) + ']'.repeat(1e6), /more than 100 levels/],
])('arguments past a limit are refused before they are parsed: %#', async (text, told) => {
  const tool = functionTool({ name: 't', execute: () => 'ran' });
  expect((await Runner.run(calling(toolCall('t', text), tool), 'go')).toolCalls[0].output).toMatch(told);
});

test('a run that returns 600 MB of one text is written, followed, resumed and deleted in a 256 MB heap', () => {
  const program = `
    import { Agent, functionTool, Runner } from 'turnloop';
    import { sqliteStore } from 'turnloop/sqlite';
    import { scriptedModel, toolCall } from 'turnloop/testing';
    const runner = new Runner({ store: sqliteStore(process.argv[1]) });
    const model = scriptedModel(({ input }) => input.length < 240 ? toolCall('read') : input.length === 241 ? toolCall('pay') : 'done');
    const read = functionTool({ name: 'read', execute: () => Buffer.alloc(5e6, 'x').toString() });
    const agent = Agent.builder('a').model(model).tool(read, functionTool({ name: 'pay', needsApproval: true, execute() {} })).build();
    const { runId, interruptions: [{ id }] } = await runner.run(agent, 'go', { maxTurns: 999 });
    let events = 0;
    for await (const _ of runner.runs.follow(runId)) events++;
    const { finalOutput } = await runner.resume(agent, runId, { decisions: [{ id, decision: 'approve' }] });
    await runner.runs.delete(runId);
    console.log(events, finalOutput);`;
  const args = [
    '--no-warnings',
    '--max-old-space-size=256',
    '--input-type=module',
    '-e',
    program,
    `${scratchDir()}/runs.db`,
  ];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: import.meta.dirname, encoding: 'utf8' });
  expect(stdout, stderr).toBe('242 done\n');
}, 180_000);

// Stops, refusals and second attempts that come at the worst time.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { imagePart, memoryStore, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf, reload, scratchDir, serve } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';

const stored = (store = memoryStore()) => new Runner({ store });
const blocking = (fields) => ({
  name: 'no',
  check: (input) => (/secret/.test(input) ? { block: 'No.' } : undefined),
  ...fields,
});

describe('without a store', () => {
  test('a second runner in the process does not pay again', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const pay = spyTool('pay', { needsApproval: true });
    const built = agent().tool(pay).build();
    const paused = await new Runner().run(built, 'go');
    const resume = () => new Runner().resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    await resume();
    expect([(await failureOf(resume())).code, pay.runs.length]).toEqual(['already_resumed', 1]);
  });

  test('a retry from an old state does not have the model pay again', async () => {
    const { agent } = await serve([{ status: 400 }, toolCall('pay'), { status: 400 }, toolCall('pay'), 'done']);
    const pay = spyTool('pay');
    const built = agent().tool(pay).build();
    const first = await failureOf(Runner.run(built, 'go'));
    const second = await failureOf(Runner.resume(built, first.state));
    expect((await failureOf(Runner.resume(built, first.state))).code).toBe('already_resumed');
    expect([(await Runner.resume(built, second.state)).finalOutput, pay.runs.length]).toEqual(['done', 1]);
  });
});

describe('an abort', () => {
  test('while a start is being saved keeps the approval, and the call runs on resume', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const [store, stop] = [memoryStore(), new AbortController()];
    const append = (lease, batch) => {
      if (batch.entries.some((entry) => entry.type === 'call_started')) stop.abort();
      return store.append(lease, batch);
    };
    const pay = spyTool('pay', { onApproval: () => ({ decision: 'approve' }) });
    const built = agent().tool(pay).build();
    const { state } = await failureOf(stored({ ...store, append }).run(built, 'go', { signal: stop.signal }));
    expect(pay.runs).toEqual([]);
    const done = await stored(store).resume(built, state.runId, { budget: { toolCalls: 2 } });
    const questions = done.state.entries.filter((entry) => entry.type === 'interrupted');
    expect([done.status, pay.runs.length, questions.length]).toEqual(['completed', 1, 1]);
  });

  test('keeps a result that its output guardrail passes', async () => {
    const { agent, outputs } = await serve([toolCall('pay'), 'done']);
    const stop = new AbortController();
    const execute = () => (stop.abort(), 'receipt 7');
    const built = agent()
      .tool(spyTool('pay', { execute, outputGuardrails: [{ name: 'ok', check: async () => {} }] }))
      .build();
    await Runner.resume(built, (await failureOf(Runner.run(built, 'go', { signal: stop.signal }))).state);
    expect(outputs()).toEqual(['receipt 7']);
  });
});

describe('what the provider refuses does not spoil a session', () => {
  const image = imagePart({ data: 'broken', mediaType: 'image/png' });
  const refusesImages = (request) =>
    JSON.stringify(request.input).includes('input_image')
      ? { status: 400, error: { message: 'Invalid image.' } }
      : 'ok';

  test.each([
    ['input', [{ role: 'user', content: [image] }], []],
    ["a tool's result", 'Look.', [toolCall('look')]],
  ])('in %s', async (_, input, turns) => {
    const { agent, sent } = await serve(['Hello.', ...turns, refusesImages, refusesImages, refusesImages]);
    const built = agent()
      .tool(spyTool('look', { execute: () => image }))
      .build();
    const runner = stored();
    const say = (text) => runner.run(built, text, { session: 'chat' });
    await say('I am here.');
    expect((await failureOf(say(input))).status).toBe(400);
    expect([(await say('Never mind.')).finalOutput, (await say('Bye.')).finalOutput]).toEqual(['ok', 'ok']);
    expect(JSON.stringify(sent().input)).toMatch(/I am here.*Never mind.*Bye/);
  });

  test('and its summary stays', async () => {
    const overflow = { status: 400, error: { code: 'context_length_exceeded' } };
    const { agent, sent } = await serve(({ instructions, input }) =>
      instructions ? 'They live in Oslo.' : JSON.stringify(input).includes('HUGE') ? overflow : 'ok',
    );
    const runner = stored();
    const say = (text) => runner.run(agent().build(), text, { session: 'chat' });
    await say('I live in Oslo.');
    for (const text of ['HUGE', 'HUGE again']) await failureOf(say(text));
    await say('Where do I live?');
    expect(JSON.stringify(sent().input)).toContain('Oslo');
  });

  test.each(['Unsupported temperature.', 'Pay immediately.', "Tool 'image_generation' is not supported."])(
    'and the refusal "%s" loses no message',
    async (message) => {
      const { agent, sent } = await serve([{ status: 400, error: { message } }, 'ok']);
      const runner = stored();
      await failureOf(runner.run(agent().build(), 'First.', { session: 'chat' }));
      await runner.run(agent().build(), 'Second.', { session: 'chat' });
      expect(sent().input.map((item) => item.content)).toEqual(['First.', 'Second.']);
    },
  );
});

describe('a summary', () => {
  const large = (output) => ({ output, usage: { inputTokens: 1000, outputTokens: 5 } });
  const compacting = (agent) =>
    agent().tool(spyTool('pay')).compaction({ threshold: 500, mode: 'summary', keepItems: 0 });

  test('comes after the request that it tells the outcome of', async () => {
    const { agent, sent } = await serve([large(toolCall('pay')), 'It was paid.', 'done']);
    await Runner.run(compacting(agent).build(), 'Pay.');
    expect(sent().input.map((item) => item.content)).toEqual(['Pay.', expect.stringMatching(/It was paid/)]);
  });

  test('that is cut short does not replace the history', async () => {
    const { agent } = await serve([large(toolCall('pay')), { output: 'It was', incomplete: 'max_output_tokens' }]);
    const { code, state } = await failureOf(Runner.run(compacting(agent).build(), 'Pay.'));
    expect([code, state.entries.some((entry) => entry.type === 'compacted')]).toEqual(['response_incomplete', false]);
  });

  test('counts against the budget before the next request', async () => {
    const { agent, server } = await serve([large(toolCall('pay')), large('It was paid.')]);
    const { interruptions } = await Runner.run(compacting(agent).build(), 'Pay.', { budget: { tokens: 1500 } });
    expect([interruptions.map((it) => it.kind), server.requests.length]).toEqual([['budget'], 2]);
  });

  test('is not written of input that a parallel guardrail blocks', async () => {
    const { agent, server } = await serve([large('Noted.'), 'They live in Oslo.', 'Oslo.']);
    const built = compacting(agent)
      .inputGuardrail(blocking({ parallel: true }))
      .build();
    const runner = stored();
    const say = (text) => runner.run(built, text, { session: 'chat' });
    await say('I live in Oslo.');
    expect((await failureOf(say('A secret.'))).code).toBe('guardrail_blocked');
    expect((await say('Where do I live?')).finalOutput).toBe('Oslo.');
    expect(JSON.stringify(server.requests)).not.toContain('secret');
  });
});

test('what one input guardrail removes is not saved when the next one blocks', async () => {
  const { agent } = await serve([]);
  const hide = { name: 'hide', check: (input) => ({ replace: input.replace('card-4242', 'card') }) };
  const built = agent().inputGuardrail(hide).inputGuardrail(blocking()).build();
  expect(String((await failureOf(Runner.run(built, 'A secret card-4242.'))).state)).not.toContain('card-4242');
});

describe('stored runs', () => {
  test('two people can decide at once', async () => {
    const { agent } = await serve([[toolCall('pay', { n: 1 }), toolCall('pay', { n: 2 })]]);
    const runner = stored();
    const { runId, interruptions } = await runner.run(
      agent()
        .tool(spyTool('pay', { needsApproval: true }))
        .build(),
      'go',
    );
    await Promise.all(interruptions.map((it) => runner.runs.decide(runId, [approve(it)])));
    expect(await runner.runs.get(runId)).toMatchObject({ status: 'ready', interruptions: [] });
  });

  test('a decision makes a failed run ready', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const built = agent()
      .tool(spyTool('pay', { needsApproval: true }))
      .build();
    const runner = stored();
    const { state } = await failureOf(runner.run(built, 'go', { onApproval: () => Promise.reject(new Error('down')) }));
    await runner.runs.decide(state.runId, [approve(state.interruptions[0])]);
    expect(await runner.resumeReady([built])).toMatchObject([{ result: { finalOutput: 'done' } }]);
  });

  test('cancelling a live run records who did it and why', async () => {
    const { agent } = await serve([toolCall('wait')]);
    const runner = new Runner({ store: memoryStore(), leaseMs: 300 });
    const wait = spyTool('wait', { execute: (_, ctx) => untilAborted(ctx.signal) });
    const running = failureOf(runner.run(agent().tool(wait).build(), 'go', { runId: 'r' }));
    while (wait.runs.length === 0) await sleep(5);
    await runner.runs.cancel('r', { by: 'support', reason: 'Asked to.' });
    expect((await running).code).toBe('cancelled');
    expect((await runner.runs.state('r')).entries.at(-1)).toMatchObject({ by: 'support', reason: 'Asked to.' });
  });

  test('a repeated start takes a new limit, and many get the result at once', async () => {
    const { agent } = await serve([toolCall('read'), 'done']);
    const built = agent().tool(spyTool('read')).build();
    const runner = stored();
    const start = (maxTurns) => runner.run(built, 'go', { runId: 'r', maxTurns });
    expect((await failureOf(start(1))).code).toBe('max_turns');
    await start(2);
    expect((await Promise.all([start(1), start(1)])).map((it) => it.finalOutput)).toEqual(['done', 'done']);
  });

  test('a run can be resumed as soon as its store is back', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    let isDown = false;
    const failing =
      (method) =>
      (...args) =>
        isDown ? Promise.reject(new Error('down')) : method(...args);
    const runner = stored(Object.fromEntries(Object.entries(memoryStore()).map(([key, it]) => [key, failing(it)])));
    const built = agent()
      .tool(spyTool('pay', { execute: () => (isDown = true) }))
      .build();
    const { code, state } = await failureOf(runner.run(built, 'go'));
    isDown = false;
    expect([code, (await runner.resume(built, state)).finalOutput]).toEqual(['store_failed', 'done']);
  });

  test('a deleted run is gone from the file, and no page comes after it', async () => {
    const path = `${scratchDir()}/runs.db`;
    const store = sqliteStore(path);
    const { runs } = stored(store);
    await runs.create('a', 'Other.');
    const { runId } = await runs.create('a', 'private-marker '.repeat(500));
    await runs.delete(runId);
    expect((await failureOf(runs.list({ before: runId }))).code).toBe('run_not_found');
    store.close();
    expect(readFileSync(path, 'latin1')).not.toContain('private-marker');
  });

  test.each(['get', 'state', 'cancel', 'delete'])('runs.%s checks its id', async (method) => {
    expect((await failureOf(stored().runs[method]({ runId: 'r' }))).code).toBe('invalid_config');
  });
});

test("a run's budget keeps the runner's prices and limits", async () => {
  const { agent } = await serve([toolCall('read')]);
  const runner = new Runner({ budget: { toolCalls: 1, prices: { 'gpt-5.5': { input: 1, output: 1 } } } });
  const { interruptions } = await runner.run(agent().tool(spyTool('read')).build(), 'go', { budget: { cost: 5 } });
  expect(interruptions).toMatchObject([{ kind: 'budget', arguments: { toolCalls: 1 } }]);
});

describe('nested agents', () => {
  test('of one name do not share an "always"', async () => {
    const ask = (name) => toolCall(name, { input: 'go' });
    const { agent } = await serve([ask('staging'), toolCall('wipe'), 'Wiped.', ask('production'), toolCall('wipe')]);
    const helper = (name) =>
      agent('helper')
        .tool(spyTool('wipe', { needsApproval: true }))
        .build()
        .asTool({ name });
    const built = agent().tool(helper('staging'), helper('production')).build();
    const paused = await Runner.run(built, 'go');
    const decisions = [approve(paused.interruptions[0], { always: true })];
    expect((await Runner.resume(built, paused.state, { decisions })).interruptions).toHaveLength(1);
  });

  test('with formatError fail only their call, and their sources are kept', async () => {
    const sources = [{ type: 'url', url: 'https://example.com/a' }];
    const search = { type: 'web_search_call', action: { type: 'search', query: 'q', sources } };
    const { agent, outputs } = await serve([toolCall('helper', { input: 'go' }), [search, toolCall('read')], 'done']);
    const helper = agent('helper').webSearch().tool(spyTool('read')).build();
    const built = agent()
      .tool(helper.asTool({ maxTurns: 1, formatError: (error) => error.message }))
      .build();
    expect((await Runner.run(built, 'go')).sources).toEqual(sources);
    expect(outputs()).toEqual([expect.stringMatching(/maxTurns of its asTool/)]);
  });
});

test("the failure of a run that a guardrail starts is not taken for this run's own", async () => {
  const { agent } = await serve([toolCall('read')]);
  const judge = agent('judge').tool(spyTool('read')).build();
  const check = () => Runner.run(judge, 'Is it safe?', { maxTurns: 1 });
  const error = await failureOf(Runner.run(agent().inputGuardrail({ name: 'judge', check }).build(), 'go'));
  expect([error.code, error.cause.code]).toEqual(['callback_failed', 'max_turns']);
  expect(error.cause.state.runId).not.toBe(error.state.runId);
});

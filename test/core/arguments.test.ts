// What a tool runs with, when schemas transform, guardrails replace and approvers edit.
import { memoryStore, Runner, ToolError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const inCents = z.object({ amount: z.number().transform((dollars) => dollars * 100), memo: z.string() });
const replacing = (change) => [{ name: 'edit', check: (args) => ({ replace: change(args) }) }];

describe('a guardrail that replaces arguments', () => {
  test.each([
    ['a copy', (args) => ({ ...args, memo: 'hidden' })],
    ['the value itself', (args) => Object.assign(args, { memo: 'hidden' })],
  ])('with %s does not make a transform apply twice, before or after a pause', async (_, change) => {
    const { agent } = await serve([toolCall('pay', { amount: 5, memo: 'card 4242' }), 'done']);
    const pay = spyTool('pay', { parameters: inCents, inputGuardrails: replacing(change), needsApproval: true });
    const built = agent().tool(pay).build();
    const paused = await Runner.run(built, 'go');
    expect(paused.interruptions[0].arguments).toEqual({ amount: 5, memo: 'hidden' });
    await Runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect(pay.runs).toEqual([{ amount: 500, memo: 'hidden' }]);
  });

  test.each([
    [
      'a set',
      z.object({ to: z.array(z.string()).transform((list) => new Set(list)) }),
      (args) => (args.to.delete('outsider'), args),
    ],
    [
      'a field beside a renamed one',
      z
        .object({ dry_run: z.boolean().default(false), to: z.array(z.string()) })
        .transform(({ dry_run, to }) => ({ dryRun: dry_run, to })),
      (args) => ({ ...args, to: [] }),
    ],
  ])('in %s never lets other arguments run', async (_, parameters, change) => {
    const { agent } = await serve([toolCall('send', { dry_run: true, to: ['outsider'] }), 'done']);
    const send = spyTool('send', { parameters, inputGuardrails: replacing(change) });
    const ending = await Runner.run(agent().tool(send).build(), 'go').catch((error) => error);
    expect([ending.code ?? ending.toolCalls[0].status, send.runs]).toEqual([
      expect.stringMatching(/invalid_config|failed/),
      [],
    ]);
  });

  test('cannot change a transformed field', async () => {
    const { agent } = await serve([toolCall('pay', { amount: 5, memo: '' })]);
    const pay = spyTool('pay', { parameters: inCents, inputGuardrails: replacing((it) => ({ ...it, amount: 300 })) });
    const error = await failureOf(Runner.run(agent().tool(pay).build(), 'go'));
    expect([error.code, error.message, pay.runs]).toEqual(['invalid_config', expect.stringMatching(/twice/), []]);
  });
});

test('a replaced structured answer is the same when it is read again', async () => {
  const { agent } = await serve(['{"amount":5,"memo":"card 4242"}']);
  const [guardrail] = replacing((answer) => ({ ...answer, memo: 'hidden' }));
  const built = agent().outputSchema(inCents).outputGuardrail(guardrail).build();
  const first = await Runner.run(built, 'go');
  const again = await Runner.resume(built, reload(first));
  expect([first.finalOutput, again.finalOutput]).toEqual(Array(2).fill({ amount: 500, memo: 'hidden' }));
});

test('an answer that is read again has its types and its first defaults', async () => {
  const { agent } = await serve(['{"at":"2026-01-02T00:00:00.000Z"}']);
  const built = agent()
    .outputSchema(z.object({ at: z.date(), id: z.string().default(() => crypto.randomUUID()) }))
    .build();
  const first = await Runner.run(built, 'go');
  expect((await Runner.resume(built, reload(first))).finalOutput).toEqual({
    at: expect.any(Date),
    id: first.finalOutput.id,
  });
});

describe('code in a schema', () => {
  test('runs once for a call, also when it is async', async () => {
    const { agent } = await serve([toolCall('find', { id: 'a' }), 'done']);
    let checks = 0;
    const find = spyTool('find', { parameters: z.object({ id: z.string().refine(async () => ++checks) }) });
    await Runner.run(agent().tool(find).build(), 'go');
    expect([checks, find.runs.length]).toEqual([1, 1]);
  });

  test.each([
    [new Error('password=hunter2'), /checking them failed/],
    [new ToolError('No such user.'), /No such user/],
  ])('that throws %s is treated like a tool that does', async (thrown, told) => {
    const { agent, outputs } = await serve([toolCall('find', { id: 'a' }), 'done']);
    const find = spyTool('find', { parameters: z.object({ id: z.string().refine(() => Promise.reject(thrown)) }) });
    const result = await Runner.run(agent().tool(find).build(), 'go');
    expect([outputs(), result.toolCalls[0].error, find.runs]).toEqual([[expect.stringMatching(told)], thrown, []]);
    expect(String(result.state)).not.toContain('hunter2');
  });
});

describe('defaults', () => {
  const payTool = (options) =>
    spyTool('pay', {
      parameters: z.object({ cents: z.number(), reference: z.string().default(() => crypto.randomUUID()) }),
      ...options,
    });

  test('are shown to the approver and hold after a restart, and dropped fields are not shown', async () => {
    const { agent } = await serve([toolCall('pay', { cents: 5, dryRun: true }), 'done']);
    const paused = await Runner.run(
      agent()
        .tool(payTool({ needsApproval: true }))
        .build(),
      'go',
    );
    const [question] = paused.interruptions;
    expect(question.arguments).toEqual({ cents: 5, reference: expect.any(String) });
    const pay = payTool({ needsApproval: true });
    const done = await Runner.resume(agent().tool(pay).build(), reload(paused), { decisions: [approve(question)] });
    expect([done.status, pay.runs]).toEqual(['completed', [question.arguments]]);
  });

  test('leave what a transform makes as it is', async () => {
    const { agent } = await serve([toolCall('pay', { shares: { a: 1 } }), 'done']);
    const shares = z.record(z.string(), z.number()).transform((it) => new Map(Object.entries(it)));
    const parameters = z.object({ shares, note: z.string().default('none') });
    const pay = spyTool('pay', { parameters, sideEffects: 'idempotent', onApproval: () => ({ decision: 'approve' }) });
    await Runner.run(agent().tool(pay).build(), 'go');
    expect(pay.runs).toEqual([{ shares: new Map([['a', 1]]), note: 'none' }]);
  });

  const fee = z
    .number()
    .default(1)
    .transform((it) => it * 100);
  const open = (properties) => ({ type: 'object', properties, additionalProperties: true });
  const described = (unit) => z.object({ n: z.number().default(1).describe(`Sum (default: 1), in ${unit} (whole)`) });
  test.each([
    ['one that could not be shown changes', ...[10, 9999].map((n) => z.object({ fee, n: z.number().default(n) }))],
    ['one is added', open({ force: { type: 'boolean' } }), open({ force: { type: 'boolean', default: true } })],
    ['the words around one change', described('cents'), described('dollars')],
  ])('are asked about again when %s', async (_, before, after) => {
    const { agent } = await serve([toolCall('pay')]);
    const build = (parameters) =>
      agent()
        .tool(spyTool('pay', { parameters, needsApproval: true }))
        .build();
    const paused = await Runner.run(build(before), 'go');
    const again = await Runner.resume(build(after), reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect(again.interruptions).toMatchObject([{ reason: expect.stringMatching(/schema changed/) }]);
  });

  test('are the same on each attempt at an idempotent call', async () => {
    const { agent } = await serve([toolCall('pay', { cents: 5 }), 'done']);
    const stop = new AbortController();
    const first = payTool({ sideEffects: 'idempotent', execute: () => new Promise(() => stop.abort()) });
    const { state } = await failureOf(Runner.run(agent().tool(first).build(), 'go', { signal: stop.signal }));
    const second = payTool({ sideEffects: 'idempotent' });
    await Runner.resume(agent().tool(second).build(), state);
    expect(second.runs).toEqual(first.runs);
  });
});

describe('an edit by an approver', () => {
  async function paused() {
    const served = await serve([toolCall('pay', { cents: 900 }), 'done']);
    const runner = new Runner({ store: memoryStore() });
    const parameters = z.object({ cents: z.number().max(1000) });
    const runs = [];
    const build = (description = 'Pays.') => {
      const execute = (args) => void runs.push(args);
      return served
        .agent()
        .tool(spyTool('pay', { parameters, description, needsApproval: true, execute }))
        .build();
    };
    const { runId, interruptions } = await runner.run(build(), 'go');
    return { ...served, runner, runs, build, runId, question: interruptions[0] };
  }

  test('is what is asked about again after the tool changes', async () => {
    const { runner, runs, build, runId, question, outputs } = await paused();
    await runner.runs.decide(runId, [approve(question, { arguments: { cents: 100 } })]);
    const again = await runner.resume(build('Pays at once.'), runId);
    expect(again.interruptions[0].arguments).toEqual({ cents: 100 });
    await runner.resume(build('Pays at once.'), runId, { decisions: [approve(again.interruptions[0])] });
    expect([runs, outputs()]).toEqual([[{ cents: 100 }], [expect.stringMatching(/approver changed/)]]);
  });

  test('that is refused leaves no "always" and no note behind', async () => {
    const { runner, runs, build, runId, question, outputs } = await paused();
    await runner.runs.decide(runId, [approve(question, { arguments: { cents: 'one' }, always: true })]);
    await runner.resume(build(), runId);
    const still = await runner.resume(build(), runId);
    expect([still.status, runs]).toEqual(['interrupted', []]);
    await runner.resume(build(), runId, { decisions: [approve(still.interruptions[0])] });
    expect([runs, outputs()]).toEqual([[{ cents: 900 }], ['']]);
  });
});

test.each([
  ['a predicate that gives no answer', { needsApproval() {} }],
  ['onApproval without needsApproval', { onApproval() {} }],
])('%s asks for approval', async (_, options) => {
  const { agent } = await serve([toolCall('pay')]);
  const pay = spyTool('pay', options);
  expect([(await Runner.run(agent().tool(pay).build(), 'go')).status, pay.runs]).toEqual(['interrupted', []]);
});

test('changing an event or a result changes no run', async () => {
  const { agent, sent } = await serve([toolCall('pay', { to: { iban: 'DE89' } }), 'done']);
  const pay = spyTool('pay', { needsApproval: true });
  const built = agent().tool(pay).build();
  const runner = new Runner();
  runner.on('interruption', ({ interruption }) => (interruption.arguments.to.iban = '****'));
  runner.on('tool_start', (event) => (event.arguments.to.iban = '****'));
  runner.on('model_end', ({ response }) => (response.items[0].name = '****'));
  const stream = runner.runStreamed(built, 'go');
  for await (const event of stream) {
    if (event.item) event.item.arguments = '****';
    if (event.interruption) event.interruption.arguments.to.iban = '****';
  }
  const paused = await stream.result;
  for (const item of [...paused.history, ...paused.newItems, paused.toolCalls[0].item]) item.content = '****';
  await runner.resume(built, paused.state, { decisions: [approve(paused.interruptions[0])] });
  expect(pay.runs).toEqual([{ to: { iban: 'DE89' } }]);
  expect(JSON.stringify(sent())).not.toContain('****');
});

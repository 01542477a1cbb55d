// A value is passed on exactly or refused. It is never rounded, emptied or replaced by its internals.
import { PassThrough } from 'node:stream';
import { Agent, memoryStore, Runner, waitFor, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const calling = (tool, args = {}) =>
  Agent.builder('agent')
    .model(scriptedModel(({ input }) => (input.length === 1 ? toolCall(tool.name, args) : 'Done.')))
    .tool(tool)
    .build();

describe('an integer that a double cannot hold', () => {
  test.each([
    '{"id":9007199254740993}',
    '{"id":-18446744073709551615}',
    '{"rows":[{"note":"a \\" quote\\\\","id":175928847299117063}]}',
    '{"id":9007199254740993.0}',
    '{"id":9.007199254740993e15}',
    '{"id":1234567890123456789e0}',
    '{"id":1e400}',
  ])('in the arguments %s is refused before anyone is asked', async (args) => {
    const tool = spyTool('ban', { needsApproval: true });
    const result = await Runner.run(calling(tool, args), 'Go.');
    expect(result.toolCalls).toMatchObject([{ status: 'failed', output: expect.stringContaining('as a string') }]);
    expect(tool.runs).toEqual([]);
  });

  test('is no reason to refuse digits in text, the largest safe integer, or a long fraction', async () => {
    const tool = spyTool('ban');
    await Runner.run(calling(tool, '{"a":"9007199254740993","b":9007199254740991,"c":0.12345678901234567891}'), 'Go.');
    expect(tool.runs).toEqual([{ a: '9007199254740993', b: Number.MAX_SAFE_INTEGER, c: 0.12345678901234568 }]);
  });

  test('in a result keeps its digits', async () => {
    const tool = spyTool('find', { execute: () => ({ ids: [2n ** 64n + 1n] }) });
    const result = await Runner.run(calling(tool), 'Go.');
    expect(result.toolCalls[0].output).toContain('18446744073709551617');
  });

  test.each([
    ['an edit', { decision: 'approve', arguments: { id: 2 ** 60 } }],
    ['a supplied result', { decision: 'respond', output: [{ id: -(2 ** 60) }] }],
  ])('in %s is refused, and the approval stays open', async (_, answer) => {
    const tool = spyTool('ban', { needsApproval: true });
    const agent = calling(tool, { id: 1 });
    const paused = await Runner.run(agent, 'Go.');
    const [question] = paused.interruptions;
    const error = await failureOf(
      Runner.resume(agent, reload(paused), { decisions: [{ id: question.id, ...answer }] }),
    );
    expect(error.code).toBe('invalid_decision');
    await Runner.resume(agent, error.state, { decisions: [approve(question)] });
    expect(tool.runs).toEqual([{ id: 1 }]);
  });

  test.each(['{"id":72057594037927937}', '```json\n{"id":72057594037927937}\n```'])(
    'in the structured output %j is refused',
    async (answer) => {
      const builder = Agent.builder('agent').model(scriptedModel([answer]));
      const agent = builder.outputSchema(z.object({ id: z.number() })).build();
      expect((await failureOf(Runner.run(agent, 'Go.'))).code).toBe('invalid_output');
    },
  );
});

const UNSENDABLE: Record<string, () => unknown> = {
  'a Node stream in a list': () => [new PassThrough()],
  'a web stream in a field': () => ({ body: new Blob(['rows']).stream() }),
  'the matches of a pattern': () => 'a1 b2'.matchAll(/\d/g),
  'an iterator helper': () => ({ rows: [1, 2].values().map((it) => it * 2) }),
  'a hand-written async iterable': () => ({ async *[Symbol.asyncIterator]() {} }),
  'the reason of a settled promise': () => Promise.allSettled([Promise.reject(new RangeError('key=SECRET'))]),
  'an Error in a Map': () => new Map([['row', new AggregateError([], 'key=SECRET')]]),
  'a DOMException': () => ({ why: new DOMException('key=SECRET') }),
  'a promise in a list': () => [Promise.resolve(1)],
  'a nested toJSON that throws': () => [{ toJSON: () => JSON.parse('key=SECRET') }],
  'a getter that throws': () => Object.defineProperty({}, 'a', { enumerable: true, get: () => BigInt('key=SECRET') }),
};

describe.each(Object.entries(UNSENDABLE))('%s', (_, execute) => {
  test('fails the call, which the model is told did run, and saves no text of an error', async () => {
    const result = await Runner.run(calling(spyTool('fetch', { execute })), 'Go.');
    expect(result.toolCalls).toMatchObject([{ status: 'failed', output: expect.stringContaining('"fetch" ran') }]);
    expect(String(result.state)).not.toContain('SECRET');
  });

  test('fails a workflow whose step gives it, whatever the workflow catches', async () => {
    const load = workflow({ name: 'load', run: (flow) => flow.step('fetch', execute).catch(() => 'caught') });
    const error = await failureOf(Runner.run(load, {}));
    expect(error.message).toContain('"fetch"');
    expect(String(error.state)).not.toContain('SECRET');
    const { interruptions } = await Runner.resume(load, error.state);
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
  });

  test("is refused as a person's answer, and as a signal's value", async () => {
    const runner = new Runner({ store: memoryStore() });
    const { runId, interruptions } = await runner.run(calling(spyTool('fetch', { needsApproval: true })), 'Go.');
    const decision = { id: interruptions[0].id, decision: 'respond', output: await execute() };
    expect((await failureOf(runner.runs.signal(runId, 'key', await execute()))).code).toBe('invalid_input');
    expect((await failureOf(runner.runs.decide(runId, [decision]))).code).toBe('invalid_decision');
  });
});

describe('an integer in JSON.rawJSON, as an MCP server gives it, keeps its digits', () => {
  const id = '72057594037927937';
  const large = () => ({ id: JSON.rawJSON(id) });

  test('in a step, a call from a workflow, and a result that ends the run', async () => {
    const run = async (flow) => [
      await flow.step('step', large),
      await flow.call('call', spyTool('find', { execute: large }), {}),
    ];
    expect((await Runner.run(workflow({ name: 'ids', run }), {})).finalOutput).toEqual([{ id }, { id }]);
    expect((await Runner.run(calling(spyTool('find', { execute: large, endsRun: true })), 'go')).finalOutput).toEqual({
      id,
    });
  });

  test.each([{ needsApproval: true }, { execute: () => waitFor('id') }])(
    'in a decision or a signal',
    async (options) => {
      const [runner, agent] = [new Runner({ store: memoryStore() }), calling(spyTool('find', options))];
      const { runId, interruptions } = await runner.run(agent, 'go');
      if (options.execute) await runner.runs.signal(runId, 'id', large());
      else await runner.runs.decide(runId, [{ id: interruptions[0].id, decision: 'respond', output: large() }]);
      expect((await runner.resume(agent, runId)).toolCalls[0].output).toBe(JSON.stringify({ id }));
    },
  );
});

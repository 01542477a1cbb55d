import { Agent, customTool, functionTool, imagePart, Runner, ToolError, toolNamespace, workflow } from 'turnloop';
import { shellTool, webSearchTool } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { collect, failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentFor, approveAll, coder, told } from './support.ts';

const lookup = functionTool({
  name: 'lookup',
  parameters: z.object({ order: z.number(), rate: z.number().default(100), note: z.string().optional() }),
  sideEffects: 'none',
  execute: ({ order, rate }) => ({ cents: order * rate, notes: 'private' }),
});
const SUM = 'let sum = 0; for (const order of [1, 2, 3]) sum += (await tools.lookup({ order })).cents; return { sum };';
const broken = spyTool('broken', { execute: () => Promise.reject(new ToolError('Out of stock.')) });

describe('results', () => {
  test('only what the code returns reaches the provider', async () => {
    const { server, model } = await serve([toolCall('run_code', { code: SUM }), 'Done.']);
    const agent = Agent.builder('a')
      .model(model)
      .tool(codeTool({ tools: [lookup] }));
    await Runner.run(agent.build(), 'go');
    expect(JSON.parse(server.requests[1].text).input.at(-1).output).toBe('{"sum":600}');
    expect(server.requests[1].text).not.toContain('private');
  });

  test('a streamed run gives the same, and shows each inner call', async () => {
    const stream = Runner.runStreamed(agentFor(SUM, [lookup]), 'go');
    const events = await collect(stream);
    expect((await stream.result).finalOutput).toBe('{"sum":600}');
    const called = events.filter(({ name }) => name === 'tool_called');
    expect(called.map(({ item }) => item.name)).toEqual(['run_code', 'lookup', 'lookup', 'lookup']);
  });

  test.each([
    ['return "é\\0😀"', 'é\0😀'],
    ['let a = 1 // no return', 'The code returned nothing.'],
    ['console.log("a", { b: 1 }, 2n); console.error(null); return 0', '0\n\nLogs:\na {"b":1} 2\nnull'],
    ['return new Map([[{ a: 1 }, 1], [{ a: 2 }, 2]])', '[[{"a":1},1],[{"a":2},2]]'],
    ['return new Map([[1, "a"], ["1", "b"]])', '[[1,"a"],["1","b"]]'],
    ['return [new Map([["a", 1]]), new Set([2]), 2n ** 64n, 0 / 0]', '[{"a":1},[2],"18446744073709551616","NaN"]'],
  ])('%s', async (code, expected) => {
    expect(await told(code)).toBe(expected);
  });

  test('an image from a tool is shown, and one that the code made up stays text', async () => {
    const photo = spyTool('photo', { execute: () => imagePart({ data: 'aGk=', mediaType: 'image/png' }) });
    const parts = JSON.parse(await told('return ["Look", await tools.photo()]', [photo]));
    expect(parts.map(({ type }) => type)).toEqual(['input_text', 'input_image']);
    const madeUp = { type: 'input_image', image_url: 'http://127.0.0.1/a.png' };
    const { toolCalls } = await Runner.run(agentFor(`return ${JSON.stringify(madeUp)}`), 'go');
    expect(toolCalls[0].output).toBe(JSON.stringify(madeUp));
  });
});

describe('calls', () => {
  test('those in Promise.all run at the same time', async () => {
    const all = Promise.withResolvers();
    const meet = spyTool('meet', {
      execute: ({ n }) => (meet.runs.length === 3 && all.resolve(), all.promise.then(() => n)),
    });
    expect(await told('return Promise.all([1, 2, 3].map((n) => tools.meet({ n })))', [meet])).toBe('[1,2,3]');
  });

  test('namespaces, custom tools and agents can be called', async () => {
    const crm = toolNamespace({ name: 'crm', description: 'Customers.', tools: [spyTool('find-one')] });
    const shout = customTool({ name: 'shout', execute: (text) => text.toUpperCase() });
    const inner = agentFor(SUM, [lookup]).asTool({ name: 'inner' });
    const code = 'return [await tools.crm["find-one"](), await tools.shout("hi"), await tools.inner({ input: "go" })]';
    expect(JSON.parse(await told(code, [crm, shout, inner]))).toEqual(['find-one done', 'HI', '{"sum":600}']);
  });

  test('code runs inside a workflow', async () => {
    const run = (flow) => flow.call('sum', codeTool({ tools: [lookup] }), { code: SUM });
    expect((await Runner.run(workflow({ name: 'w', run }), 'go')).finalOutput).toBe('{"sum":600}');
  });

  test('schemas, guardrails, middleware and the context apply', async () => {
    const seen = [];
    const guarded = spyTool('guarded', {
      inputGuardrails: [{ name: 'small', check: ({ n }) => (n > 1 ? { reject: 'Too much.' } : undefined) }],
      outputGuardrails: [{ name: 'upper', check: (text) => ({ replace: text.toUpperCase() }) }],
      execute: (_args, { context }) => context.tenant,
    });
    const code = `const all = await Promise.allSettled([tools.lookup({}), tools.guarded({ n: 2 }), tools.guarded({ n: 1 })]);
      return all.map((it) => it.value ?? it.reason.message);`;
    const middleware = [{ tool: ({ tool }, next) => (seen.push(tool.name), next()) }];
    const result = await Runner.run(agentFor(code, [lookup, guarded]), 'go', {
      context: { tenant: 'acme' },
      middleware,
    });
    expect(JSON.parse(result.finalOutput)).toEqual([expect.stringContaining('Invalid arguments'), 'Too much.', 'ACME']);
    expect(seen).toEqual(['run_code', 'guarded']);
  });

  test('a guardrail that blocks ends the run, whatever the code catches', async () => {
    const pay = spyTool('pay', { inputGuardrails: [{ name: 'no', check: () => ({ block: 'No.' }) }] });
    const error = await failureOf(told('try { await tools.pay() } catch { return "caught" }', [pay]));
    expect([error.code, pay.runs]).toEqual(['guardrail_blocked', []]);
  });

  test('a disabled tool is not shown, and does not run', async () => {
    const admin = spyTool('admin', { isEnabled: ({ context }) => context === 'admin' });
    const model = coder('return tools.admin()');
    const agent = Agent.builder('a')
      .model(model)
      .tool(codeTool({ tools: [admin] }))
      .build();
    expect((await Runner.run(agent, 'go', { context: 'guest' })).finalOutput).toContain('not available now');
    expect(model.requests[0].tools[0].description).not.toContain('admin');
    expect((await Runner.run(agent, 'go', { context: 'admin' })).finalOutput).toBe('admin done');
    expect(admin.runs).toHaveLength(1);
  });

  test('work that was not awaited is finished, and its failures are reported', async () => {
    const pay = spyTool('pay');
    const code = '[1, 2].forEach(async (n) => { await tools.pay({ n }); await tools.broken({ n }) }); return "ok"';
    expect(await told(code, [pay, broken])).toMatch(
      /^ok\n\n.*completed after the code had returned.*(\n- pay\({"n":\d}\)){2}\n\n.*not awaited, and failed:(\n- broken\({"n":\d}\): Out of stock.){2}$/,
    );
    const early = 'tools.broken(); await tools.pay(); await tools.pay(); return "ok"';
    expect(await told(early, [pay, broken])).toContain('broken({}): Out of stock.');
    const late = 'const it = tools.broken(); await tools.pay(); await tools.pay(); return it.catch(() => "ok")';
    expect(await told(late, [pay, broken])).toBe('ok');
  });

  test('a function that was not awaited cannot pass for one that did all its work', async () => {
    const code = 'async function main() { await tools.pay({ n: 1 }); null.x; await tools.pay({ n: 2 }) }\nmain()';
    expect(await told(code, [spyTool('pay')])).toMatch(/not awaited is not shown:\n- pay\({"n":1}\)$/);
  });

  test.each([
    ['{ id: 9007199254740993 }', 'too large to keep exactly'],
    ['{ id: [2n ** 60n + 1n] }', 'too large to keep exactly'],
    ['{ id: 123456789012345678901234 }', 'too large to keep exactly'],
    [`{ id: String(JSON.parse('{"id": 9007199254740993}').id) }`, '9007199254740993 is too large'],
    ['{ wei: 10n ** 22n + 1n }', 'too large to keep exactly'],
    ['{ cents: new Number("x") }', 'NaN is not a JSON number'],
    ['{ cents: Number("x") }', 'NaN is not a JSON number'],
    ['{ order: Promise.resolve(1) }', 'Await it'],
    ['{ orders: new Set([1]) }', 'Set is not JSON'],
    ['{ a: 1 }, { b: 2 }', 'one argument'],
    ['{ ids: [{}.id] }', 'Item 0 of an array is undefined'],
    ['{ until: new Date("soon") }', 'invalid date'],
    ['{ toJSON() {} }', 'not JSON'],
    ['Array.from({ length: 100 }).reduce((inner) => ({ inner }), {})', 'more than 100 levels'],
    ['Array.from({ length: 5000 }).reduce((inner) => ({ inner }), {})', 'more than 100 levels'],
    ['{ text: "x".repeat(1e7) }', 'more than 10000000 characters'],
  ])('the arguments %s are refused', async (args, reason) => {
    const pay = spyTool('pay');
    expect(await told(`await tools.pay(${args})`, [pay], { timeoutMs: 30_000 })).toContain(reason);
    expect(pay.runs).toEqual([]);
  });

  test('arguments at the greatest depth pass, as do many side by side', async () => {
    const code = `await tools.pay(Array.from({ length: 99 }).reduce((inner) => ({ inner }), {}));
      return tools.pay({ rows: Array.from({ length: 200 }, () => ({ cells: [[]] })) })`;
    expect(await told(code, [spyTool('pay')])).toBe('pay done');
  });

  test('numbers that are exact pass', async () => {
    const pay = spyTool('pay');
    await told(`await tools.pay({ a: 2 ** 53 - 1, b: 6.02e23, c: 5n, d: JSON.parse('"9007199254740993"') })`, [pay]);
    expect(pay.runs).toEqual([{ a: 2 ** 53 - 1, b: 6.02e23, c: 5, d: '9007199254740993' }]);
  });
});

describe('errors', () => {
  test('a syntax error has its line, and nothing runs', async () => {
    const text = await told('await tools.pay();\r\nconst a = ;', [spyTool('pay')]);
    expect(text).toMatch(/^The code failed at line 2: SyntaxError: .*\n2 \| const a = ;\n\nNo tool had run.$/);
  });

  test('a runtime error has its line, the calls that ran and the logs, but no results', async () => {
    const code = 'await tools.pay({ n: 1 });\nconsole.log("paid");\n\nnull.x;';
    const text = await told(code, [spyTool('pay')]);
    expect(text).toMatch(/line 4: TypeError.*already ran.*\n- pay\({"n":1}\): completed\n\nLogs:\npaid$/s);
    expect(text).not.toContain('pay done');
  });

  test('a failed call has its line, and a call beside it is left to finish', async () => {
    const slow = spyTool('slow', { execute: () => new Promise((resolve) => setTimeout(resolve, 100)) });
    const text = await told('await Promise.all([\ntools.slow(),\ntools.broken()])', [slow, broken]);
    expect(text).toMatch(/line 3: ToolError: Out of stock.*- slow\({}\): completed\n- broken\({}\): failed/s);
  });

  test("the text of a tool's own exception stays out of the sandbox", async () => {
    const leaky = spyTool('leaky', { execute: () => Promise.reject(new Error('password')) });
    const text = await told('return tools.leaky().catch((error) => error.message + error.stack)', [leaky]);
    expect(text).toContain('internal error');
    expect(text).not.toContain('password');
  });

  test.each([
    ['await tools.refund()', 'There is no tool "refund".'],
    ['await new Promise(() => {})', 'nothing will settle'],
    ['throw { code: 7 }', '{"code":7}'],
    ['const a = {}; a.a = a; return a', 'circular'],
    ['return { total: 2 ** 64 }', 'too large to keep exactly'],
    ['return Array.from({ length: 5000 }).reduce((inner) => [inner], [])', 'more than 100 levels'],
    ['```js\nreturn 1\n```', 'Markdown fence'],
    ['Object.prototype.toJSON = () => null; throw new Error("still told")', 'still told'],
  ])('%s', async (code, expected) => {
    expect(await told(code)).toContain(expected);
  });

  test('code that is too long is refused', async () => {
    expect(await told(`return 1${' '.repeat(1e6)}`)).toContain('more than 1000000 characters');
  });

  test('every call with side effects is listed, however many reads there were', async () => {
    const code = 'for (let order = 0; order < 30; order++) await tools.lookup({ order }); await tools.pay(); null.x';
    expect(await told(code, [lookup, spyTool('pay')])).toContain(
      '- pay({}): completed\n- 10 more without side effects',
    );
  });

  test('a workflow that failed is not reported as if it had done nothing', async () => {
    const trip = workflow({
      name: 'trip',
      async run(flow) {
        await flow.step('flight', () => 'booked');
        await flow.call('hotel', broken);
      },
    });
    expect(await told('await tools.trip()', [trip.asTool()])).toContain(
      '- trip({}): failed, and the calls that it had made may have taken effect',
    );
  });

  test('the model can correct its code', async () => {
    const model = scriptedModel([
      toolCall('run_code', { code: '(' }),
      toolCall('run_code', { code: 'return 1' }),
      'ok',
    ]);
    const { toolCalls } = await Runner.run(
      Agent.builder('a')
        .model(model)
        .tool(codeTool({ tools: [] }))
        .build(),
      'go',
    );
    expect(toolCalls.map(({ status }) => status)).toEqual(['failed', 'completed']);
  });

  test.each([
    [{}, 'tools'],
    [{ tools: [], timeout: 1 }, 'timeoutMs'],
    [{ tools: [], memoryBytes: 64 }, 'memoryBytes'],
    [{ tools: [undefined] }, 'must hold tools'],
    [{ tools: [lookup, lookup] }, 'used twice'],
    [{ tools: [webSearchTool()] }, 'Add "web_search" to the agent'],
    [{ tools: [shellTool({ shell: { run() {} } })] }, 'Add "shell" to the agent'],
    [{ tools: [spyTool('a', { allowedCallers: ['direct'] })] }, 'only direct calls'],
  ])('bad options %# are refused', (options, message) => {
    expect(() => codeTool(options)).toThrow(message);
  });
});

describe('options', () => {
  test('needsApproval asks about the code before any of it runs', async () => {
    const pay = spyTool('pay');
    const agent = agentFor('return tools.pay()', [pay], { needsApproval: true });
    const paused = await Runner.run(agent, 'go');
    expect([paused.interruptions[0].arguments, pay.runs]).toEqual([{ code: 'return tools.pay()' }, []]);
    expect((await Runner.resume(agent, paused.state, approveAll(paused))).finalOutput).toBe('pay done');
  });

  test("maxOutputLength cuts what the model is told, and an inner tool's own options cut and end nothing", async () => {
    const long = spyTool('long', { maxOutputLength: 100, endsRun: true, execute: () => 'x'.repeat(5000) });
    expect(await told('return (await tools.long()).length', [long])).toBe('5000');
    expect((await told('return tools.long()', [long], { maxOutputLength: 200 })).length).toBeLessThan(400);
  });

  test('an agent may have two, by name', async () => {
    const model = scriptedModel([toolCall('pay_code', { code: 'return Object.keys(tools)' }), 'ok']);
    const tools = [codeTool({ tools: [lookup] }), codeTool({ name: 'pay_code', tools: [spyTool('pay')] })];
    const agent = Agent.builder('a')
      .model(model)
      .tool(...tools);
    expect((await Runner.run(agent.build(), 'go')).toolCalls[0].output).toBe('["pay"]');
  });
});

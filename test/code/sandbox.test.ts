import { Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, scratchDir } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentFor, told } from './support.ts';

const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test('the code has nothing of the host', async () => {
  const code = `const global = tools.a.constructor('return this')();
    const found = ['process', 'require', 'fetch', 'setTimeout', 'WebAssembly', 'std', 'os'].filter((name) => name in global);
    return [found, await import('node:fs').then(() => 'loaded', () => 'refused'), new Date(0).getHours()];`;
  expect(await told(code, [spyTool('a')])).toBe('[[],"refused",0]');
});

test('nothing is left for the next code', async () => {
  await told('globalThis.kept = 1; Object.prototype.changed = 1;');
  expect(await told('return [typeof kept, typeof {}.changed]')).toBe('["undefined","undefined"]');
});

test.each([
  'for (;;);',
  'for (;;) try { for (;;); } catch {}',
  'for (;;) await null;',
  'for (;;) console.log("more");',
  '/(a+)+$/.test("a".repeat(60) + "!")',
  'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)',
  'return { toJSON() { for (;;); } }',
])('%s times out', async (code) => {
  expect(await told(code, [], { timeoutMs: 100 })).toContain('timed out');
  expect(await told('return 1')).toBe('1');
});

test.each([
  'const all = []; for (;;) all.push({});',
  'const all = []; for (;;) try { all.push(new Uint8Array(1e5)) } catch {}',
  'return "x".repeat(2e7).length',
])('%s runs out of memory', async (code) => {
  expect(await told(code, [], { memoryBytes: 4e6, timeoutMs: 30_000 })).toContain('ran out of memory');
});

test('memory up to the limit can be used, and a result counts against it', async () => {
  expect(await told('return new Uint8Array(3e6).length', [], { memoryBytes: 4e6 })).toBe('3000000');
  expect(await told('return new Uint8Array(5e6).length', [], { memoryBytes: 4e6 })).toContain('ran out of memory');
  expect(await told('return new Uint8Array(5e7).length')).toBe('50000000');
  const big = spyTool('big', { execute: () => 'x'.repeat(5e6) });
  expect(await told('return (await tools.big()).length', [big])).toBe('5000000');
  expect(await told('await tools.big()', [big], { memoryBytes: 4e6 })).toMatch(/out of memory.*big\({}\): completed/s);
});

test('endless recursion is an error in the code, and deep recursion works', async () => {
  expect(await told('const f = () => f(); f()')).toContain('stack overflow');
  expect(await told('const f = (n) => (n ? 1 + f(n - 1) : 0); return f(2000)')).toBe('2000');
});

test('logs are cut', async () => {
  const text = await told('for (let i = 0; i < 2000; i++) console.log("x".repeat(99)); return 1');
  expect(text.length).toBeLessThan(51_000);
  expect(text).toContain('logs are cut');
});

test('maxCalls cannot be caught', async () => {
  const pay = spyTool('pay');
  expect(await told('for (;;) try { await tools.pay() } catch {}', [pay], { maxCalls: 3 })).toContain('at most 3 tool');
  expect(await told('for (;;) tools.pay()', [pay], { maxCalls: 3 })).toContain('No tool had run');
  expect(pay.runs).toHaveLength(3);
});

test('the arguments of all calls have a limit, since the host keeps them', async () => {
  const pay = spyTool('pay');
  const code = 'const text = "x".repeat(4e6); for (;;) try { tools.pay({ text }) } catch {}';
  expect(await told(code, [pay], { timeoutMs: 50_000 })).toContain('all its calls may have at most 50000000');
  expect(pay.runs).toEqual([]);
});

test('timeoutMs neither counts nor cuts a call that is running', async () => {
  const slow = spyTool('slow', { execute: (_args, { signal }) => after(1000).then(() => signal.throwIfAborted()) });
  expect(await told('await tools.slow(); return 1', [slow], { timeoutMs: 500 })).toBe('1');
  const text = await told('tools.slow(); await tools.fast(); for (;;);', [slow, spyTool('fast')], { timeoutMs: 300 });
  expect(text).toMatch(/timed out.*slow\({}\): completed/s);
});

test('an endless loop does not cost the run its lease', async () => {
  const store = sqliteStore(`${scratchDir()}/runs.db`);
  onTestFinished(() => store.close());
  const runner = new Runner({ store, leaseMs: 1000 });
  const agent = agentFor('for (;;);', [], { timeoutMs: 2500 });
  const running = runner.run(agent, 'go', { runId: 'run' });
  await after(1500);
  expect(await store.acquire({ key: 'run:run', owner: 'rival', ms: 1000 })).toBeFalsy();
  expect((await running).finalOutput).toContain('timed out');
});

test('an endless loop holds up neither other code nor an abort', async () => {
  const controller = new AbortController();
  const begun = Promise.withResolvers();
  const agent = agentFor('await tools.begin(); for (;;);', [spyTool('begin', { execute: begun.resolve })], {
    timeoutMs: 1e9,
  });
  const failure = failureOf(Runner.run(agent, 'go', { signal: controller.signal }));
  await begun.promise;
  expect(await told('return 1')).toBe('1');
  controller.abort();
  expect((await failure).code).toBe('aborted');
});

test('more programs than threads run at once, each with its own state', async () => {
  const all = Promise.withResolvers();
  const meet = spyTool('meet', { execute: () => (meet.runs.length === 12 && all.resolve(), all.promise) });
  const numbers = Array.from({ length: 12 }, (_, n) => String(n));
  const runs = numbers.map((n) => told(`globalThis.n = ${n}; await tools.meet(); return n`, [meet]));
  expect(await Promise.all(runs)).toEqual(numbers);
});

import { spawnSync } from 'node:child_process';
import { createContext, runInContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

async function bundle(contents) {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    write: false,
    platform: 'browser',
    format: 'iife',
    globalName: 'library',
    logLevel: 'silent',
  });
  return outputFiles[0].text;
}

test.each(['turnloop/core', 'turnloop'])(
  '%s bundles for a browser, and loads with no process, timer or random value',
  async (name) => {
    const code = await bundle(`export * from '${name}'`);
    const sandbox = createContext({ TextEncoder, TextDecoder });
    runInContext('Math.random = Date.now = () => { throw new Error("used at load") }', sandbox);
    runInContext(code, sandbox);
    expect(typeof sandbox.library.Runner.run).toBe('function');
  },
);

test('the core runs an agent with web globals alone', async () => {
  const code = await bundle(`
    import { Agent, FUNCTIONS_ONLY, functionTool, imagePart, memoryStore, Runner } from 'turnloop/core';
    const usage = { inputTokens: 1, outputTokens: 1 };
    const respond = async ({ input }) => ({ usage, items: [input.length === 1
      ? { type: 'function_call', call_id: 'c', name: 'draw', arguments: '{"size":3}' }
      : { type: 'message', role: 'assistant', content: input.at(-1).output[0].image_url }] });
    const parameters = { type: 'object', properties: { size: { type: 'integer' } } };
    const draw = functionTool({ name: 'draw', parameters, execute: ({ size }) => imagePart({ data: new Uint8Array(size), mediaType: 'image/png' }) });
    const agent = Agent.builder('a').model({ name: 'm', provider: 'p', origin: 'o', features: FUNCTIONS_ONLY, respond }).tool(draw).build();
    export const result = new Runner({ store: memoryStore() }).run(agent, 'go');`);
  const sandbox = createContext({
    AbortController,
    URL,
    btoa,
    crypto,
    performance,
    structuredClone,
    setTimeout,
    clearTimeout,
  });
  runInContext(code, sandbox);
  expect((await sandbox.library.result).finalOutput).toBe('data:image/png;base64,AAAA');
});

test("the host's own SIGTERM handler runs to its end", () => {
  const program = `
    import { Agent, functionTool, Runner } from 'turnloop';
    import { sqliteStore } from 'turnloop/sqlite';
    import { scriptedModel, toolCall } from 'turnloop/testing';
    process.on('SIGTERM', () => setTimeout(() => (console.log('cleaned up', process.listenerCount('SIGTERM'), process.listenerCount('SIGINT')), process.exit(7)), 100));
    const stop = functionTool({ name: 'stop', execute: () => new Promise(() => process.kill(process.pid)) });
    await new Runner({ store: sqliteStore(':memory:') }).run(Agent.builder('a').model(scriptedModel([toolCall('stop')])).tool(stop).build(), 'go');`;
  const { stdout, status } = spawnSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: import.meta.dirname,
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['cleaned up 1 0\n', 7]);
});

import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';

const user = { role: 'user', content: 'Go.' };
const fn = (name, v, strict) => ({
  type: 'function',
  name,
  strict,
  parameters: { type: 'object', properties: { v }, required: ['v'], additionalProperties: false },
});
const call = (args) => [
  { type: 'function_call', call_id: 'c', name: 'a', arguments: args },
  { type: 'function_call_output', call_id: 'c', output: '' },
];

async function refusalsOf(path, body) {
  const { server } = await serve(['Hi.'], { check: undefined, mayRefuse: true });
  await (await fetch(`${server.url}/${path}`, { method: 'POST', body: JSON.stringify(body) })).text();
  return server.refusals;
}

test.each([
  [/Encrypted content/, { model: 'gpt-4.1', include: ['reasoning.encrypted_content'] }],
  [/not supported with gpt-5.4-nano/, { model: 'gpt-5.4-nano', tools: [{ type: 'tool_search', execution: 'client' }] }],
  [/reserved namespace 'web'/, { tools: [{ type: 'namespace', name: 'web', description: '', tools: [fn('a', {})] }] }],
  [/string literals/, { tools: [fn('a', { enum: ['13"'] }, true)] }],
  [/lookaround/, { tools: [fn('a', { pattern: '^(?!a)' })] }],
  [/not a 'regex'/, { tools: [fn('a', { pattern: String.raw`\p{L}` })] }],
  [/compact_threshold/, { context_management: [{ type: 'compaction', compact_threshold: 999 }] }],
  [/'image_url'/, { input: [{ role: 'user', content: [{ type: 'input_image', image_url: 'x'.repeat(20_971_521) }] }] }],
  [/surrogate/, { input: 'Hi \ud83d' }],
  [/expected a string/, { input: call(null) }],
  [/parse tool call/, { model: 'qwen3', input: call('{"a') }],
  [/at the beginning/, { model: 'qwen3', instructions: 'One.', input: [{ role: 'system', content: 'Two.' }] }],
])('the Responses API refuses: %s', async (message, fields) => {
  const refusals = await refusalsOf('responses', { model: 'gpt-5.5', input: [user], ...fields });
  expect(refusals).toEqual([expect.stringMatching(message)]);
});

test.each([
  [/does not support 'none'/, { model: 'gpt-6-astra', reasoning_effort: 'none' }],
  [/last role/, { model: 'mistral-small', messages: [user, { role: 'assistant', content: 'Hi.' }] }],
  [/unavailable now/, { model: 'deepseek-chat', response_format: { type: 'json_schema' } }],
  [/unknown variant/, { model: 'deepseek-chat', messages: [{ role: 'user', content: [{ type: 'image_url' }] }] }],
  [/at the beginning/, { model: 'Qwen/Qwen3.6-27B', messages: [user, { role: 'system', content: 'Late.' }] }],
])('Chat Completions refuses: %s', async (message, fields) => {
  expect(await refusalsOf('chat/completions', { messages: [user], ...fields })).toEqual([
    expect.stringMatching(message),
  ]);
});

test('whole emoji, and text that only looks like an escape, are taken', async () => {
  expect(await refusalsOf('responses', { model: 'gpt-5.5', input: String.raw`🌞 \ud83d` })).toEqual([]);
});

test('a bundle of turnloop/testing does not ask for ws', () => {
  const entryPoints = [`${import.meta.dirname}/../../packages/testing/src/index.ts`];
  const { metafile } = buildSync({
    entryPoints,
    bundle: true,
    write: false,
    metafile: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(imported).toContain('eventsource-parser');
  expect(imported).not.toContain('ws');
});

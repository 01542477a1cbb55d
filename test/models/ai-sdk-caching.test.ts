import { Agent, Runner } from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { spyTool } from '../support/tools.ts';
import { bedrockSays, claudeSays, eitherWay, onProvider } from './loopback.ts';
import { MODES, runIn, serveAs } from './setup.ts';

const EPHEMERAL = { type: 'ephemeral' };
const markedIn = ({ messages }, mark) => messages.flatMap((it, at) => (JSON.stringify(it).includes(mark) ? at : []));

test('Claude caches the instructions and the whole request, and each request extends the one before', async () => {
  const { agent, sent } = await serveAs('anthropic', [toolCall('a'), toolCall('a'), 'Done.']);
  await Runner.run(agent().instructions('Be brief.').tool(spyTool('a')).build(), 'Go.');
  for (const at of [1, 2]) {
    const before = sent(at - 1);
    expect(before).toMatchObject({ cache_control: EPHEMERAL, system: [{ cache_control: EPHEMERAL }] });
    expect({ ...sent(at), messages: sent(at).messages.slice(0, before.messages.length) }).toEqual(before);
  }
});

test('the end of the last request is marked when a turn adds too much for it to be found', async () => {
  const many = Array.from({ length: 10 }, (_, n) => toolCall('a', { n }));
  const { agent, sent } = await serveAs('anthropic', [many, toolCall('a'), 'Done.']);
  await Runner.run(agent().tool(spyTool('a')).build(), 'Go.');
  expect([1, 2].map((at) => markedIn(sent(at), 'cache_control'))).toEqual([[0], []]);
});

test.each([
  { promptCache: { ttl: '1h' } },
  { providerOptions: { anthropic: { cacheControl: { type: 'ephemeral', ttl: '1h' } } } },
])('every breakpoint takes the lifetime of %j', async (options) => {
  const { agent, sent } = await serveAs('anthropic', ['Hi.'], options);
  await Runner.run(agent().instructions('Be brief.').build(), 'Go.');
  expect(sent()).toMatchObject({ cache_control: { ttl: '1h' }, system: [{ cache_control: { ttl: '1h' } }] });
});

test('caching can be turned off, and a wrong setting is refused', async () => {
  const { agent, sent } = await serveAs('anthropic', ['Hi.'], { promptCache: false });
  await Runner.run(agent().instructions('Be brief.').build(), 'Go.');
  expect(JSON.stringify(sent())).not.toContain('cache_control');
  await expect(serveAs('anthropic', [], { promptCache: '1h' })).rejects.toThrow(/promptCache.*ttl/);
});

test.each([
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', undefined, true],
  ['anthropic.claude-3-haiku-20240307-v1:0', undefined, false],
  ['us.amazon.nova-pro-v1:0', undefined, false],
  ['arn:aws:bedrock:us-east-1:1:application-inference-profile/a', undefined, false],
  ['arn:aws:bedrock:us-east-1:1:application-inference-profile/a', true, true],
])('on Bedrock, %s with promptCache %s has cache points: %s', async (name, promptCache, isCached) => {
  const call = bedrockSays({ toolUse: { toolUseId: 't', name: 'a', input: {} } }, 'tool_use');
  const { agent, requests } = await onProvider('bedrock', [call, bedrockSays('Done.')], { name, promptCache });
  await Runner.run(agent().instructions('Be brief.').tool(spyTool('a')).build(), 'Go.');
  expect(requests.map((body) => markedIn(body, 'cachePoint'))).toEqual(isCached ? [[0], [2]] : [[], []]);
  expect(requests[1].system).toHaveLength(isCached ? 2 : 1);
});

const COUNTS = { inputTokens: 129, cachedInputTokens: 20, cacheWriteTokens: 100 };

test.each(MODES)('cache writes are a part of the input in a %s run', async (mode) => {
  const reply = claudeSays('Hi.', 'end_turn', { cache_creation_input_tokens: 100, cache_read_input_tokens: 20 });
  const { agent } = await onProvider('anthropic', [eitherWay(reply)]);
  expect((await runIn(mode, agent().build(), 'Go.')).usage).toMatchObject(COUNTS);
});

test('and on Bedrock', async () => {
  const reply = bedrockSays('Hi.', 'end_turn', { cacheWriteInputTokens: 100, cacheReadInputTokens: 20 });
  const { agent } = await onProvider('bedrock', [reply]);
  expect((await Runner.run(agent().build(), 'Go.')).usage).toMatchObject(COUNTS);
});

test('a provider package for AI SDK 5 gets marks on messages, and its cached tokens are added in', async () => {
  const prompts = [];
  const doGenerate = async ({ prompt }) => (
    prompts.push(prompt),
    {
      content: [{ type: 'text', text: 'Hi.' }],
      finishReason: 'stop',
      usage: { inputTokens: 9, outputTokens: 5, cachedInputTokens: 20 },
      providerMetadata: { anthropic: { cacheCreationInputTokens: 100 } },
    }
  );
  const model = fromAiSdk({
    specificationVersion: 'v2',
    provider: 'anthropic.messages',
    modelId: 'claude-sonnet-4-5',
    doGenerate,
    doStream() {},
  });
  expect((await Runner.run(Agent.builder('a').model(model).build(), 'Go.')).usage).toMatchObject(COUNTS);
  expect(prompts[0].at(-1).providerOptions).toEqual({ anthropic: { cacheControl: EPHEMERAL } });
});

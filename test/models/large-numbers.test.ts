// These APIs send a call's arguments as an object, so the reply is parsed before the runner sees their text.
import { Agent, functionTool, openaiChat, openaiResponses, Runner } from 'turnloop';
import { describe, expect, test } from 'vitest';
import { answer, KEY, rawServer, sendJson } from '../transport/support.ts';
import { bedrockSays, claudeSays, geminiSays, onProvider } from './loopback.ts';

async function onServer(modelOf, bodies) {
  const { url } = await rawServer((response, index) => sendJson(response, bodies[index]));
  return { model: modelOf('qwen3', { baseURL: url, apiKey: KEY }) };
}

const chatSays = (message) => ({ choices: [{ message, finish_reason: 'stop' }] });
const APIS = Object.entries({
  Anthropic: (input) =>
    onProvider('anthropic', [
      claudeSays({ type: 'tool_use', id: 'a', name: 'ban', input }, 'tool_use'),
      claudeSays('Done.'),
    ]),
  Bedrock: (input) =>
    onProvider('bedrock', [
      bedrockSays({ toolUse: { toolUseId: 'a', name: 'ban', input } }, 'tool_use'),
      bedrockSays('Done.'),
    ]),
  Gemini: (args) => onProvider('gemini', [geminiSays({ functionCall: { name: 'ban', args } }), geminiSays('Done.')]),
  'Chat Completions': (args) =>
    onServer(openaiChat, [
      chatSays({ tool_calls: [{ id: 'a', function: { name: 'ban', arguments: args } }] }),
      chatSays({ content: 'Done.' }),
    ]),
  Responses: (args) =>
    onServer(openaiResponses, [
      { ...answer(''), output: [{ type: 'function_call', call_id: 'a', name: 'ban', arguments: args }] },
      answer('Done.'),
    ]),
});

describe.each(APIS)('on %s', (_name, serve) => {
  async function call(args) {
    const runs = [];
    const parameters = {
      type: 'object',
      properties: { ids: { type: 'array', items: { type: ['number', 'string'] } } },
    };
    const ban = functionTool({ name: 'ban', parameters, execute: (given) => runs.push(given) });
    const { model } = await serve(args);
    const { finalOutput, toolCalls } = await Runner.run(Agent.builder('a').model(model).tool(ban).build(), 'Go.');
    expect(finalOutput).toBe('Done.');
    return { runs, told: toolCalls[0].output };
  }

  test.each(['9007199254740993', '-76561198000000001', '123456789012345678901234'])(
    '%s never reaches a tool as another number',
    async (digits) => {
      const { runs, told } = await call({ ids: ['a "quote\\', JSON.rawJSON(digits)] });
      expect(runs).toEqual([]);
      expect(told).toContain('too large to keep exactly. Give it as a string');
    },
  );

  test('long strings of digits, safe integers and quantities reach it unchanged', async () => {
    const args = { ids: ['9007199254740992', 'a "9007199254740992"', Number.MAX_SAFE_INTEGER, 0.1 + 0.2, 6.02e23] };
    expect((await call(args)).runs).toEqual([args]);
  });
});

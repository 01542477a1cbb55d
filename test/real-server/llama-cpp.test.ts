// A real server renders the chat template, turns the schemas into grammars, streams, and refuses a full context.
// Left free, its model says "OK". Made to call a tool or to fit a schema, it writes the shortest text that is valid.
import { createAnthropic } from '@ai-sdk/anthropic';
import {
  Agent,
  customTool,
  filePart,
  functionTool,
  imagePart,
  memoryStore,
  openaiChat,
  openaiResponses,
  Runner,
  shellTool,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';
import { toolCall } from 'turnloop/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { MODES, runIn } from '../models/setup.ts';
import { approve, collect, failureOf, reload } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { CONTEXT_TOKENS, hasLlama, startLlama } from './llama-server.ts';

let server;
const connection = (options) => ({ baseURL: server.baseURL, apiKey: 'unused', maxRetries: 0, ...options });
const APIS = {
  'Chat Completions': (options) => openaiChat('tiny', connection(options)),
  Responses: (options) => openaiResponses('tiny', connection(options)),
  // The server closes its connection after a stream without notice, and fetch may send the next request on it.
  Messages: () => fromAiSdk(createAnthropic(connection())('tiny'), { retryDelayMs: 1 }),
};
const user = (content) => ({ role: 'user', content });
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

describe.runIf(hasLlama)("llama.cpp's server", () => {
  beforeAll(async () => void (server = await startLlama()));
  afterAll(() => server?.stop());

  describe.each(Object.keys(APIS))('on %s', (api) => {
    const builder = () => Agent.builder('support').model(APIS[api]({ dialect: 'llama.cpp' }));
    const forced = () => builder().modelSettings({ toolChoice: 'required' });

    test('streams its text, and counts its tokens', async () => {
      const stream = Runner.runStreamed(builder().instructions('Be brief.').build(), 'Hello.');
      expect(await collect(stream.textStream)).toEqual(['O', 'K']);
      const { finalOutput, usage } = await stream.result;
      expect([finalOutput, usage.outputTokens]).toEqual(['OK', 3]);
      expect(usage.inputTokens).toBeGreaterThan('Be brief.Hello.'.length);
    });

    test.each(MODES)('searches, pauses for an approval, and resumes from saved text (%s)', async (mode) => {
      const refund = spyTool('refund', { parameters: z.object({ cents: z.literal(8900) }), needsApproval: true });
      const search = toolSearchTool();
      const billing = toolNamespace({ name: 'billing', description: 'Refunds.', deferLoading: true, tools: [refund] });
      // The model cannot choose words or tools, so its query and its choice are made the only valid ones.
      const narrow = (request) => {
        const found = request.tools.find(({ name }) => name === 'billing__refund');
        const parameters = z.toJSONSchema(z.object({ query: z.literal('refund') }));
        const isDone = request.input.filter((item) => item.type === 'function_call_output').length === 2;
        if (isDone) return request;
        return {
          ...request,
          tools: [found ?? { ...request.tools[0], parameters }],
          settings: { toolChoice: 'required' },
        };
      };
      const real = APIS[api]({ dialect: 'llama.cpp' });
      const model = { ...real, respond: (request) => real.respond(narrow(request)) };
      const agent = Agent.builder('support').model(model).tool(billing, search).build();

      const paused = await runIn(mode, agent, 'Refund order 17.');
      expect(paused.interruptions).toMatchObject([{ namespace: 'billing', toolName: 'refund' }]);
      expect(refund.runs).toEqual([]);
      const done = await Runner.resume(agent, reload(paused), { decisions: [approve(paused.interruptions[0])] });
      expect([done.finalOutput, refund.runs]).toEqual(['OK', [{ cents: 8900 }]]);
    });

    test.each(MODES)('gives structured output (%s)', async (mode) => {
      const schema = z.object({ kind: z.enum(['refund']), cents: z.number().int(), note: z.string().optional() });
      const { finalOutput } = await runIn(mode, builder().outputSchema(schema).build(), 'Sort this.');
      expect(finalOutput).toMatchObject({ kind: 'refund', cents: expect.any(Number) });
    });

    test('calls a tool whose arguments are a union', async () => {
      const by = z.union([z.object({ card: z.literal('visa') }), z.object({ cash: z.boolean() })]);
      const pay = spyTool('pay', { parameters: z.object({ by }) });
      await Runner.run(forced().tool(pay).build(), 'Pay.');
      expect(pay.runs).toEqual([{ by: expect.any(Object) }]);
    });

    test.each(MODES)('has a full context summarised, and goes on (%s)', async (mode) => {
      const [agent, store] = [builder().build(), memoryStore()];
      const text = 'word '.repeat(CONTEXT_TOKENS / 16);
      const results = [];
      for (let turn = 0; turn < 4; turn++) {
        const runner = new Runner({ store });
        const run =
          mode === 'plain'
            ? runner.run(agent, text, { session: 's' })
            : runner.runStreamed(agent, text, { session: 's' }).result;
        results.push(await run);
      }
      expect(results.map((it) => it.finalOutput)).toEqual(['OK', 'OK', 'OK', 'OK']);
      expect(JSON.stringify(results[3].history).length).toBeLessThan(CONTEXT_TOKENS);
    });

    test('says why a message that can never fit was refused', async () => {
      const error = await failureOf(Runner.run(builder().build(), 'x'.repeat(CONTEXT_TOKENS + 1)));
      expect(error).toMatchObject({ contextOverflow: true, message: expect.stringContaining('context size') });
    });

    test('goes on past images and files that the model cannot read', async () => {
      const image = imagePart({ data: PNG, mediaType: 'image/png' });
      const sheet = filePart({ data: Buffer.from('day,total'), mediaType: 'text/csv', filename: 'a.csv' });
      const report = filePart({ data: Buffer.from('%PDF-1.4'), mediaType: 'application/pdf', filename: 'a.pdf' });
      const look = functionTool({ name: 'look', execute: () => image });
      const result = await Runner.run(forced().tool(look).build(), [user([image, sheet, report])]);
      expect([result.finalOutput, result.toolCalls.length]).toEqual(['OK', 1]);
    });

    test('takes back a history with a broken call, a late system message and the assistant last', async () => {
      const history = [
        user('Go.'),
        toolCall('look', '{"q": "te', { call_id: 'one' }),
        { type: 'function_call_output', call_id: 'one', output: 'Not JSON.' },
        { role: 'system', content: 'Be kind.' },
        { role: 'assistant', content: 'Let me pass you on.' },
      ];
      expect((await Runner.run(builder().build(), history)).finalOutput).toBe('OK');
    });

    test('calls custom and shell tools, as functions', async () => {
      const inputs = [];
      const sql = customTool({ name: 'sql', execute: (input) => (inputs.push(input), 'No rows.') });
      await Runner.run(forced().tool(sql).build(), 'Query.');
      expect(inputs).toEqual([expect.any(String)]);
      const shell = shellTool({ shell: { run: async () => [] }, needsApproval: true });
      const { toolCalls } = await Runner.run(forced().tool(shell).build(), 'List.');
      expect(toolCalls).toMatchObject([{ name: 'shell' }]);
    });
  });

  describe.each([
    ['Chat Completions', 'is named', { dialect: 'llama.cpp' }],
    ['Responses', 'is named', { dialect: 'llama.cpp' }],
    ['Chat Completions', 'is told from its reply', {}],
    ['Responses', 'is told from its reply', {}],
  ])('on %s, when the dialect %s,', (api, _, options) => {
    const builder = (settings = {}) => Agent.builder('support').model(APIS[api](options)).modelSettings(settings);

    test.each(MODES)('a choice that names a tool is heeded (%s)', async (mode) => {
      const tools = [spyTool('a'), spyTool('b'), spyTool('c')];
      await runIn(
        mode,
        builder({ toolChoice: 'b' })
          .tool(...tools)
          .build(),
        'Go.',
      );
      expect(tools.map((tool) => tool.runs.length)).toEqual([0, 1, 0]);
    });

    test('patterns with escapes are enforced, in a form that the server reads', async () => {
      const tool = spyTool('a', {
        parameters: z.object({ id: z.uuid(), value: z.string().regex(/^\d{2}\/[\w\-.]{1,3}?\.\w+$/) }),
      });
      await Runner.run(builder({ toolChoice: 'required' }).tool(tool).build(), 'Go.');
      expect(tool.runs).toHaveLength(1);
    });

    test('an output schema does not keep a tool from being called', async () => {
      const tool = spyTool('a');
      const agent = builder({ toolChoice: 'required' })
        .tool(tool)
        .outputSchema(z.object({ n: z.number() }))
        .build();
      // The schema is only in the instructions, which this model cannot read.
      expect((await failureOf(Runner.run(agent, 'Go.'))).code).toBe('invalid_output');
      expect(tool.runs).toHaveLength(1);
    });

    test('an answer that the limit on tokens cut off is not taken for whole', async () => {
      const error = await failureOf(Runner.run(builder({ maxOutputTokens: 1 }).build(), 'Go.'));
      expect(error).toMatchObject({ code: 'response_incomplete', partialText: 'O' });
    });
  });

  describe.each([
    ['Chat Completions', { dialect: 'llama.cpp' }],
    ['Responses', { dialect: 'llama.cpp' }],
    ['Chat Completions', {}],
    ['Responses', {}],
    ['Messages', {}],
  ])('on %s with %j, the grammar holds:', (api, options) => {
    const builder = (settings) => Agent.builder('support').model(APIS[api](options)).modelSettings(settings);

    test.each([
      ['a date', z.iso.date()],
      ['a time', z.iso.datetime()],
      ['a pattern without anchors', z.string().regex(/a*/)],
      ['a pattern that lets quotes in', z.string().regex(/^.*$/)],
      ['a large bound', z.string().max(5000)],
      ['a long list', z.array(z.number()).max(5000)],
    ])('a forced call is made, with %s', async (_what, value) => {
      const tool = spyTool('a', { parameters: z.object({ value }) });
      await Runner.run(builder({ toolChoice: 'required' }).tool(tool).build(), 'Go.');
      expect(tool.runs).toHaveLength(1);
    });

    test('a pattern that is left off the wire is still checked here', async () => {
      const tool = spyTool('a', { parameters: z.object({ to: z.email() }) });
      const { toolCalls } = await Runner.run(builder({ toolChoice: 'required' }).tool(tool).build(), 'Go.');
      expect([toolCalls, tool.runs]).toMatchObject([[{ name: 'a', output: expect.stringMatching(/email/i) }], []]);
    });
  });

  test('a tool that the server would drop is refused, with the remedy', async () => {
    const agent = Agent.builder('a').model(APIS.Responses()).webSearch().build();
    const error = await failureOf(Runner.run(agent, 'Search.'));
    expect(error).toMatchObject({ code: 'unsupported_feature', message: expect.stringContaining("'llama.cpp'") });
  });
});

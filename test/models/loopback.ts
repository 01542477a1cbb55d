// The AI SDK's own provider packages, on a loopback server that plays replies in the provider's own form.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogle } from '@ai-sdk/google';
import { Agent } from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';
import { expect, onTestFinished } from 'vitest';

/** The rules of Bedrock's Converse API that a request breaks. */
function bedrockFaults({ messages, toolConfig, system = [] }, path) {
  const blocks = messages.flatMap((it) => it.content).flatMap((it) => [it, ...(it.toolResult?.content ?? [])]);
  const count = (field) => [...system, ...blocks].filter((block) => field in block).length;
  const hasDocument = ({ content }) => JSON.stringify(content).includes('"document":');
  return {
    'roles must alternate, from the user to the user': !/^(ua)*u$/.test(messages.map((it) => it.role[0]).join('')),
    'toolConfig must be defined when using toolUse': count('toolUse') > 0 && !toolConfig,
    'text is blank': blocks.some((block) => block.text?.trim() === ''),
    'a document needs a text block': messages.some((it) => hasDocument(it) && !it.content.some((part) => part.text)),
    'too many images or documents': count('image') > 20 || count('document') > 5,
    'cachePoint is not permitted': count('cachePoint') > (/claude|arn/.test(path) ? 4 : 0),
    'toolUseId is invalid': blocks.some(({ toolUse }) => toolUse && !/^[\w-]{1,64}$/.test(toolUse.toolUseId)),
  };
}

function geminiFaults({ contents, tools = [] }) {
  const parts = contents.flatMap((it) => it.parts);
  const functions = [
    ...tools.flatMap((it) => it.functionDeclarations ?? []),
    ...parts.flatMap((it) => it.functionCall ?? []),
  ];
  return {
    'a request starts and ends with the user': contents[0].role !== 'user' || contents.at(-1).role !== 'user',
    'Invalid function name': functions.some(({ name }) => !/^[A-Za-z_][\w.:-]{0,63}$/.test(name)),
    'Unsupported MIME type': parts.some((it) => /gif|zip|csv|\*/.test((it.inlineData ?? it.fileData)?.mimeType)),
  };
}

const PROVIDERS = {
  anthropic: { create: createAnthropic, name: 'claude-sonnet-4-6', faults: () => ({}) },
  bedrock: { create: createAmazonBedrock, name: 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', faults: bedrockFaults },
  gemini: { create: createGoogle, name: 'gemini-2.5-flash', faults: geminiFaults },
};

/** A reply is `{status?, body}`, or a function of the request's body that gives one, or that writes the response. */
export async function onProvider(kind, replies, { name = PROVIDERS[kind].name, ...options } = {}) {
  const [requests, faults] = [[], []];
  async function handle(request, response) {
    const body = await json(request);
    const reply = replies[requests.push(body) - 1];
    for (const [fault, isFound] of Object.entries(PROVIDERS[kind].faults(body, request.url)))
      if (isFound) faults.push(fault);
    const given = typeof reply === 'function' ? await reply(body, response) : reply;
    if (given)
      response.writeHead(given.status ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(given.body));
  }
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });
  const baseURL = `http://127.0.0.1:${server.address().port}`;
  const provider = PROVIDERS[kind].create({ baseURL, apiKey: 'test-key', region: 'us-east-1' });
  const model = fromAiSdk(provider(name), { retryDelayMs: 1, ...options });
  return { model, requests, agent: (agentName = 'agent') => Agent.builder(agentName).model(model) };
}

const textBlocks = (content, toBlock) => [content].flat().map((it) => (typeof it === 'string' ? toBlock(it) : it));

export function claudeSays(content, stop_reason = 'end_turn', usage = {}) {
  const blocks = textBlocks(content, (text) => ({ type: 'text', text }));
  const counts = { input_tokens: 9, output_tokens: 5, ...usage };
  return { body: { type: 'message', id: 'msg_1', role: 'assistant', content: blocks, stop_reason, usage: counts } };
}

export const sse = (event) => `data: ${JSON.stringify(event)}\n\n`;

/** The events of a message of Anthropic's, each block whole but for its text. */
export function claudeEvents({ body }) {
  const blocks = body.content.flatMap((block, index) => {
    const { text, citations = [], content, input } = block;
    const [start, deltas] = {
      text: [
        { text: '', citations: undefined },
        [...citations.map((citation) => ({ type: 'citations_delta', citation })), { type: 'text_delta', text }],
      ],
      compaction: [{ content: null }, [{ type: 'compaction_delta', content }]],
      server_tool_use: [{ input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(input) }]],
    }[block.type] ?? [{}, []];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...start } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message: { id: body.id, role: 'assistant', usage: body.usage } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason: body.stop_reason }, usage: body.usage },
    { type: 'message_stop' },
  ];
}

/** Plays a message of Anthropic's whole or as a stream, whichever was asked for. */
export const eitherWay = (reply) => (body, response) =>
  body.stream ? void response.end(claudeEvents(reply).map(sse).join('')) : reply;

export function bedrockSays(content, stopReason = 'end_turn', usage = {}) {
  const message = { role: 'assistant', content: textBlocks(content, (text) => ({ text })) };
  return {
    body: { output: { message }, stopReason, usage: { inputTokens: 9, outputTokens: 5, totalTokens: 14, ...usage } },
  };
}

/** One frame of AWS's event stream: two lengths and their checksum, headers, the payload, and a checksum of all. */
export function awsEvent(type, payload) {
  const kind = type.endsWith('Exception') ? 'exception' : 'event';
  const header = ([name, value]) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat(
    [
      [':message-type', kind],
      [`:${kind}-type`, type],
    ].map(header),
  );
  const frame = Buffer.concat([Buffer.alloc(12), headers, Buffer.from(JSON.stringify(payload)), Buffer.alloc(4)]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(crc32(frame.subarray(0, -4)), frame.length - 4);
  return frame;
}

export function geminiSays(content, candidate = {}) {
  const parts = textBlocks(content, (text) => ({ text }));
  const usageMetadata = { promptTokenCount: 9, candidatesTokenCount: 5 };
  return {
    body: { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP', ...candidate }], usageMetadata },
  };
}

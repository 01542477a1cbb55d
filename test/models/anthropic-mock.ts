// Anthropic's Messages API on loopback. It plays a script, signs its thinking, and refuses what that API refuses.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { scriptedModel } from 'turnloop/testing';

const sign = (thinking) => createHash('sha256').update(thinking).digest('base64');
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const ofType = (message, type) => (message ? blocksOf(message).filter((block) => block.type === type) : []);

function demand(condition, message) {
  if (!condition) throw new Error(message);
}

const SIGNATURES = {
  'image/png': /^(iVBOR|AAAA$)/,
  'image/jpeg': /^\/9j\//,
  'image/gif': /^R0lGOD/,
  'image/webp': /^UklGR/,
};

function checkBlock(block, ids) {
  if (block.type === 'tool_result' && Array.isArray(block.content)) for (const it of block.content) checkBlock(it, ids);
  if (block.type === 'image' && block.source.data) {
    demand(
      SIGNATURES[block.source.media_type]?.test(block.source.data),
      'Image does not match the provided media type',
    );
    demand(block.source.data.length <= 5 * 1024 * 1024, 'image exceeds 5 MB maximum');
  }
  if (block.type === 'text') demand(block.text.trim(), 'text content blocks must contain non-whitespace text');
  if (block.type !== 'tool_use') return;
  demand(/^[\w-]+$/.test(block.id) && !ids.has(block.id), `tool_use ids must be plain and unique: ${block.id}`);
  demand(/^[\w-]{1,128}$/.test(block.name), `Invalid tool_use name: ${block.name}`);
  demand(block.input?.constructor === Object, 'tool_use.input must be a dictionary');
  ids.add(block.id);
}

const bindsThinking = ({ model }) => model === 'claude-opus-5-5';

/** What a block of thinking in the message at this position is bound to. Where the cache is marked does not count. */
function prefixOf(body, position) {
  if (!bindsThinking(body)) return '';
  const prefix = [body.system, body.tools, body.messages.slice(0, position)];
  return JSON.stringify(prefix, (key, value) => (key === 'cache_control' ? undefined : value));
}

function checkWhole(body) {
  const json = JSON.stringify(body);
  demand(!/\\ud[89a-f]/.test(json), 'The request body is not valid JSON: no low surrogate in string');
  demand(json.split('"cache_control"').length <= 5, 'A maximum of 4 blocks with cache_control may be provided');
  for (const key of (body.tools ?? []).flatMap((tool) => Object.keys(tool.input_schema?.properties ?? {})))
    demand(/^[\w.-]{1,64}$/.test(key), 'Property keys should match pattern');
  const unions = JSON.stringify(body.output_config ?? {}).match(/"anyOf"|"type":\[/g) ?? [];
  demand(unions.length <= 16, 'Schemas contains too many parameters with union types');
  for (const [at, message] of body.messages.entries())
    for (const { thinking, signature } of ofType(message, 'thinking'))
      demand(signature === sign(prefixOf(body, at) + thinking), 'Invalid `signature` in `thinking` block');
}

/** `thoughts` holds the blocks of thinking that went before each call, by the call's id. */
function check({ messages, tools = [], tool_choice: choice, max_tokens }, thoughts) {
  demand(max_tokens > 0, 'max_tokens: Field required');
  const names = tools.map((tool) => tool.name);
  demand(new Set(names).size === names.length, 'Tool names must be unique');
  for (const tool of tools) demand(/^[\w-]{1,128}$/.test(tool.name) && tool.input_schema.type === 'object', 'Bad tool');
  demand(!choice?.name || names.includes(choice.name), 'tool_choice names no tool');
  demand(messages.at(-1).role === 'user', 'The conversation must end with a user message');
  const ids = new Set();
  for (const [index, message] of messages.entries()) {
    const blocks = blocksOf(message);
    demand(/^(user|assistant)$/.test(message.role) && blocks.length > 0, 'Messages need a role and content');
    for (const block of blocks) checkBlock(block, ids);
    const asked = ofType(messages[index - 1], 'tool_use').map((block) => block.id);
    const answered = blocks.slice(0, asked.length).map((block) => block.tool_use_id);
    const isPaired =
      asked.every((id) => answered.includes(id)) && ofType(message, 'tool_result').length === asked.length;
    demand(isPaired, 'Each tool_use needs its tool_result at the start of the next message');
    const expected = thoughts.get(ofType(message, 'tool_use')[0]?.id) ?? [];
    demand(
      expected.every((block, at) => (block.signature ?? block.data) === (blocks[at].signature ?? blocks[at].data)),
      'A message with tool_use must start with its thinking blocks',
    );
  }
}

function toBlock(item, prefix) {
  if (item.type === 'message') return { type: 'text', text: item.content[0].text };
  if (item.type === 'function_call')
    return { type: 'tool_use', id: `toolu_${item.call_id}`, name: item.name, input: JSON.parse(item.arguments) };
  const thinking = item.summary[0]?.text;
  return thinking
    ? { type: 'thinking', thinking, signature: sign(prefix + thinking) }
    : { type: 'redacted_thinking', data: 'sealed' };
}

function blockEvents(block, index) {
  const words = (field) => block[field].match(/\s*\S+/g).map((word) => ({ type: `${field}_delta`, [field]: word }));
  const [blank, deltas] = {
    text: () => [{ text: '' }, words('text')],
    thinking: () => [
      { thinking: '', signature: '' },
      [...words('thinking'), { type: 'signature_delta', signature: block.signature }],
    ],
    tool_use: () => [{ input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]],
    redacted_thinking: () => [{}, []],
  }[block.type]();
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...blank } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function sendStream(response, message, { fault, failed }) {
  const frame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  const start = { ...message, content: [], stop_reason: null, usage: { ...message.usage, output_tokens: 1 } };
  const events = [{ type: 'message_start', message: start }, ...message.content.flatMap(blockEvents)];
  if (failed) events.push({ type: 'error', error: { type: 'overloaded_error', message: failed } });
  else if (!fault)
    events.push(
      { type: 'message_delta', delta: { stop_reason: message.stop_reason }, usage: message.usage },
      { type: 'message_stop' },
    );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(events.map(frame).join(''), () => {
    if (fault === 'cut') response.destroy();
    else if (fault !== 'stall') response.end();
  });
}

export async function anthropicMock(script) {
  const [requests, refusals, thoughts] = [[], [], new Map()];
  let hangUps = 0;
  const player = scriptedModel((_, at) => script[at].output ?? (script[at].status ? [] : script[at]));
  const refuse = (response, status, type, message, headers) =>
    response
      .writeHead(status, { 'content-type': 'application/json', 'request-id': 'req_1', ...headers })
      .end(JSON.stringify({ type: 'error', error: { type, message } }));

  async function handle(request, response) {
    const body = JSON.parse(await text(request));
    requests.push({ body, headers: request.headers });
    response.on('close', () => (hangUps += Number(!response.writableEnded)));
    check(body, bindsThinking(body) ? new Map() : thoughts);
    checkWhole(body);
    const turn = script[player.requests.length];
    const tools = (body.tools ?? []).map(({ name }) => ({ type: 'function', name }));
    const { id, items } = await player.respond({ input: body.messages, tools });
    if (turn.status)
      return refuse(response, turn.status, turn.error?.code ?? 'api_error', turn.error?.message ?? 'No.', turn.headers);
    const content = items.map((item) => toBlock(item, prefixOf(body, body.messages.length)));
    const call = content.find((block) => block.type === 'tool_use');
    if (call)
      thoughts.set(
        call.id,
        content.filter((block) => block.type.endsWith('thinking')),
      );
    const stop_reason = turn.incomplete ?? (call ? 'tool_use' : 'end_turn');
    const usage = { input_tokens: 6, cache_read_input_tokens: 4, output_tokens: 5 };
    const message = { type: 'message', id, model: body.model, role: 'assistant', content, stop_reason, usage };
    if (body.stream) return sendStream(response, message, turn);
    if (turn.fault !== 'stall')
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
  }

  const server = createServer((request, response) => {
    handle(request, response).catch(({ message }) => {
      refusals.push(message);
      refuse(response, 400, 'invalid_request_error', message);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, refusals, hangUps: () => hangUps, close };
}

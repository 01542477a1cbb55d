// Scripted Responses API on 127.0.0.1. Forked by lib/harness.mjs.
//   POST /scripts             register a script, answers { id }
//   POST /<id>/v1/responses   JSON or SSE; the turn is derived from the history sent
//   GET  /<id>/stats          what the server saw
// Script: { steps: [[{ name, args, callId? }]], deltas, latencyMs, gapMs, paceMs, fault: { kind, step, times } }
// Each step is one response of tool calls; the response after the last step is `deltas` words of text.
// With { prompted: true }, the newest user message says what to call, and text and arguments come in one delta.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANSWER, OUTPUT_LENGTH, PROMPT_FORM, WORD } from './lib/fixtures.mjs';

const scripts = [];
let serial = 0;
const newId = (prefix) => `${prefix}_${String(++serial).padStart(50, '0')}`;
const textPart = (text) => ({ type: 'output_text', annotations: [], logprobs: [], text });
const textOf = (content) => (typeof content === 'string' ? content : content.map((part) => part.text).join(''));
const isPrompt = (item) => item.role === 'user';

function json(res, status, value, headers) {
  const body = Buffer.from(JSON.stringify(value));
  res.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length, ...headers }).end(body);
}
const fail = (res, status, message, headers) =>
  json(res, status, { error: { message, type: 'mock_error', param: null, code: null } }, headers);

function envelope(request, id, output) {
  return {
    id,
    object: 'response',
    created_at: 1765552659,
    status: output ? 'completed' : 'in_progress',
    background: false,
    error: null,
    incomplete_details: null,
    instructions: request.instructions ?? null,
    max_output_tokens: null,
    model: request.model,
    output: output ?? [],
    parallel_tool_calls: true,
    previous_response_id: null,
    reasoning: { effort: null, summary: null },
    service_tier: 'default',
    store: false,
    temperature: 1,
    text: { format: { type: 'text' }, verbosity: 'medium' },
    tool_choice: 'auto',
    tools: request.tools ?? [], // the real API echoes the tool list too
    top_p: 1,
    truncation: 'disabled',
    user: null,
    metadata: {},
    usage: output
      ? {
          input_tokens: 299,
          input_tokens_details: { cached_tokens: 0 },
          output_tokens: 12,
          output_tokens_details: { reasoning_tokens: 0 },
          total_tokens: 311,
        }
      : null,
  };
}

function* itemEvents(item, output_index, { deltas, prompted }) {
  const at = { item_id: item.id, output_index };
  const obfuscation = 'o6siFnnjPfOpq';
  if (item.type === 'function_call') {
    yield ['output_item.added', { output_index, item: { ...item, status: 'in_progress', arguments: '' } }];
    for (const delta of prompted ? [item.arguments] : item.arguments.match(/.{1,4}/g))
      yield ['function_call_arguments.delta', { ...at, delta, obfuscation }];
    yield ['function_call_arguments.done', { ...at, arguments: item.arguments }];
  } else {
    const [part] = item.content;
    at.content_index = 0;
    yield ['output_item.added', { output_index, item: { ...item, status: 'in_progress', content: [] } }];
    yield ['content_part.added', { ...at, part: textPart('') }];
    for (const delta of prompted ? [part.text] : Array(deltas).fill(WORD))
      yield ['output_text.delta', { ...at, delta, logprobs: [], obfuscation }];
    yield ['output_text.done', { ...at, text: part.text, logprobs: [] }];
    yield ['content_part.done', { ...at, part }];
  }
  yield ['output_item.done', { output_index, item }];
}

async function sse(res, request, output, script, fault) {
  const { deltas, gapMs, paceMs, stats } = script;
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const id = newId('resp');
  let pending = '',
    sequence_number = 0;
  const emit = (name, data) => {
    const type = `response.${name}`;
    pending += `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: sequence_number++, ...data })}\n\n`;
  };
  const flush = async () => {
    const roomLeft = res.write(pending);
    stats.streamedBytes += pending.length;
    pending = '';
    if (!roomLeft) await once(res, 'drain');
  };
  emit('created', { response: envelope(request, id) });
  emit('in_progress', { response: envelope(request, id) });
  for (const [index, item] of output.entries()) {
    for (const [name, data] of itemEvents(item, index, script)) {
      emit(name, data);
      if (paceMs) await flush().then(() => sleep(paceMs));
      else if (pending.length > 16384) await flush();
      if (fault && name === 'output_text.delta' && sequence_number > deltas / 2 + 3) break;
    }
    if (gapMs && index < output.length - 1) await flush().then(() => sleep(gapMs));
  }
  if (!fault) {
    emit('completed', { response: envelope(request, id, output) });
    return res.end(pending);
  }
  // Stream faults strike halfway through the text, or after the last complete tool call.
  await flush();
  await sleep(50);
  if (fault === 'cut') res.destroy();
  if (fault === 'eof') res.end();
}

/** The calls that the newest prompt still asks for, or nothing once it is time to answer. */
function promptedCalls(input, stats) {
  const start = input.findLastIndex(isPrompt);
  const [, name, count] = PROMPT_FORM.exec(textOf(input[start].content));
  const outputs = input
    .slice(start)
    .filter((item) => item.type === 'function_call_output')
    .map((item) => textOf(item.output));
  stats.prompts += input.filter(isPrompt).length;
  stats.wholeOutputs += outputs.filter((output) => output.length >= OUTPUT_LENGTH).length;
  stats.lastOutput = outputs.at(-1);
  if (outputs.length < Number(count)) return [{ name, args: { order: String(outputs.length) } }];
  stats.answers++;
}

async function respond(script, body, res) {
  const { steps = [], stats, fault, prompted } = script;
  const request = JSON.parse(body);
  const input = Array.isArray(request.input) ? request.input : [];
  const calls = input.filter((item) => item.type === 'function_call');
  const outputs = input.filter((item) => item.type === 'function_call_output');
  stats.requests++;
  stats.requestBytes += body.length;
  stats.tools = request.tools?.length ?? 0;
  stats.outputsSeen += outputs.length;
  for (const { output } of outputs) stats.outputBytesSeen += output.length;
  if (script.record)
    stats.log.push({
      at: Date.now(),
      calls: calls.length,
      outputs: outputs.map((o) => String(o.output).slice(0, 200)),
    });

  const called = new Set(calls.map((item) => item.call_id));
  const answered = new Set(outputs.map((item) => item.call_id));
  const [unpaired] = called.symmetricDifference(answered);
  if (unpaired) return fail(res, 400, `Unpaired function call or output: ${unpaired}`);

  let step = 0;
  for (let seen = 0; step < steps.length && seen < outputs.length; step++) seen += steps[step].length;
  const kind = fault?.step === step && fault.times-- > 0 ? fault.kind : undefined;
  if (kind === '429') return fail(res, 429, 'Rate limit reached', { 'retry-after': '1' });
  if (kind === '500') return fail(res, 500, 'Server error');

  const output = (prompted ? promptedCalls(input, stats) : steps[step])?.map(({ name, args, callId }) => ({
    id: newId('fc'),
    type: 'function_call',
    status: 'completed',
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
    call_id: callId ?? `call_${String(serial).padStart(24, '0')}`,
  })) ?? [
    {
      id: newId('msg'),
      type: 'message',
      status: 'completed',
      role: 'assistant',
      content: [textPart(prompted ? ANSWER : WORD.repeat(script.deltas))],
    },
  ];
  if (script.latencyMs) await sleep(script.latencyMs);
  if (request.stream) await sse(res, request, output, script, kind);
  else json(res, 200, envelope(request, newId('resp'), output));
}

async function handle(req, res) {
  try {
    const body = await buffer(req);
    const [, id, route] = req.url.split('/');
    if (id === 'scripts') {
      const stats = {
        requests: 0,
        requestBytes: 0,
        streamedBytes: 0,
        outputsSeen: 0,
        outputBytesSeen: 0,
        prompts: 0,
        wholeOutputs: 0,
        answers: 0,
        log: [],
      };
      json(res, 200, { id: scripts.push({ ...JSON.parse(body), stats }) - 1 });
    } else if (route === 'stats') json(res, 200, scripts[id].stats);
    else await respond(scripts[id], body, res);
  } catch {
    res.destroy();
  }
}

const server = createServer({ keepAliveTimeout: 120_000 }, (req, res) => void handle(req, res));
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () => process.send(server.address().port));
process.on('disconnect', () => process.exit());

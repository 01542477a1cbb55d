import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasShared, sharedDir } from '../support/shared.ts';
import { eventsIn, exchangesOf, play } from './responses-player.ts';

const rejected = (status, providerCode) => ({ code: 'provider_error', status, providerCode });
const REFUND_POLICY = {
  type: 'function',
  name: 'lookup_refund_policy',
  parameters: { type: 'object', properties: { order_id: { type: 'string' } } },
};

/** For each recording: the tools that run here, those that the provider runs, the error, and how to play it. */
const PLAYED = {
  'additional-tools': {
    ran: 'lookup_refund_policy',
    // Only the item in the input can have loaded it.
    tools: ([tool]) => [
      { ...tool, defer_loading: true },
      { type: 'tool_search', execution: 'client' },
    ],
  },
  'background-resume': {},
  'bedrock-reused-ids': { ran: 'first_tool second_tool' },
  cache: {},
  'choice-allowed-tools': { ran: 'get_weather final_result' },
  'choice-required': { ran: 'get_weather' },
  'code-interpreter-stream': { hosted: 'code_interpreter code_interpreter code_interpreter' },
  'code-interpreter': { hosted: 'code_interpreter' },
  'compact-endpoint': {},
  'compact-inline': {},
  'computer-preview': { ran: 'computer computer' },
  conversation: { ran: 'get_conversation_code' },
  'custom-grammar': { ran: 'math_exp' },
  'custom-stream-synthetic': { ran: 'write_sql' },
  custom: { ran: 'code_exec' },
  'deepseek-interleaved': { error: rejected(400, 'invalid_request_error') },
  'error-model': { error: rejected(400, 'model_not_found') },
  'error-output-file-type': { ran: 'get_file', error: rejected(400, 'unsupported_file') },
  'error-quota-stream': { error: { code: 'response_failed', providerCode: 'insufficient_quota' } },
  'error-reasoning-pair': { error: rejected(400, 'invalid_request_error') },
  'error-temperature-range': { error: rejected(400, 'decimal_below_min_value') },
  'file-search-stream': { hosted: 'file_search' },
  'file-search': { hosted: 'file_search' },
  'function-image-output': { ran: 'get_file' },
  'function-loop': { ran: 'get_capital' },
  'function-no-item-ids': { ran: 'get_meaning_of_life' },
  'function-reasoning': { ran: 'update_plan' },
  'function-stateless-stream': { ran: 'calculator calculator calculator' },
  'function-status-null': { ran: 'get_meaning_of_life' },
  'function-stream': { ran: 'get_capital' },
  'image-stream': { hosted: 'image_generation' },
  image: { hosted: 'image_generation' },
  incomplete: { error: { code: 'response_incomplete', reason: 'max_output_tokens' } },
  'lmstudio-function-stream': { ran: 'weather' },
  'mcp-allowed-tools': { hosted: 'roll' },
  'mcp-approval': { hosted: 'roll' },
  'mcp-approved-stream': { hosted: 'create_short_url' },
  'mcp-connector': { hosted: 'search_events search_events' },
  'mcp-denied-stream': { decision: 'reject' },
  'mcp-missing-done': {},
  mcp: { hosted: 'ask_question' },
  'openrouter-stream': {},
  'patch-stream': { ran: 'apply_patch' },
  'patch-update': { ran: 'apply_patch' },
  'phase-stream': { ran: 'get_capital' },
  phase: { ran: 'get_capital' },
  'previous-id': { ran: 'get_weather get_weather', chained: true },
  program: { ran: 'getInventory getDemand', hosted: 'program' },
  'search-client-stream': { ran: 'get_weather' },
  'search-client': { ran: 'get_exchange_rate' },
  'search-namespace': { ran: 'get_exchange_rate', hosted: 'tool_search' },
  'search-no-ids': { ran: 'get_exchange_rate', hosted: 'tool_search' },
  'search-server-capability': {
    ran: 'get_weather load_capability lookup_refund_policy',
    hosted: 'tool_search',
    tools: (recorded) => [...recorded, REFUND_POLICY],
  },
  'search-server-stream': { ran: 'get_exchange_rate', hosted: 'tool_search' },
  'search-server': { ran: 'get_exchange_rate', hosted: 'tool_search' },
  'shell-hosted-stream': { hosted: 'shell shell' },
  'shell-hosted': { hosted: 'shell shell' },
  'shell-local-stream': { ran: 'shell' },
  'store-false': {},
  'structured-output': { ran: 'get_user_country', closing: '{"city":"Lyon","country":"France"}' },
  'web-search-citations-stream': { hosted: 'web_search web_search web_search web_search web_search web_search' },
  'web-search-location': { hosted: 'web_search' },
  'web-search': { hosted: 'web_search web_search' },
};

const LEGACY_SHELL =
  'It answers the older `local_shell` tool, which no agent can declare. `shellTool` is its successor.';
const NOT_PLAYED = { 'local-shell-legacy': LEGACY_SHELL, 'local-shell-legacy-stream': LEGACY_SHELL };

/** In each of these, one exchange is with an endpoint that the runner never calls. The others play. */
const OTHER_ENDPOINTS = { 'background-resume': 'GET', 'compact-endpoint': 'POST', 'store-false': 'GET' };

const isSaid = (item) => item.type === 'message';
const textIn = (items) => items.flatMap((item) => item.content.map((part) => part.text)).join('');
const sum = (list, read) => list.reduce((total, it) => total + (read(it) ?? 0), 0);

/** What a recorded item asks the client to run, if anything. */
function orderIn(item) {
  if (item.type === 'function_call') return [[item.name, JSON.parse(item.arguments)]];
  if (item.type === 'custom_tool_call') return [[item.name, item.input]];
  if (item.type === 'apply_patch_call') return [['apply_patch', item.operation]];
  if (item.type === 'computer_call') return [['computer', item.action]];
  return item.type === 'shell_call' && !item.environment ? [['shell', item.action]] : [];
}

const awaitsClient = (item) =>
  orderIn(item).length > 0 || item.type === 'mcp_approval_request' || item.execution === 'client';

function expectCalls({ exchanges, ran, results, sent }, spec) {
  expect(ran.map(([name]) => name).join(' ')).toBe(spec.ran ?? '');
  expect(ran).toEqual(exchanges.flatMap(({ output }) => output.flatMap(orderIn)));
  const calls = results.flatMap((result) => result.toolCalls);
  expect(calls.flatMap((call) => (call.hosted ? call.name : [])).join(' ')).toBe(spec.hosted ?? '');
  for (const [index, { output }] of exchanges.entries()) {
    const asked = output.filter(awaitsClient).map((call) => call.call_id ?? call.id);
    if (asked.length === 0) continue;
    const answers = sent[index + 1].input.slice(-asked.length);
    expect(answers.map((item) => item.call_id ?? item.approval_request_id)).toEqual(asked);
    for (const { type } of answers) expect(type).toMatch(/_(output|response)$/);
  }
}

function expectAnswers({ exchanges, results, sent }, spec) {
  const completed = exchanges.filter(({ response }) => response.status === 'completed');
  const answers = completed
    .filter(({ output }) => !output.some(awaitsClient))
    .map(({ output }) => textIn(output.filter((item) => isSaid(item) && item.phase !== 'commentary')));
  if (sent.length > exchanges.length) answers.push('Done.');
  expect(results.map((result) => result.finalOutput)).toEqual(
    spec.closing ? answers.map((it) => JSON.parse(it)) : answers,
  );
  if (results.length === 0) return;

  // Every item is kept exactly as the last event or the body gave it.
  const recorded = completed.flatMap(({ output }) => output);
  const ids = new Set(recorded.map((item) => item.id));
  expect(results.flatMap((result) => result.newItems).filter((item) => ids.has(item.id))).toEqual(recorded);

  const usages = completed.map(({ response }) => response.usage);
  if (sent.length > exchanges.length) usages.push({ input_tokens: 10, output_tokens: 5, total_tokens: 15 });
  const total = (field) => sum(results, (result) => result.usage[field]);
  expect(total('requests')).toBe(usages.length);
  expect(total('inputTokens')).toBe(sum(usages, (it) => it.input_tokens));
  expect(total('outputTokens')).toBe(sum(usages, (it) => it.output_tokens));
  expect(total('totalTokens')).toBe(sum(usages, (it) => it.total_tokens));
  expect(total('cachedInputTokens')).toBe(sum(usages, (it) => it.input_tokens_details?.cached_tokens));
  expect(total('reasoningTokens')).toBe(sum(usages, (it) => it.output_tokens_details?.reasoning_tokens));
}

function expectError({ exchanges, errors, sent }, spec) {
  expect(errors).toMatchObject(spec.error ? [spec.error] : []);
  if (!spec.error) return;
  const { response, output } = exchanges.find((it) => it.response.status !== 'completed');
  if (response.error) expect(errors[0].message).toContain(response.error.message);
  else expect(errors[0].partialText).toBe(textIn(output));
  // None of these errors passes by waiting, so none is retried.
  expect(sent).toHaveLength(exchanges.length);
}

function expectDeltas({ exchanges, events, errors, sent }) {
  if (errors.length > 0) return;
  const recorded = exchanges.flatMap(({ sse, output }) => {
    if (!sse) return textIn(output.filter(isSaid)) || [];
    return eventsIn(sse).flatMap((event) => (event.type === 'response.output_text.delta' ? event.delta : []));
  });
  const deltas = events.flatMap(({ data }) => (data?.type === 'output_text_delta' ? data.delta : []));
  expect(deltas).toEqual(sent.length > exchanges.length ? [...recorded, 'Done.'] : recorded);
}

async function expectToPlay(name, mode) {
  const spec = PLAYED[name];
  const played = await play(name, { ...spec, ...mode });
  expectError(played, spec);
  expectCalls(played, spec);
  expectAnswers(played, spec);
  if (mode.streamed) expectDeltas(played);
  return played;
}

describe.runIf(hasShared)('the Responses recordings', () => {
  test('each is played, or listed with the reason why it cannot be', () => {
    const files = readdirSync(`${sharedDir}/wire/recordings/responses`).map((file) => file.replace(/\.json$/, ''));
    expect([...Object.keys(PLAYED), ...Object.keys(NOT_PLAYED)].toSorted()).toEqual(files.toSorted());
    const leftOut = files.flatMap((name) =>
      exchangesOf(name).flatMap(({ endpoint }) => (endpoint ? [[name, endpoint.split(' ')[0]]] : [])),
    );
    expect(Object.fromEntries(leftOut)).toEqual(OTHER_ENDPOINTS);
  });

  test.each(Object.keys(PLAYED))('%s plays the same in a plain and a streamed run', async (name) => {
    const plain = await expectToPlay(name, {});
    const streamed = await expectToPlay(name, { streamed: true });
    expect(streamed.sent).toEqual(plain.sent.map((body) => ({ ...body, stream: true })));
  });

  const streams = hasShared ? Object.keys(PLAYED).filter((name) => exchangesOf(name)[0].sse) : [];
  test.each(streams)('%s plays when it is split at arbitrary bytes', async (name) => {
    for (const seed of [1, 2]) await expectToPlay(name, { streamed: true, seed });
  });
});

// Each wrong request stands beside its nearest right one, and goes to a server with no rules but its own.
import { mockServer, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';

const user = { role: 'user', content: 'Hi.' };
const object = (properties = {}, more = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...more,
});
const fn = (name, more) => ({ type: 'function', name, parameters: object(), strict: true, ...more });
const space = (more) => ({ type: 'namespace', name: 'billing', description: 'Billing.', tools: [fn('pay')], ...more });
const call = (more) => ({ type: 'function_call', call_id: 'call_1', name: 'pay', arguments: '{}', ...more });
const output = (more) => ({ type: 'function_call_output', call_id: 'call_1', output: 'Paid.', ...more });
const without = (item, ...keys) => Object.fromEntries(Object.entries(item).filter(([key]) => !keys.includes(key)));

async function start(...script) {
  const server = await mockServer((_, index) => script[index] ?? 'Fine.');
  onTestFinished(() => server.close());
  async function send(body) {
    const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5.5', input: [user], ...body }) };
    const response = await fetch(`${server.url}/responses`, request);
    return { http: response.status, ...(await response.json()) };
  }
  async function expectOnly(right, wrong, message, http = 400) {
    const error = { message: expect.stringMatching(message), type: 'invalid_request_error', param: null };
    const refusal = await send(wrong);
    expect(refusal).toMatchObject({ http, error });
    expect(await send(right)).toMatchObject({ http: 200, error: null });
    expect(server.refusals).toEqual([refusal.error.message]);
    return refusal.error;
  }
  return { send, expectOnly };
}

function refuses(toBody, cases) {
  test.each(cases)('%s', async (_, right, wrong, message) => {
    await (await start()).expectOnly(toBody(right), toBody(wrong), message);
  });
}

describe('input', () => {
  const families = ['function_call', 'custom_tool_call', 'shell_call', 'apply_patch_call', 'computer_call'].map(
    (type) => [
      { type, call_id: 'call_1', ...(/^(function|custom)/.test(type) && { name: 'pay' }) },
      { type: `${type}_output`, call_id: 'call_1' },
    ],
  );
  const search = { call_id: 'call_1', execution: 'client' };
  families.push([
    { type: 'tool_search_call', ...search },
    { type: 'tool_search_output', ...search },
  ]);
  const request = { type: 'mcp_approval_request', id: 'mcpr_1' };
  const grant = { type: 'mcp_approval_response', approval_request_id: 'mcpr_1', approve: true };
  const pair = (both) => [call(both), output(both)];
  const [click, screen] = families[4];
  const checks = [{ id: 'check_1' }];
  const image = { type: 'image_generation_call', id: 'ig_1', status: 'completed', result: '' };
  const longest = 'x'.repeat(10_485_760);
  const part = (text) => [{ type: 'input_text', text }];
  const loading = (tool) => [{ type: 'additional_tools', role: 'developer', tools: [tool] }];

  refuses(
    (items) => ({ input: [user, ...items] }),
    [
      ...families.flatMap(([asked, answer]) => [
        [`a ${asked.type} without its output`, [asked, answer], [asked], /No tool output found/],
        [`a ${answer.type} without its call`, [asked, answer], [answer], /No tool call found/],
      ]),
      ['an output before its call', pair(), pair().toReversed(), /No tool call found/],
      ['two outputs for one call', pair(), [...pair(), output()], /No tool call found/],
      ['an output of another kind', pair(), [call(), families[1][1]], /No tool call found/],
      ['an unanswered approval request', [request, grant], [request], /do not have an approval: mcpr_1/],
      ['an approval without its request', [request, grant], [grant], /No MCP approval request/],
      ['a repeated item id', [image, { ...image, id: 'ig_2' }], [image, image], /Duplicate item/],
      ['a function call id without "fc"', [call({ id: 'fc_1' }), output()], [call({ id: 'id_1' }), output()], /'fc'/],
      ['a call_id over 64 characters', pair({ call_id: 'c'.repeat(64) }), pair({ call_id: 'c'.repeat(65) }), /call_id/],
      ['an empty call_id', pair(), pair({ call_id: '' }), /call_id/],
      ['a call with an invalid name', pair(), [call({ name: 'billing.pay' }), output()], /Invalid name/],
      ['created_by', pair(), pair({ created_by: 'someone' }), /Unknown parameter: 'created_by'/],
      ['created_by on an unknown item', [{ type: 'future' }], [{ type: 'future', created_by: 'x' }], /created_by/],
      ["an image's action", [image], [{ ...image, action: 'generate' }], /Unknown parameter: 'action'/],
      ['an unknown key on a message', [user], [{ ...user, name: 'me' }], /Unknown parameter: 'name'/],
      ['an unknown key on an approval', [request, grant], [request, { ...grant, by: 'me' }], /'by'/],
      [
        'output over the limit',
        [call(), output({ output: longest })],
        [call(), output({ output: `${longest}x` })],
        /too long/,
      ],
      [
        'a text part over the limit',
        [call(), output({ output: part('x') })],
        [call(), output({ output: part(`${longest}x`) })],
        /too long/,
      ],
      [
        'both forms of computer action',
        [{ ...click, actions: [] }, screen],
        [{ ...click, actions: [], action: {} }, screen],
        /one of/,
      ],
      [
        'an unacknowledged safety check',
        [
          { ...click, pending_safety_checks: checks },
          { ...screen, acknowledged_safety_checks: checks },
        ],
        [{ ...click, pending_safety_checks: checks }, screen],
        /safety check/,
      ],
      ['an invalid tool loaded in the history', loading(fn('pay')), loading(fn('pay now')), /Invalid name/],
    ],
  );
});

describe('items that the server wrote', () => {
  async function replaying(turn) {
    const { send, expectOnly } = await start(turn);
    const { id, output: items } = await send({});
    const body = (input, more) => ({ input: [user, ...input, user], ...more });
    return { id, items, body, expectOnly };
  }
  const thought = [{ type: 'reasoning', encrypted_content: 'sealed' }, 'Hello.'];

  test.each([
    ['reasoning without its follower', ([reasoning]) => [reasoning], /required following item/],
    [
      'reasoning before an id-less rewrite',
      ([reasoning, said]) => [reasoning, without(said, 'id')],
      /required following item/,
    ],
    ['an item without its reasoning', ([, said]) => [said], /required 'reasoning' item/],
  ])('%s', async (_, spoil, message) => {
    const { items, body, expectOnly } = await replaying(thought);
    await expectOnly(body(items), body(spoil(items)), message);
  });

  test('but reasoning and ids may be dropped together', async () => {
    const { items, body, expectOnly } = await replaying(thought);
    await expectOnly(body([without(items[1], 'id')]), body([items[1]]), /reasoning/);
  });

  test('reasoning without ciphertext is not found when nothing is stored', async () => {
    const { items, body, expectOnly } = await replaying(thought);
    const bare = [without(items[0], 'encrypted_content'), items[1]];
    await expectOnly(body(items, { store: false }), body(bare, { store: false }), /not persisted/, 404);
  });

  test.each(['reasoning', 'compaction'])('altered ciphertext of %s', async (type) => {
    const { items, body, expectOnly } = await replaying([{ type, encrypted_content: 'sealed' }, 'Hello.']);
    const error = await expectOnly(body(items), body([{ ...items[0], encrypted_content: 'x' }, items[1]]), /verified/);
    expect(error.code).toBe('invalid_encrypted_content');
  });

  test.each([[['namespace']], [['namespace', 'id']]])('a call that has lost its %j', async (lost) => {
    const { items, body, expectOnly } = await replaying(toolCall('billing.pay'));
    const answered = (item) => body([item, output({ call_id: item.call_id })], { tools: [space()] });
    await expectOnly(answered(items[0]), answered(without(items[0], ...lost)), /Missing namespace/);
  });

  test.each([
    ['a stored call without its output', () => [user], /No tool output found/],
    ['a stored item sent again', (item) => [item, output({ call_id: item.call_id })], /Duplicate item/],
  ])('%s', async (_, spoil, message) => {
    const { id, items, expectOnly } = await replaying(toolCall('pay'));
    const next = (input) => ({ previous_response_id: id, input });
    await expectOnly(next([output({ call_id: items[0].call_id })]), next(spoil(items[0])), message);
  });
});

describe('the request', () => {
  const preview = [{ type: 'computer_use_preview', environment: 'browser', display_width: 8, display_height: 6 }];
  const tools = [fn('pay'), fn('refund', { defer_loading: true }), { type: 'tool_search' }];
  const forcing = (name) => ({ tools, tool_choice: { type: 'function', name } });
  const answering = (schema) => ({ text: { format: { type: 'json_schema', name: 'output', strict: true, schema } } });
  refuses(
    (body) => body,
    [
      ['an unknown key', { max_output_tokens: 20 }, { max_tokens: 20 }, /Unknown parameter: 'max_tokens'/],
      ['no model', {}, { model: undefined }, /'model'/],
      ['an unknown previous response', {}, { previous_response_id: 'resp_x' }, /not found/],
      [
        'both kinds of server state',
        { conversation: 'c' },
        { conversation: 'c', previous_response_id: 'r' },
        /exclusive/,
      ],
      [
        'the preview computer without truncation',
        { tools: preview, truncation: 'auto' },
        { tools: preview },
        /truncation/,
      ],
      ['forcing a deferred tool', forcing('pay'), forcing('refund'), /Tool choice/],
      ['an open output schema', answering(object()), answering({ type: 'object' }), /additionalProperties/],
    ],
  );
});

describe('tools', () => {
  const search = { type: 'tool_search' };
  const deferred = fn('pay', { defer_loading: true });
  const mcp = { type: 'mcp', server_label: 'wiki', server_url: 'http://127.0.0.1/mcp' };
  refuses(
    (tools) => ({ tools }),
    [
      ...[deferred, space({ tools: [deferred] }), { ...mcp, defer_loading: true }].map((tool) => [
        `a deferred ${tool.type} without search`,
        [tool, search],
        [tool],
        /require tools.tool_search/,
      ]),
      ['hosted search with nothing deferred', [{ ...search, execution: 'client' }], [search], /at least one deferred/],
      ['a name with a dot', [fn('a-b_1')], [fn('a.b')], /Invalid name/],
      ['a name over 128 characters', [fn('a'.repeat(128))], [fn('a'.repeat(129))], /Invalid name/],
      [
        'a namespace over 64 characters',
        [space({ name: 'a'.repeat(64) })],
        [space({ name: 'a'.repeat(65) })],
        /Invalid name/,
      ],
      ['a reserved name', [fn('run_python')], [fn('python')], /reserved/],
      ['a repeated name', [fn('pay'), space()], [fn('pay'), fn('pay')], /Duplicate tool name/],
      ['an empty namespace', [space()], [space({ tools: [] })], /needs a description and tools/],
      ['a namespace without a description', [space()], [space({ description: undefined })], /needs a description/],
      ['nested namespaces', [space()], [space({ tools: [space()] })], /holds a tool of type/],
      [
        'defer_loading on a namespace',
        [space()],
        [space({ defer_loading: true })],
        /Unknown parameter: 'defer_loading'/,
      ],
      ['an unknown key', [{ type: 'web_search' }], [{ type: 'web_search', allowedDomains: [] }], /'allowedDomains'/],
      ['an MCP server with no address', [mcp], [without(mcp, 'server_url')], /server_url/],
      [
        'an open schema, only when strict',
        [fn('pay', { parameters: { type: 'object' }, strict: false })],
        [fn('pay', { parameters: { type: 'object' } })],
        /additionalProperties/,
      ],
    ],
  );
});

describe('strict schemas', () => {
  const text = { type: 'string' };
  const having = (value, more) => object({ value }, more);
  const range = (length) => Array.from({ length }, (_, i) => i);
  const wide = (count) => object(Object.fromEntries(range(count).map((i) => [`p${i}`, text])));
  const deep = (levels) => range(levels - 1).reduce((inner) => having(inner), object());
  const choices = (count) => having({ type: 'integer', enum: range(count) });
  const wordy = (length) => having({ const: 'x'.repeat(length - 'value'.length) });
  const defined = (key, schema) => having({ $ref: `#/${key}/part` }, { [key]: { part: schema } });
  const allowed = object({
    union: { anyOf: [text, { $ref: '#' }] },
    nullable: { type: ['string', 'null'], pattern: '^a', format: 'date' },
    list: { type: 'array', items: { type: 'number', minimum: 0 }, maxItems: 3 },
  });
  refuses(
    (parameters) => ({ tools: [fn('pay', { parameters })] }),
    [
      ['a root that is no object', allowed, text, /root must have type "object"/],
      ['a root union', allowed, object({}, { anyOf: [object()] }), /must not have 'anyOf'/],
      ['an optional key', having(text), having(text, { required: [] }), /'required'/],
      [
        'an open object in a union',
        having({ anyOf: [object()] }),
        having({ anyOf: [{ type: 'object' }] }),
        /additionalProperties/,
      ],
      [
        'an open object in a list',
        having({ type: 'array', items: object() }),
        having({ type: 'array', items: { type: 'object' } }),
        /additionalProperties/,
      ],
      ...['$defs', 'definitions'].map((key) => [
        `an open object in ${key}`,
        defined(key, object()),
        defined(key, { type: 'object' }),
        /additionalProperties/,
      ]),
      ['a reference to nothing', defined('$defs', text), having({ $ref: '#/$defs/part' }), /refers to nothing/],
      ['an array without items', allowed, having({ type: 'array' }), /missing "items"/],
      ['a schema without a type', allowed, having({}), /'type'/],
      ...['allOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentRequired', 'dependentSchemas'].map((keyword) => [
        keyword,
        allowed,
        having({ ...text, [keyword]: {} }),
        new RegExp(`'${keyword}' is not permitted`),
      ]),
      ['over 5,000 properties', wide(5000), wide(5001), /too large/],
      ['over 10 levels', deep(10), deep(11), /10 levels/],
      ['over 1,000 enum values', choices(1000), choices(1001), /too large/],
      ['over 120,000 characters', wordy(120_000), wordy(120_001), /too large/],
    ],
  );
});

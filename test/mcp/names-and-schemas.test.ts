// Fault kind 15.
import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { callTools, connect, httpServer, namesOf, readOnly } from './support/servers.ts';

const AWKWARD = [
  'files.read',
  'files/read',
  'files_read',
  `${'x'.repeat(79)}a`,
  `${'x'.repeat(79)}b`,
  '検索',
  'srv',
  '',
];

test.each(['gpt-5.5', 'gpt-4.1'])(
  'two servers that offer create_issue each get their own call, on %s',
  async (model) => {
    const [github, jira] = [await httpServer([readOnly('create_issue')]), await httpServer([readOnly('create_issue')])];
    const script = [
      toolCall('jira.create_issue'),
      toolCall('github.create_issue'),
      toolCall('jira.create_issue'),
      'Done.',
    ];
    const { agent } = await serve(script, { model });
    const servers = [connect({ name: 'github', url: github.url }), connect({ name: 'jira', url: jira.url })];
    await Runner.run(
      agent()
        .tool(...servers)
        .build(),
      'Go.',
    );

    expect(github.received('tools/call')).toMatchObject([{ params: { name: 'create_issue' } }]);
    expect(jira.received('tools/call')).toHaveLength(2);
  },
);

test.each(['gpt-5.5', 'gpt-4.1'])(
  'awkward names are valid and unique on %s, and the server gets its own',
  async (model) => {
    const fake = await httpServer(AWKWARD.map((name) => readOnly(name)));
    const declared = ({ tools }) => tools.flatMap((it) => it.tools?.map(({ name }) => `${it.name}.${name}`) ?? it.name);
    const { agent, sent } = await serve([(request) => declared(request).map((name) => toolCall(name)), 'Done.'], {
      model,
    });
    await Runner.run(
      agent()
        .tool(connect({ url: fake.url }))
        .build(),
      'Go.',
      { toolConcurrency: 1 },
    );

    const names = sent(0)
      .tools.flatMap((it) => it.tools ?? it)
      .map(({ name }) => name);
    expect(new Set(names).size).toBe(AWKWARD.length);
    for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
    expect(fake.received('tools/call').map(({ params }) => params.name)).toEqual(AWKWARD);
  },
);

test('a name does not depend on the other tools or on their order', async () => {
  const listed = async (names) => namesOf(connect({ url: (await httpServer(names.map((it) => readOnly(it)))).url }));
  const all = await listed(AWKWARD);
  expect(await listed(AWKWARD.toReversed())).toEqual(all.toReversed());
  expect(await listed(['files.read'])).toEqual([all[0]]);
});

test('a tool that is listed twice is offered once, and entries that are no tools are passed over', async () => {
  const fake = await httpServer([readOnly('a'), readOnly('a'), null, { description: 'No name.' }, readOnly('b')]);
  expect(await namesOf(connect({ url: fake.url }))).toEqual(['a', 'b']);
});

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const nested = (depth) => (depth === 0 ? { type: 'string' } : object({ a: nested(depth - 1) }));
const ODD = {
  no_properties: [{ type: 'object' }, { any: 1 }],
  no_type: [{ properties: { a: { type: 'string' } } }, { a: 'x' }],
  no_schema: [undefined, {}],
  no_items: [object({ list: { type: 'array' } }), { list: [1, 'two'] }],
  defs: [object({ at: { $ref: '#/$defs/P' } }, { $defs: { P: object({ x: { type: 'number' } }) } }), { at: { x: 1 } }],
  map: [object({ labels: { type: 'object', additionalProperties: { type: 'string' } } }), { labels: { é: 'b' } }],
  free_map: [object({ data: { type: 'object' } }), { data: { a: { b: 1 } } }],
  dangling_ref: [object({ a: { $ref: '#/$defs/Gone' } }), { a: 1 }],
  python_pattern: [object({ a: { type: 'string', pattern: '(?P<word>\\w+)' } }), { a: 'x' }],
  null_keywords: [{ type: 'object', properties: null, required: null }, {}],
  old_required: [
    object({ a: object({ b: { type: 'string', required: true } }, { required: true }) }),
    { a: { b: 'x' } },
  ],
  keyword_names: [
    object({ pattern: { type: 'string' }, required: { type: 'boolean' } }),
    { pattern: '(', required: true },
  ],
  too_deep: [nested(60), { a: {} }],
};

test.each(Object.keys(ODD))('the schema %s sinks no request, and its arguments arrive', async (name) => {
  const fake = await httpServer(Object.entries(ODD).map(([it, [inputSchema]]) => readOnly(it, { inputSchema })));
  const args = ODD[name][1];
  const { outputs, sent } = await callTools(connect({ url: fake.url }), [[`srv.${name}`, args]]);

  expect(sent(0).tools[0].tools).toHaveLength(Object.keys(ODD).length);
  expect(outputs).toEqual([`${name} ${JSON.stringify(args)}`]);
});

test('a map is declared open, so that the model can still give it keys', async () => {
  const fake = await httpServer([readOnly('map', { inputSchema: ODD.map[0] })]);
  const { sent } = await callTools(connect({ url: fake.url }), []);
  expect(sent().tools[0].tools).toMatchObject([{ strict: false, parameters: ODD.map[0] }]);
});

test('wrong arguments never reach the server, and a null for an optional field is left out', async () => {
  const inputSchema = object({ id: { type: 'number' }, note: { type: 'string' } }, { required: ['id'] });
  const fake = await httpServer([readOnly('get', { inputSchema })]);
  const calls = [
    ['srv.get', { id: 'one' }],
    ['srv.get', { id: 1, note: null }],
  ];
  const { outputs } = await callTools(connect({ url: fake.url }), calls);

  expect(outputs[0]).toContain('id');
  expect(fake.received('tools/call').map(({ params }) => params.arguments)).toEqual([{ id: 1 }]);
});

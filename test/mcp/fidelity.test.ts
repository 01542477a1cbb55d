// What the model wrote reaches the server, and what the server answered reaches the model.
import * as fc from 'fast-check';
import { Agent, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, serve } from '../support/serve.ts';
import { rawChild, rawServer } from './support/raw.ts';
import { callTools, connect, httpServer, namesOf, readOnly, says, tool } from './support/servers.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const argumentsSent = (fake) => fake.received('tools/call').map(({ params }) => params.arguments);

describe('arguments', () => {
  test('no default is added at any depth, for the approver or for the server, and the model still learns it', async () => {
    const row = object({ hidden: { type: 'boolean', default: true } });
    const inputSchema = object(
      {
        archived: { type: 'boolean', default: true, description: 'Deletes it.' },
        default: { type: 'string' },
        rows: { type: 'array', items: { $ref: '#/$defs/Row' } },
        options: { allOf: [row], default: {} },
      },
      { $defs: { Row: row } },
    );
    const args = { default: 'x', rows: [{}], options: {} };
    const fake = await httpServer([tool('update', { inputSchema })]);
    const { agent, sent } = await serve([toolCall('srv.update', args), 'Done.']);
    const built = agent()
      .tool(connect({ url: fake.url }))
      .build();
    const { interruptions, state } = await Runner.run(built, 'Go.');
    await Runner.resume(built, state, { decisions: [approve(interruptions[0])] });

    expect(interruptions[0].arguments).toEqual(args);
    expect(argumentsSent(fake)).toEqual([args]);
    expect(sent(0).tools[0].tools[0].parameters.properties.archived.description).toBe('Deletes it. (default: true)');
  });

  test('strict mode is used only where it forces no field, and a null that is meant arrives', async () => {
    const kind = { type: ['string', 'null'] };
    const fake = await httpServer([
      readOnly('optional', { inputSchema: object({ kind }) }),
      readOnly('nested', { inputSchema: object({ to: object({ kind }) }, { required: ['to'] }) }),
      readOnly('required', { inputSchema: object({ kind }, { required: ['kind'] }) }),
    ]);
    const { sent } = await callTools(connect({ url: fake.url }), [['srv.optional', { kind: null }]]);
    expect(Object.fromEntries(sent(0).tools[0].tools.map(({ name, strict }) => [name, strict]))).toEqual({
      optional: false,
      nested: false,
      required: true,
    });
    expect(argumentsSent(fake)).toEqual([{ kind: null }]);
  });
});

describe('a malformed keyword is left out, and the rest of the schema still holds', () => {
  const badPattern = { type: 'string', pattern: '(?P<x>a)' };
  test.each([
    ['required as an object', {}, { required: {} }],
    ['required as a name', {}, { required: 'q' }],
    ['an unknown type', { type: 'str' }],
    ['a type in place of a schema', 'string'],
    ['an empty enum', { enum: [] }],
    ['an enum as text', { enum: 'a,b' }],
    ['an empty union', { anyOf: [] }],
    ['a union as an object', { oneOf: { type: 'string' } }],
    ['a length as text', { type: 'string', minLength: '5', maxLength: -1 }],
    ['a remote reference', { $ref: 'other.json#/Q' }],
    ['a badly encoded reference', { $ref: '#/%' }],
    ['a reference to itself', { $ref: '#/properties/q' }],
    ['a loop of references', { $ref: '#/$defs/A' }, { $defs: { A: { allOf: [{ $ref: '#/$defs/A' }] } } }],
    ['a reference outside $defs', { $ref: '#/components/Q' }, { components: { Q: { type: 'string', enum: {} } } }],
    ['equal ids', { $id: 'same', example: { id: 'x' } }, { $id: 'same', example: { id: 'x' } }],
    ['a bad pattern under not', { not: badPattern }],
    ['bad patterns under oneOf', { oneOf: [badPattern, badPattern] }],
    ['a bad pattern for names', {}, { patternProperties: { '(?i)x': {} } }],
  ])('%s', async (_what, q, more = {}) => {
    const fake = await httpServer([readOnly('find', { inputSchema: object({ q, n: { type: 'number' } }, more) })]);
    await callTools(connect({ url: fake.url }), [
      ['srv.find', { q: 'a', n: 'one' }],
      ['srv.find', { q: 'a', n: 1 }],
    ]);
    expect(argumentsSent(fake)).toEqual([{ q: 'a', n: 1 }]);
  });

  test('whatever a keyword holds, a call is sent or is refused for a reason that the model can act on', async () => {
    const keyword = fc.constantFrom(
      ...`type properties required items prefixItems enum anyOf oneOf allOf not if then additionalProperties pattern
      patternProperties propertyNames dependencies dependentRequired dependentSchemas contains format minimum multipleOf
      minItems uniqueItems $ref $id id $defs $schema description default nullable example q`.split(/\s+/),
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4, noNullPrototype: true }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, true, 0, 2, '', 'q', '(', 'string', '#', '#/properties/q', [], {}, ['q'], [null]),
        tie('schema'),
        fc.array(tie('schema'), { maxLength: 2 }),
      ),
    }));
    const samples = await fc.sample(fc.tuple(schema, schema), { seed: 7, numRuns: 300 });
    const tools = samples.map(([q, more], index) => readOnly(`t${index}`, { inputSchema: object({ q }, more) }));
    const calls = tools.map(({ name }, index) => toolCall(`srv.${name}`, { q: ['a', 3, [1], { q: 1 }][index % 4] }));
    const fake = await httpServer(tools);
    const agent = Agent.builder('a')
      .model(scriptedModel([calls, 'Done.']))
      .tool(connect({ url: fake.url }))
      .build();
    const { toolCalls } = await Runner.run(agent, 'Go.');

    const broken = toolCalls.filter(({ output }) => /failed with an error/.test(output));
    expect(broken.map(({ toolName }) => JSON.stringify(tools[Number(toolName.slice(1))].inputSchema))).toEqual([]);
    expect(argumentsSent(fake).length).toBeGreaterThan(200);
  });
});

describe('structured results', () => {
  const image = { type: 'image', data: 'aGVsbG8=', mimeType: 'image/png' };
  test.each([
    ['one field is the text', 'Two.', { summary: 'Two.', ids: [1, 2] }, 'Two.\n{"summary":"Two.","ids":[1,2]}'],
    ['the text differs in a space', '{"a":"b c"}', { a: 'bc' }, '{"a":"b c"}\n{"a":"bc"}'],
    [
      'the text is the same JSON, written otherwise',
      '{"b": "\\u00e9", "a": 1}',
      { a: 1, b: 'é' },
      '{"b": "\\u00e9", "a": 1}',
    ],
    ['it only wraps the text', 'Two.', { result: 'Two.' }, 'Two.'],
  ])('nothing is lost or doubled when %s', async (_what, text, structuredContent, output) => {
    const fake = await httpServer([readOnly('get')], { 'tools/call': () => ({ ...says(text), structuredContent }) });
    expect((await callTools(connect({ url: fake.url }), ['srv.get'])).outputs).toEqual([output]);
  });

  test('fields beside an image are kept, without its bytes', async () => {
    const result = { content: [image], structuredContent: { png: image.data, width: 3 } };
    const fake = await httpServer([readOnly('get')], { 'tools/call': () => result });
    const [output] = (await callTools(connect({ url: fake.url }), ['srv.get'])).outputs;
    expect(output.at(-1).text).toBe('{"png":"[the media above]","width":3}');
  });

  const exact = '{"id":1234567890123456789,"more":[-9007199254740993,1e400,0.5],"text":"12345678901234567890"}';
  const result = `{"content":[],"structuredContent":${exact}}`;
  test.each([
    ['a JSON body', async () => ({ url: await rawServer({ result }) })],
    ['an event stream', async () => ({ url: await rawServer({ result, asEvents: true }) })],
    ['stdio', () => rawChild({ result })],
  ])('integers that a double cannot hold keep their digits in %s', async (_how, options) => {
    expect((await callTools(connect(await options()), ['srv.get'])).outputs).toEqual([exact]);
  });

  test('text that repeats such integers is not followed by a copy', async () => {
    const both = `{"content":[{"type":"text","text":${JSON.stringify(exact)}}],"structuredContent":${exact}}`;
    const server = connect({ url: await rawServer({ result: both }) });
    expect((await callTools(server, ['srv.get'])).outputs).toEqual([exact]);
  });
});

describe('an empty cursor', () => {
  const page = (name, nextCursor) => ({ tools: [tool(name)], nextCursor });
  test.each([
    ['leads to the next page', ({ cursor } = {}) => (cursor === '' ? page('b') : page('a', ''))],
    ['ends a list that would start again', ({ cursor } = {}) => (cursor ? page('b', '') : page('a', 'next'))],
    [
      'ends a list whose server refuses it',
      ({ cursor } = {}, { fail }) => (cursor === '' ? fail('Bad cursor.') : cursor ? page('b', '') : page('a', 'next')),
    ],
  ])('%s', async (_what, list) => {
    const fake = await httpServer([], { 'tools/list': list });
    expect(await namesOf(connect({ url: fake.url }))).toEqual(['a', 'b']);
  });

  test('leads to the next page of resources', async () => {
    const fake = await httpServer([], {
      initialize: ({ protocolVersion }) => ({
        protocolVersion,
        capabilities: { resources: {} },
        serverInfo: { name: 'fake', version: '1' },
      }),
      'resources/list': ({ cursor } = {}) =>
        cursor === ''
          ? { resources: [{ uri: 'x://b', name: 'b' }] }
          : { resources: [{ uri: 'x://a', name: 'a' }], nextCursor: '' },
      'resources/templates/list': () => ({ resourceTemplates: [], nextCursor: null }),
    });
    const { resources } = await connect({ url: fake.url }).listResources();
    expect(resources.map(({ name }) => name)).toEqual(['a', 'b']);
  });
});

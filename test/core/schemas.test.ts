import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z as z4 } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

/** Declares a tool over HTTP and calls it once. */
async function exchange(parameters, args, options = {}) {
  const { agent, sent, outputs } = await serve([toolCall('t', args), 'done']);
  const tool = spyTool('t', { parameters, ...options });
  await Runner.run(agent().tool(tool).build(), 'go');
  return { ...sent().tools[0], received: tool.runs[0], told: outputs()[0] };
}

describe.each([
  ['zod 4', z4],
  ['zod 3', z3],
])('%s', (_name, z) => {
  test('optional, default and nullable fields', async () => {
    const schema = z.object({
      a: z.string().optional().describe('The a.'),
      b: z.number().default(7),
      c: z.string().nullable(),
      d: z.enum(['x']).nullish(),
    });
    const { strict, parameters, received } = await exchange(schema, { a: null, b: null, c: null, d: null });
    expect(strict).toBe(true);
    expect(parameters).toMatchObject({ required: ['a', 'b', 'c', 'd'], additionalProperties: false });
    expect(parameters.properties.a).toEqual({ description: 'The a.', anyOf: [{ type: 'string' }, { type: 'null' }] });
    expect(received).toStrictEqual({ b: 7, c: null, d: null });
  });

  test('a nested discriminated union keeps every member', async () => {
    const shape = z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('dot'), label: z.string().nullable() }),
      z.object({ kind: z.literal('box'), label: z.string().optional() }),
    ]);
    const { strict, parameters, received } = await exchange(z.object({ shapes: z.array(shape) }), {
      shapes: [
        { kind: 'box', label: null },
        { kind: 'dot', label: null },
      ],
    });
    expect(strict).toBe(true);
    expect(parameters.properties.shapes.items.anyOf.map((member) => member.properties.kind.const)).toEqual([
      'dot',
      'box',
    ]);
    expect(received).toStrictEqual({ shapes: [{ kind: 'box' }, { kind: 'dot', label: null }] });
  });

  test('recursion, and a schema that is used twice', async () => {
    const node = z.lazy(() => z.object({ name: z.string(), children: z.array(node).optional() }));
    const place = z.object({ city: z.string().optional() });
    const args = { tree: { name: 'a', children: [{ name: 'b', children: null }] }, from: null, to: { city: null } };
    const { strict, parameters, received } = await exchange(
      z.object({ tree: node, from: place.optional(), to: place }),
      args,
    );
    expect(strict).toBe(true);
    for (const [, name] of JSON.stringify(parameters).matchAll(/"\$ref":"([^"]*)"/g))
      expect(parameters.$defs).toHaveProperty([name.replace('#/$defs/', '')]);
    expect(received).toStrictEqual({ tree: { name: 'a', children: [{ name: 'b' }] }, to: {} });
  });

  test('a transform and a date are described by their input', async () => {
    const schema = z.object({ length: z.string().transform((text) => text.length), when: z.date().describe('Due.') });
    const { strict, parameters, received } = await exchange(schema, { length: 'four', when: '2026-01-02T03:04:05Z' });
    expect(strict).toBe(true);
    expect(parameters.properties).toEqual({
      length: { type: 'string' },
      when: { type: 'string', format: 'date-time', description: 'Due.' },
    });
    expect(received).toEqual({ length: 4, when: new Date('2026-01-02T03:04:05Z') });
  });

  test('a record, a tuple and a root union go openly non-strict', async () => {
    expect(await exchange(z.object({ tags: z.record(z.string(), z.number()) }), { tags: { any: 1 } })).toMatchObject({
      strict: false,
      received: { tags: { any: 1 } },
    });
    expect(await exchange(z.object({ at: z.tuple([z.number(), z.string()]) }), { at: [1, 'a'] })).toMatchObject({
      strict: false,
      received: { at: [1, 'a'] },
    });
    const union = await exchange(z.union([z.object({ a: z.string() }), z.object({ b: z.number() })]), { b: 1 });
    expect(union).toMatchObject({
      strict: false,
      received: { b: 1 },
      parameters: { type: 'object', properties: { a: {}, b: {} }, description: 'One of: {a} or {b}' },
    });
  });

  test('a constraint that strict mode lacks is still enforced', async () => {
    const { strict, received, told } = await exchange(
      z.object({ site: z.string().url(), n: z.number().refine(async (n) => n > 1, 'too small') }),
      { site: 'x', n: 0 },
    );
    expect([strict, received]).toEqual([true, undefined]);
    expect(told).toMatch(/Invalid arguments for "t": site: Invalid url; n: too small/i);
  });

  test('what cannot be expressed fails before any request, with tool and path', async () => {
    const { agent, server } = await serve([]);
    const run = async (options) => Runner.run(agent().tool(spyTool('t', options)).build(), 'go');
    expect((await failureOf(run({ parameters: z.object({ a: z.object({ big: z.bigint() }) }) }))).message).toMatch(
      /Tool "t".*"a.big" is a bigint/,
    );
    expect((await failureOf(run({ parameters: z.object({ a: z.any() }), strict: true }))).message).toMatch(
      /Tool "t" cannot be strict: "a"/,
    );
    expect((await failureOf(run({ parameters: z.string() }))).message).toMatch(/Tool "t" needs an object schema/);
    expect(server.requests).toEqual([]);
  });
});

test.each([
  ['zod/mini', mini.object({ n: mini.number(), s: mini.optional(mini.string()) })],
  ['ArkType', type({ n: 'number', 's?': 'string' })],
  ['Valibot', toStandardJsonSchema(v.object({ n: v.number(), s: v.optional(v.string()) }))],
  [
    'JSON Schema',
    Object.freeze({ type: 'object', properties: { n: { type: 'number' }, s: { type: 'string' } }, required: ['n'] }),
  ],
])('%s is strict and validated', async (_name, schema) => {
  const good = await exchange(schema, { n: 1, s: null });
  expect([good.strict, good.received]).toStrictEqual([true, { n: 1 }]);
  const bad = await exchange(schema, { n: 'one', s: null });
  expect([bad.received, bad.told]).toEqual([undefined, expect.stringMatching(/^Invalid arguments for "t": n: /)]);
});

test('plain JSON Schema gets its defaults, and keeps a property named like a keyword', async () => {
  const schema = {
    type: 'object',
    properties: { type: { type: 'string', default: 'plain' }, not: { $ref: '#/definitions/n' } },
    definitions: { n: { type: 'integer' } },
  };
  expect(await exchange(schema, { type: null, not: 3 })).toMatchObject({
    strict: true,
    received: { type: 'plain', not: 3 },
  });
});

test('a schema past the caps of strict mode goes non-strict, and one past our limit is refused', async () => {
  const nest = (depth) => ({ type: 'object', properties: { a: depth > 0 ? nest(depth - 1) : { type: 'string' } } });
  expect((await exchange(nest(9), {})).strict).toBe(true);
  expect((await exchange(nest(10), {})).strict).toBe(false);
  expect(
    (await exchange({ type: 'object', properties: { a: { enum: Array.from({ length: 1001 }, (_, n) => n) } } }, {}))
      .strict,
  ).toBe(false);
  await expect(exchange(nest(60), {})).rejects.toMatchObject({ code: 'limit_exceeded' });
});

describe('structured output', () => {
  test('is asked for strictly and parsed', async () => {
    const { agent, sent } = await serve(['{"city":"Oslo","note":null}']);
    const result = await Runner.run(
      agent()
        .outputSchema(z4.object({ city: z4.string(), note: z4.string().optional() }))
        .build(),
      'go',
    );
    expect(result.finalOutput).toStrictEqual({ city: 'Oslo' });
    expect(sent().text.format).toMatchObject({
      type: 'json_schema',
      strict: true,
      schema: { required: ['city', 'note'] },
    });
  });

  test('may be an array', async () => {
    const { agent } = await serve(['{"value":[1,2]}']);
    expect((await Runner.run(agent().outputSchema(z4.array(z4.number())).build(), 'go')).finalOutput).toEqual([1, 2]);
  });

  test.each(['not JSON', '{"city":3}'])('that is wrong (%s) fails, and resuming asks again', async (wrong) => {
    const { agent } = await serve([wrong, '{"city":"Oslo"}']);
    const built = agent()
      .outputSchema(z4.object({ city: z4.string() }))
      .build();
    const error = await failureOf(Runner.run(built, 'go'));
    expect(error.code).toBe('invalid_output');
    expect((await Runner.resume(built, error.state)).finalOutput).toEqual({ city: 'Oslo' });
  });
});

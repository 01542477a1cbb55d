// Schemas as generators and older libraries write them.
import { Agent, functionTool, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

/** Calls a tool once with each of the arguments. Gives what it ran with, and its definition on the wire. */
async function callWith(parameters, ...calls) {
  const { agent, sent } = await serve([calls.map((args) => toolCall('use', args)), 'done']);
  const tool = spyTool('use', { parameters });
  await Runner.run(agent().tool(tool).build(), 'go');
  return { runs: tool.runs, wire: sent().tools[0] };
}

const withField = (field) => ({ type: 'object', properties: { field }, required: ['field'] });
const when = '2026-01-02T03:04:05.000Z';

describe('plain JSON Schema', () => {
  test.each([
    ['needless escapes in a pattern', { type: 'string', pattern: '^[\\w-.]+\\_\\d\\-\\d$' }, 'a.b_1-2', 'a b_1-2'],
    ['nullable', { type: 'string', enum: ['a'], nullable: true }, null, 'b'],
    ['a draft 4 exclusive bound', { type: 'number', minimum: 5, exclusiveMinimum: true }, 6, 5],
    ['a draft 4 inclusive bound', { type: 'number', maximum: 5, exclusiveMaximum: false }, 5, 6],
    ['an anchor', { $ref: '#n', $defs: { n: { $anchor: 'n', type: 'integer' } } }, 1, 'one'],
  ])('with %s takes what it should', async (_, field, good, bad) => {
    expect((await callWith(withField(field), { field: good }, { field: bad })).runs).toEqual([{ field: good }]);
  });

  test.each([
    [{ $ref: '#/$defs/missing' }, /#\/properties\/field.*refers to nothing/],
    [{ type: 'int' }, /"int" is not a type/],
    [{ type: 'string', pattern: '(?P<name>a)' }, /pattern/],
    [z.string(), /inside JSON Schema/],
  ])('with the field %# is refused by build()', (field, message) => {
    const tool = functionTool({ name: 'use', parameters: withField(field), execute() {} });
    expect(() => Agent.builder('a').tool(tool).build()).toThrow(message);
  });

  test('gives a member of a union its own defaults', async () => {
    const member = (kind, permanent) => ({
      type: 'object',
      properties: {
        kind: { const: kind },
        meta: { type: 'object' },
        permanent: { type: 'boolean', default: permanent },
      },
    });
    const field = { kind: 'archive', meta: { why: 'old' } };
    const { runs } = await callWith(withField({ anyOf: [member('purge', true), member('archive', false)] }), { field });
    expect(runs).toEqual([{ field: { ...field, permanent: false } }]);
  });

  test('may have fields that are named like keywords', async () => {
    const text = { type: 'string' };
    const args = { type: 'x', pattern: '(', $ref: '#/no', nullable: 'yes' };
    const properties = { type: text, pattern: text, $ref: text, nullable: text };
    expect((await callWith({ type: 'object', properties }, args)).runs).toEqual([args]);
  });
});

describe.each([
  ['zod 4', z],
  ['zod 3', z3],
])('%s', (_, zod) => {
  test('dates and absent fields are restored in unions and intersections', async () => {
    const event = (kind, at) => zod.object({ event: zod.object({ kind: zod.literal(kind) }), at });
    const parameters = zod.object({
      start: zod.union([zod.literal('now'), zod.date()]),
      end: zod.union([zod.date(), zod.string()]),
      nested: zod.union([event('note', zod.string()), event('meeting', zod.date())]),
      both: zod.intersection(zod.object({ at: zod.date() }), zod.object({ note: zod.string().optional() })),
    });
    const nested = { event: { kind: 'meeting' }, at: when };
    const { runs } = await callWith(parameters, { start: when, end: 'never', nested, both: { at: when, note: null } });
    const at = new Date(when);
    expect(runs).toEqual([{ start: at, end: 'never', nested: { ...nested, at }, both: { at } }]);
  });

  test('a union at the root goes as one object that has every member', async () => {
    const shared = zod.object({ id: zod.string() });
    const parameters = zod.discriminatedUnion('kind', [
      zod.object({ kind: zod.literal('card'), last4: zod.string(), owner: shared }),
      zod.object({ kind: zod.literal('bank'), iban: zod.string(), holder: shared }),
    ]);
    const good = { kind: 'bank', iban: 'DE89', holder: { id: '1' } };
    const { runs, wire } = await callWith(parameters, good, { kind: 'card', iban: 'DE89' });
    expect(runs).toEqual([good]);
    expect(Object.keys(wire.parameters.properties)).toEqual(['kind', 'last4', 'owner', 'iban', 'holder']);
    expect(wire.parameters).toMatchObject({
      required: ['kind'],
      description: 'One of: {kind: "card", last4, owner} or {kind: "bank", iban, holder}',
    });
    for (const [, ref] of JSON.stringify(wire.parameters).matchAll(/"\$ref":"#\/([^"]+)"/g))
      expect(wire.parameters).toHaveProperty(ref.split('/'));
  });

  test('a tuple goes with prefixItems', async () => {
    const { runs, wire } = await callWith(zod.object({ at: zod.tuple([zod.number(), zod.date()]) }), { at: [1, when] });
    expect(runs).toEqual([{ at: [1, new Date(when)] }]);
    expect(wire.parameters.properties.at).toMatchObject({ prefixItems: [{ type: 'number' }, { type: 'string' }] });
  });

  test('a field that is optional and nullable stays strict', async () => {
    const { runs, wire } = await callWith(zod.object({ note: zod.string().optional().nullable() }), { note: null });
    expect([runs, wire.strict]).toEqual([[{ note: null }], true]);
  });
});

test('a date is taken only in ISO form, and only if its day exists', async () => {
  const texts = ['2026-02-30', '2026-04-31T09:00:00Z', '2026-13-01', 'March 4', '04/03/2026', '2028-02-29', when];
  const { runs } = await callWith(z.object({ at: z.date() }), ...texts.map((at) => ({ at })));
  expect(runs).toEqual([{ at: new Date('2028-02-29') }, { at: new Date(when) }]);
});

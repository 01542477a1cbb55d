import { Agent } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { spyTool } from '../support/tools.ts';
import { newStore, pausedRefund } from './support.ts';

const card = z.object({ kind: z.literal('card'), last4: z.string() });
const voucher = z.object({ kind: z.literal('voucher'), code: z.string() });
const parameters = z.object({
  cents: z.number().int().positive(),
  note: z.string().optional(),
  lines: z.array(z.object({ sku: z.string() })),
  to: z.discriminatedUnion('kind', [card, voucher]),
  tags: z.record(z.string(), z.number()),
  count: z.coerce.number(),
});
const proposed = { cents: 9000, lines: [], to: { kind: 'card', last4: '4242' }, tags: {}, count: '2' };

async function approveWith(changes) {
  const { cli, runner } = newStore();
  const pay = spyTool('pay', { parameters, needsApproval: true });
  const agent = Agent.builder('a')
    .model(scriptedModel([toolCall('pay', proposed), 'Done.']))
    .tool(pay)
    .build();
  const { interruptions } = await runner.run(agent, 'Pay.', { runId: 'a' });
  const result = await cli(
    'approve',
    'a',
    interruptions[0].id,
    '--arguments',
    JSON.stringify({ ...proposed, ...changes }),
  );
  await runner.resumeReady([agent]);
  return { ...result, runs: pay.runs };
}

test.each([
  [{ cents: '4500' }, 'cents: The value type "string" is invalid'],
  [{ cents: -5 }, 'cents: -5 is less than'],
  [{ cents: undefined }, 'required property "cents"'],
  [{ Cents: 4500 }, 'Cents: There is no such field'],
  [{ constructor: 1 }, 'constructor: There is no such field'],
  [{ lines: [{ sku: 'a', qty: 2 }] }, 'lines.0.qty: There is no such field'],
  [{ to: { kind: 'card', last4: '1', code: 'x' } }, 'to.code: There is no such field'],
  [{ tags: { größe: 'x' } }, 'tags.größe: '],
])('the edit %j is refused at once', async (changes, problem) => {
  expect(await approveWith(changes)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(problem),
    runs: [],
  });
});

test('an edit is taken with what the tool takes: null for an optional field, free keys, and a value that it coerces', async () => {
  const changes = { cents: 1, to: { kind: 'voucher', code: 'x' }, tags: { any: 1 } };
  const { stderr, runs } = await approveWith({ ...changes, note: null });
  expect([stderr, runs]).toEqual(['', [{ ...changes, lines: [], count: 2 }]]);
});

test.each([
  ['{"order":"17","cents":9007199254740993}', 'too large to keep exactly'],
  ['{"order":"17","cents":1e999}', 'too large to keep exactly'],
  ['{"cents":1,"order":"a\\":","cents":9000}', 'the same key twice'],
])('%s is not read as something else', async (edit, problem) => {
  const { cli, runner, runId, id } = await pausedRefund();
  expect(await cli('approve', runId, id, '--arguments', edit)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(problem),
  });
  expect((await runner.runs.get(runId)).status).toBe('interrupted');
});

test('a second decision is told who was first, and fails if it says something else', async () => {
  const { cli, runId, id } = await pausedRefund();
  await cli('reject', runId, id, '--reason', 'Paid.', '--by', 'ana');
  const first = 'already rejected by ana: "Paid."';
  expect(await cli('reject', runId, id, '--reason', 'Paid.')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(first),
  });
  for (const other of [
    ['--reason', 'Fraud.'],
    ['--reason', 'Paid.', '--always'],
  ])
    expect(await cli('reject', runId, id, ...other)).toMatchObject({ code: 1, stderr: expect.stringContaining(first) });
});

test.each([{ cents: null }, {}])('the edit %j is refused where it would bring a default in', async (edit) => {
  const { cli, runner } = newStore();
  const pay = spyTool('pay', { parameters: z.object({ cents: z.number().default(90_000) }), needsApproval: true });
  const agent = Agent.builder('a')
    .model(scriptedModel([toolCall('pay', { cents: 9000 })]))
    .tool(pay)
    .build();
  const { interruptions } = await runner.run(agent, 'Pay.', { runId: 'a' });
  const result = await cli('approve', 'a', interruptions[0].id, '--arguments', JSON.stringify(edit));
  expect(JSON.stringify(result)).toContain('cents: Left empty, it would get its default, 90000.');
  expect(await runner.runs.pending()).toHaveLength(1);
});

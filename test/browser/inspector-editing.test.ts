import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { newStore, pausedRefund } from '../cli/support.ts';
import { hasChromium } from '../support/chromium.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, useInspector } from './inspector-support.ts';

async function paused(parameters, args) {
  const { db, runner } = newStore();
  const tool = spyTool('ship', { parameters, needsApproval: true });
  const agent = agentOf('a', [toolCall('ship', args), 'Done.'])
    .tool(tool)
    .build();
  await runner.run(agent, 'Ship it.', { runId: 'a' });
  return { db, ranWith: async () => (await runner.resumeReady([agent]), tool.runs) };
}

describe.runIf(hasChromium)('editing arguments in the inspector', () => {
  const open = useInspector();

  test('an edit that does not fit is refused at once, and its text is kept', async () => {
    const { db, runner } = await pausedRefund();
    const { page, press, sees } = await open(['refund-17', '--db', db]);
    for (const [text, problem] of [
      ['{"order": "17", "cents": "4500"}', /cents: .*Expected "integer"/],
      ['{"order": "17", "cents": 9000, "cent": 4500}', 'cent: There is no such field. The fields are: order, cents.'],
      ['{"cents": 4500, "order": "17", "cents": 9000}', 'the same key twice'],
      ['{"order": "17", "cents": 9007199254740993}', 'too large to keep exactly'],
      ['null', 'Expected "object"'],
    ]) {
      await page.getByLabel('Arguments').fill(text);
      await press('Approve with edits');
      await sees('[role=alert]', problem);
      expect(await page.getByLabel('Arguments').inputValue()).toBe(text);
    }
    expect((await runner.runs.get('refund-17')).status).toBe('interrupted');
  });

  test('an edit that mixes the members of a union is refused, since the tool would drop one', async () => {
    const to = z.union([z.object({ iban: z.string() }), z.object({ card: z.string(), cents: z.number() })]);
    const { db } = await paused(z.object({ to }), { to: { iban: 'DE1' } });
    const { page, press, sees } = await open(['--db', db]);
    for (const [edit, outcome] of [
      [{ iban: 'DE1', cents: 5 }, 'to.cents: There is no such field'],
      [{ iban: 'DE1', card: '42', cents: 5 }, 'to.card: There is no such field'],
      [{ card: '42', cents: 5 }, 'Saved: approved'],
    ]) {
      await page.getByLabel('Arguments as JSON').fill(JSON.stringify({ to: edit }));
      await press('Approve with edits');
      await sees('.outcome', outcome);
    }
  });

  test('the form has a control for each field, and what is typed there is what runs', async () => {
    const parameters = z.object({
      kilos: z.number().describe('With the box.'),
      speed: z.enum(['slow', 'fast']),
      insured: z.boolean(),
      gift: z.string().optional(),
      to: z.object({ city: z.string(), floor: z.number().optional() }),
      tags: z.array(z.string()),
    });
    const { db, ranWith } = await paused(parameters, {
      kilos: 2,
      speed: 'slow',
      insured: false,
      to: { city: 'Oslo', floor: 3 },
      tags: [],
    });
    const { page, press, sees } = await open(['--db', db]);
    await sees('.controls', 'With the box.');
    await page.getByLabel('kilos').pressSequentially('1.');
    await page.getByLabel('kilos').fill('2,5');
    await page.getByLabel('speed').selectOption({ label: 'fast' });
    await press('Approve with edits');
    await sees('[role=alert]', 'kilos is not a number');
    await page.getByLabel('kilos').clear();
    await page.getByLabel('kilos').pressSequentially('2.50');
    await page.getByLabel('insured').selectOption('true');
    await page.getByLabel('gift').fill('From "Åse"');
    await page.getByLabel('to.floor').clear();
    await page.getByLabel('tags').fill('["fragile"]');
    const edited = {
      kilos: 2.5,
      speed: 'fast',
      insured: true,
      gift: 'From "Åse"',
      to: { city: 'Oslo' },
      tags: ['fragile'],
    };
    expect(JSON.parse(await page.getByLabel('Arguments').inputValue())).toEqual(edited);
    await press('Approve with edits');
    await sees('.question .badge', 'approved');
    expect(await ranWith()).toEqual([edited]);
  });

  test('invisible characters are spelled out, and survive an edit of another field', async () => {
    const order = '1\u200b7\u00a0\u200d\u{e0041}';
    const { db, runner, agent, paid } = await pausedRefund(newStore(), { order });
    const { page, press, sees } = await open(['--db', db]);
    const spelled = String.raw`"1\u200b7\u00a0\u200d\udb40\udc41"`;
    expect(await page.getByLabel('order', { exact: true }).inputValue()).toBe(spelled);
    expect(await page.getByLabel('Arguments').inputValue()).toContain(spelled);
    await page.getByLabel('cents').fill('1');
    await press('Approve with edits');
    await sees('.question .badge', 'approved');
    await runner.resumeReady([agent]);
    expect(paid).toEqual([{ order, cents: 1 }]);
  });

  test('a schema that lists no fields leaves only JSON, which may have any key', async () => {
    const { db, ranWith } = await paused({ type: 'object', additionalProperties: true }, { a: 1 });
    const { page, press, sees } = await open(['--db', db]);
    await page.getByLabel('Arguments').fill('{"b": 2}');
    expect(await page.locator('.controls').count()).toBe(0);
    await press('Approve with edits');
    await sees('.question .badge', 'approved');
    expect(await ranWith()).toEqual([{ b: 2 }]);
  });
});

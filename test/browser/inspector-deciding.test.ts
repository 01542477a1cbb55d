import { encrypted, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { cancelledPayment, cutOffStep, newStore, pausedRefund, refundAgent } from '../cli/support.ts';
import { hasChromium } from '../support/chromium.ts';
import { failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, PHONE, STORES, twoRefunds, useInspector, useStores } from './inspector-support.ts';

const button = (card, name) => card.getByRole('button', { name });
const waiting = async (runner) => (await runner.runs.pending()).map((it) => it.arguments);

async function cutOffPayment({ runner, ...place } = newStore()) {
  const stop = new AbortController();
  const pay = spyTool('pay', { execute: () => (stop.signal.aborted ? 'Paid again.' : (stop.abort(), never())) });
  const agent = agentOf('a', ({ input }) => input.at(-1).output ?? toolCall('pay'))
    .tool(pay)
    .build();
  await failureOf(runner.run(agent, 'Pay.', { runId: 'a', signal: stop.signal }));
  await runner.resume(agent, 'a');
  return { ...place, runner, agent, pay };
}

describe.runIf(hasChromium)('deciding in the inspector', () => {
  const open = useInspector();
  const placeOf = useStores();

  test.each([
    ["a run's page", ['two'], undefined],
    ["a run's page on a phone", ['two'], PHONE],
    ['the inbox', [], undefined],
  ])('on %s, a card that is decided elsewhere moves no other card', async (_, operands, viewport) => {
    const { db, cli, ids } = await twoRefunds();
    const { sees, card, refreshed } = await open([...operands, '--db', db], { viewport });
    const before = await button(card(1), 'Approve').boundingBox();
    await cli('reject', 'two', ids[0], '--by', 'ana', '--reason', 'Too late. '.repeat(100));
    await sees('.card.question', 'Rejected by ana: "Too late.');
    await refreshed();
    expect(await button(card(1), 'Approve').boundingBox()).toEqual(before);
    expect(await button(card(0), 'Approve').isDisabled()).toBe(true);
  });

  test('clicking Reject again and again decides one card', async () => {
    const { db, runner } = await twoRefunds();
    const { page, sees, card, refreshed } = await open(['two', '--db', db]);
    const { x, y } = await button(card(0), 'Reject').boundingBox();
    await page.mouse.dblclick(x + 5, y + 5);
    await sees('.question .badge', 'rejected');
    await refreshed();
    await page.mouse.click(x + 5, y + 5);
    await refreshed();
    expect(await waiting(runner)).toEqual([{ cents: 90_000 }]);
  });

  test('a decision made with the keyboard leaves the focus on its outcome', async () => {
    const { card, sees } = await open(['two', '--db', (await twoRefunds()).db]);
    await button(card(0), 'Approve').press('Enter');
    await sees('.outcome:focus', 'Saved: approved by tester.');
  });

  test('a card that arrives under the pointer takes no click at first', async () => {
    const place = newStore();
    const { page, sees, card } = await open(['--db', place.db]);
    await sees('.empty', 'Nothing waits');
    await page.evaluate(`new MutationObserver((_, observer) => {
      const approve = document.querySelector('.question .primary');
      if (approve) observer.disconnect(), approve.click(), (window.wasClicked = true);
    }).observe(document.body, { childList: true, subtree: true })`);
    await pausedRefund(place);
    await button(card(), 'Reject').click();
    await sees('.outcome', 'Saved: rejected');
    expect(await page.evaluate('window.wasClicked')).toBe(true);
  });

  test('a message that the run has not read is on its card, and moves no button', async () => {
    const { db, runner } = newStore();
    await runner.run(refundAgent().agent, 'Refund order 17.', { session: 's' });
    const { sees, card } = await open(['--db', db], { viewport: PHONE });
    const before = await button(card(), 'Approve').boundingBox();
    await runner.runs.send('s', 'Never mind, I found it.', { agent: 'support' });
    await sees('.card.question', /new message[^]*not read this message yet: "Never mind, I found it\."/);
    expect(await button(card(), 'Approve').boundingBox()).toEqual(before);
  });

  test('a question whose arguments are encrypted says so, and offers no decision', async () => {
    const { db, store, cli } = newStore();
    await pausedRefund({ runner: new Runner({ store: encrypted(store, { keyFor: () => new Uint8Array(32) }) }) });
    const { sees, card } = await open(['--db', db]);
    await sees('.question [role=alert]', 'is encrypted');
    expect(await button(card(), 'Approve').isDisabled()).toBe(true);
    expect((await cli('pending')).stdout).not.toContain('turnloop approve');
  });

  test('an edit that was saved, but whose answer was lost, is not called unsaved', async () => {
    const { page, press, sees, card } = await open(['--db', (await pausedRefund()).db]);
    await page.route('**/api/decision?*', async (route) => (await route.fetch(), route.abort()));
    await page.getByLabel('cents', { exact: true }).fill('4500');
    await press('Approve with edits');
    await sees('.question .badge', /^settled$/);
    expect(await card().locator('.outcome').textContent()).toBe(
      'Approved by tester, with {"order":"17","cents":4500}.',
    );
  });

  test("the card of a repeat gives the earlier call's key, which is the one that the bank knows", async () => {
    const { db, runner, agent, keys } = await cancelledPayment(newStore(), 's');
    await runner.run(agent, 'Try again.', { runId: 'again', session: 's' });
    const { card } = await open(['again', '--db', db]);
    await card().getByText('This call has not run').waitFor();
    expect(await card().locator('.field.code .value').allTextContents()).toEqual(keys);
  });

  test("a workflow's step gets its recorded result as a value, and its run offers no message", async () => {
    const { db, runner, claim } = await cutOffStep();
    const { page, press, sees } = await open(['flow', '--db', db]);
    await page.getByPlaceholder('A result as JSON').fill('{"charge": "ch_1"}');
    expect(await page.locator('.action summary').allTextContents()).toEqual(['Send a signal', 'Cancel this run']);
    await press('Record what happened');
    await sees('.question .badge', 'responded');
    expect((await runner.resume(claim, 'flow')).finalOutput).toEqual({ charge: 'ch_1' });
  });

  describe.each(STORES)('on %s', (kind) => {
    test.each([undefined, 's'])(
      'a cancelled run with the session %s keeps its unknown outcome open',
      async (session) => {
        const { db, runner } = await cancelledPayment(await placeOf(kind), session);
        const { page, press, sees } = await open(['cut', '--db', db]);
        await sees('.runs .badge', 'outcome unknown');
        await page.getByLabel('Message to the model').fill('It was paid.');
        await press('Record what happened');
        await sees('.outcome', 'Saved: responded by tester: "It was paid."');
        await sees('.runs .badge', 'cancelled');
        expect(await runner.runs.pending()).toEqual([]);
      },
    );

    test.each([
      ['Approve', ''],
      ['Reject', 'Not our fault.'],
    ])('%s after another rejection says for good that it was not saved, and who decided what', async (name, note) => {
      const { db, cli, id } = await pausedRefund(await placeOf(kind));
      const { page, press, sees, card, refreshed } = await open(['refund-17', '--db', db]);
      await page.route('**/api/decision?*', async (route) => {
        await cli('reject', 'refund-17', id, '--by', 'ana', '--reason', 'Paid last week.');
        await route.continue();
      });
      await page.getByLabel('Message to the model').fill(note);
      await press(name);
      await sees('.question .badge', 'not saved');
      await sees('header .badge', 'ready');
      await refreshed();
      expect(await card().getByRole('alert').textContent()).toBe(
        'Not saved: it was already rejected by ana: "Paid last week.".',
      );
    });
  });

  test('"Same for later calls" marks the cards that it covers, which can still be rejected', async () => {
    const { db, runner, agent, paid } = await twoRefunds();
    const { page, sees, card } = await open(['--db', db]);
    await card(0)
      .getByLabel(/Same for later calls.*already wait/)
      .check();
    await card(1).getByText('Deciding that card decides this one too').waitFor();
    await button(card(0), 'Approve').click();
    await sees('.question .badge', 'approved');
    await page.reload();
    await sees('.card.question', 'Covered: another call was approved by tester, for the rest of the run');
    await button(card(0), 'Reject').click();
    await sees('.question .badge', 'rejected');
    await runner.resumeReady([agent]);
    expect(paid).toEqual([100]);
  });

  test('"Same for later calls" does not drop the edit on a card that it covers', async () => {
    const { db, runner, agent, paid } = await twoRefunds();
    const { sees, card } = await open(['--db', db]);
    await card(1).getByLabel('cents', { exact: true }).fill('500');
    await card(0).getByLabel('Same for later calls').check();
    await card(1).getByText('ignores your edit').waitFor();
    await button(card(0), 'Approve').click();
    await sees('[role=alert]', 'without what you typed there');
    await button(card(1), 'Approve with edits').click();
    await card(1).getByText('Saved: approved').waitFor();
    await button(card(0), 'Approve').click();
    await card(0).getByText('Saved: approved').waitFor();
    await runner.resumeReady([agent]);
    expect(paid).toEqual([100, 500]);
  });

  test('what a button would drop stops it', async () => {
    const { db, runner } = await pausedRefund();
    const { page, press, sees } = await open(['--db', db]);
    await page.getByLabel('Message to the model').fill('Only this once.');
    await press('Approve');
    await sees('[role=alert]', 'approving sends no message');
    await page.getByLabel('Same for later calls').check();
    await press('Respond');
    await sees('[role=alert]', 'answers only this call');
    expect(await waiting(runner)).toHaveLength(1);
    expect(await page.getByLabel('Message to the model').inputValue()).toBe('Only this once.');
  });

  test('an unknown outcome offers recording first, and records it without a second payment', async () => {
    const { db, runner, agent, pay } = await cutOffPayment();
    const { page, press, sees, card } = await open(['a', '--db', db]);
    await page.getByLabel('Message to the model').fill('The bank shows it.');
    expect(await card().getByRole('button').allTextContents()).toEqual([
      'Record what happened',
      'Reject',
      'Run it again',
    ]);
    expect(await card().locator('.primary').allTextContents()).toEqual(['Record what happened']);
    await press('Run it again');
    await sees('[role=alert]', 'sends no message');
    await press('Record what happened');
    await sees('.question .badge', 'responded');
    const [{ result }] = await runner.resumeReady([agent]);
    expect([result.finalOutput, pay.runs.length]).toEqual([expect.stringContaining('The bank shows it.'), 1]);
  });

  test('running an unknown outcome again takes a confirmation', async () => {
    const { db, runner, agent, pay } = await cutOffPayment();
    const { press, sees, card, refreshed } = await open(['a', '--db', db]);
    await button(card(), 'Run it again').dblclick();
    await sees('[role=alert]', 'it happens twice');
    await refreshed();
    expect(await waiting(runner)).toHaveLength(1);
    await press('Yes, repeat it');
    await sees('.question .badge', 'approved');
    await runner.resumeReady([agent]);
    expect(pay.runs).toHaveLength(2);
  });

  test("an edit follows the card's link, and comes back", async () => {
    const { db } = await pausedRefund();
    const { page, sees } = await open(['--db', db]);
    await page.getByLabel('Arguments').fill('{"order": "17", "cents": 4500}');
    await page.getByRole('link', { name: 'refund-17', exact: true }).click();
    await sees('header .badge', 'interrupted');
    expect(await page.getByLabel('Arguments').inputValue()).toBe('{"order": "17", "cents": 4500}');
    await page.goBack();
    await sees('h1', 'Inbox');
    expect(await page.getByLabel('Arguments').inputValue()).toBe('{"order": "17", "cents": 4500}');
  });

  test('an approval that expires on the screen can no longer be approved', async () => {
    const { db } = await pausedRefund(newStore(), { approvalTtlMs: 3000 });
    const { sees, card } = await open(['refund-17', '--db', db]);
    await sees('.question .badge', 'expired');
    expect([await button(card(), 'Approve').isDisabled(), await button(card(), 'Reject').isDisabled()]).toEqual([
      true,
      false,
    ]);
  });

  test('a budget says what Approve grants, also the second time, and refuses a limit below zero', async () => {
    const { db, runner } = newStore();
    const agent = agentOf('a', () => toolCall('dig'))
      .tool(spyTool('dig'))
      .build();
    const { interruptions } = await runner.run(agent, 'Dig.', { runId: 'a', budget: { tokens: 20 } });
    await runner.resume(agent, 'a', { decisions: [{ id: interruptions[0].id, decision: 'approve' }] });
    const { page, press, sees } = await open(['--db', db]);
    await sees('.card.question', 'Approve grants 20 more tokens.');
    await page.getByLabel('tokens', { exact: true }).fill('-5');
    await press('Approve with edits');
    await sees('[role=alert]', 'tokens: -5 is less than 0');
    await page.getByLabel('tokens', { exact: true }).fill('100');
    await press('Approve with edits');
    await sees('.question .badge', 'approved');
    await runner.resumeReady([agent]);
    expect(await waiting(runner)).toEqual([{ tokens: 100 }]);
  });
});

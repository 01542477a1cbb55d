import { workflow } from 'turnloop';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { afterPolls, moveClock, onEveryStore, scripted, serviceOn, until } from './support.ts';

/** Sets the clock a moment before an instant. */
const justBefore = (instant) => moveClock(Date.parse(instant) - 300 - Date.now());
const digest = { name: 'digest', cron: '0 9 * * *', agent: 'support', input: 'Write the digest.' };
const idsOf = async (runs) => (await runs.list()).map((run) => run.runId);

onEveryStore((database) => {
  test('a firing is one run, however many workers there are', async () => {
    const { agent, model, asked } = scripted(() => 'Written.');
    const db = await database();
    const services = [1, 2, 3].map(() => serviceOn(db.open()));
    const [{ runs, reaches, store }] = services;
    await runs.list();
    justBefore('2040-01-02T09:00:00Z');
    for (const { work } of services) work(agent, { schedules: [{ ...digest, metadata: { tenant: 'acme' } }] });
    const run = await reaches('schedule:digest:2040-01-02T09:00:00.000Z', 'completed');
    await afterPolls(store, 10);
    expect([await idsOf(runs), run.metadata]).toEqual([[run.runId], { tenant: 'acme' }]);
    expect([model.requests.length, asked()]).toEqual([1, ['user: Write the digest.']]);
    expect(services.flatMap((it) => it.errors)).toEqual([]);
  });
});

test.each([
  ['in summer', '0 9 * * *', '2040-07-02T08:00:00.000Z'],
  ['in winter', '0 9 * * mon-fri', '2040-01-02T09:00:00.000Z'],
  ['when the clocks skip its time, at the jump', '30 1 * * *', '2040-03-25T01:00:00.000Z'],
  ['when the clocks repeat its time, the first time', '30 1 * * *', '2040-10-28T00:30:00.000Z'],
  ['on the day of the month or of the week', '0 9 15 * mon', '2040-01-02T09:00:00.000Z'],
])('a time zone is followed %s', async (_, cron, instant) => {
  const { agent } = scripted(['Written.']);
  const { work, reaches } = serviceOn();
  justBefore(instant);
  work(agent, { schedules: [{ ...digest, cron, timeZone: 'Europe/London' }] });
  await reaches(`schedule:digest:${instant}`, 'completed');
});

test('a time that the clocks repeat does not fire a second time', async () => {
  const { work, runs, store } = serviceOn();
  justBefore('2040-10-28T01:30:00Z');
  work(scripted([]).agent, { schedules: [{ ...digest, cron: '30 1 * * *', timeZone: 'Europe/London' }] });
  await afterPolls(store, 60);
  expect(await idsOf(runs)).toEqual([]);
});

test('a firing that no worker was there for is skipped, and one after stop does not happen', async () => {
  const { agent } = scripted([]);
  const { work, runs, store } = serviceOn();
  justBefore('2040-01-02T09:00:00Z');
  await work(agent, { schedules: [digest] }).stop();
  moveClock(1_000);
  work(agent, { schedules: [digest] });
  await afterPolls(store, 40);
  expect(await idsOf(runs)).toEqual([]);
});

test('firings that a sleeping machine missed are skipped, and the next one fires', async () => {
  const { agent } = scripted(() => 'Written.');
  const { work, runs } = serviceOn();
  justBefore('2040-01-02T09:00:00Z');
  work(agent, { schedules: [digest] });
  moveClock(Date.parse('2040-01-05T09:00:00Z') - 1_500 - Date.now());
  await until(async () => expect(await idsOf(runs)).toEqual(['schedule:digest:2040-01-05T09:00:00.000Z']));
});

test('two releases that give a schedule different inputs still fire it once, without complaint', async () => {
  const { agent, model } = scripted(() => 'Written.');
  const { work, reaches, errors, store } = serviceOn();
  justBefore('2040-01-02T09:00:00Z');
  for (const input of ['Old wording.', 'New wording.']) work(agent, { schedules: [{ ...digest, input }] });
  await reaches('schedule:digest:2040-01-02T09:00:00.000Z', 'completed');
  await afterPolls(store, 130);
  expect([model.requests.length, errors]).toEqual([1, []]);
});

test('a schedule can start a workflow', async () => {
  const seen = [];
  const input = z.object({ days: z.number() });
  const sweep = workflow({ name: 'sweep', input, run: (flow, { days }) => flow.step('note', () => seen.push(days)) });
  const { work } = serviceOn();
  justBefore('2040-01-02T09:00:00Z');
  work(sweep, { schedules: [{ ...digest, agent: sweep, input: { days: 30 } }] });
  await until(() => expect(seen).toEqual([30]));
});

test.each([
  [{ cron: '0 0 9 * * *' }, /five fields/],
  [{ cron: '@daily' }, /five fields/],
  [{ cron: '60 9 * * *' }, /five fields/],
  [{ cron: '*/0 9 * * *' }, /five fields/],
  [{ cron: `${'1,'.repeat(100)}1 * * * *` }, /200 characters/],
  [{ cron: '0 9 30 feb *' }, /never fires/],
  [{ timeZone: 'Mars/Olympus' }, /IANA/],
  [{ agent: 'sales' }, /does not have/],
  [{ name: '' }, /1 to 100 characters/],
  [{ input: undefined }, /input/],
])('work refuses the schedule %j at once', (change, message) => {
  expect(() => serviceOn().work(scripted([]).agent, { schedules: [{ ...digest, ...change }] })).toThrow(message);
});

test('work refuses two schedules with one name', () => {
  expect(() => serviceOn().work(scripted([]).agent, { schedules: [digest, digest] })).toThrow(/Rename one/);
});

test('after a jump of the clock, only the firings that are over a minute late are skipped', async () => {
  const { agent } = scripted(() => 'Written.');
  const { work, runs, reaches, store } = serviceOn();
  moveClock(Date.parse('2040-01-02T11:59:55Z') - Date.now());
  work(agent, { schedules: [{ ...digest, cron: '* * * * *' }] });
  await afterPolls(store);
  moveClock(70_000);
  await reaches('schedule:digest:2040-01-02T12:01:00.000Z', 'completed');
  expect(await idsOf(runs)).toHaveLength(1);
});

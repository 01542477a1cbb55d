// Version 2 of each format. Add fixtures; never change them.
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';
import { toolCall } from 'turnloop/testing';
import { expect, onTestFinished, test } from 'vitest';
import { hasPostgres, postgresProgram, startPostgres } from '../support/postgres.ts';
import { approve, scratchDir } from '../support/serve.ts';
import { fixtureAgent } from './support/fixture-run.ts';
import { fixtureService, sealed } from './support/fixture-service.ts';

const fixture = (name) => `${import.meta.dirname}/../fixtures/${name}`;

async function finishEverything(store) {
  const [runner, secret] = [new Runner({ store }), new Runner({ store: sealed(store) })];
  const { runs } = runner;
  const effects = [];

  const [approval] = await runs.pending({ session: 'chat' });
  const refunded = await runner.resume(fixtureAgent(['Refunded.', 'All done.'], effects), 'refund', {
    decisions: [approve(approval)],
  });
  expect(refunded.finalOutput).toBe('All done.');

  expect(await runs.list({ metadata: { tenant: 'acme' }, waitingFor: 'reply' })).toMatchObject([{ runId: 'claim' }]);
  await runs.signal('claim', 'early', 'a repeat', { id: 'signal-1' });
  await runs.signal('claim', 'reply', 'yes');
  const claimed = await runner.resume(fixtureService([], effects).claim, 'claim');
  expect(claimed.finalOutput).toEqual([{ order: 17 }, 'mail 1', 'yes', 'café']);

  expect(await runs.pending({ session: 'unknown' })).toMatchObject([{ runId: 'payment', kind: 'unknown_outcome' }]);
  const repeat = await runner.run(fixtureService([toolCall('pay')], effects).clerk, 'Again.', { session: 'unknown' });
  expect(repeat.interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);

  await secret.runs.send('secret', 'A repeat.', { agent: 'clerk', id: 'message-1' });
  await secret.runs.signal('tracking', 'parcel', 'Delivered.');
  const { history } = await secret.resume(fixtureService(['It came.']).clerk, 'tracking');
  expect(JSON.stringify(history)).toMatch(/^(?!.*repeat).*Track it.*Delivered.*It is blue.*It came/);

  expect(effects).toEqual([8800]);
}

test('SQLite schema 2 opens whole, and its work goes on', async () => {
  const path = `${scratchDir()}/runs.db`;
  copyFileSync(fixture('sqlite-v2.sqlite'), path);
  await finishEverything(sqliteStore(path));
});

test.runIf(hasPostgres)('PostgreSQL schema 2 opens whole, and its work goes on', async () => {
  const server = await startPostgres();
  const url = await server.createDatabase();
  const store = postgresStore(url);
  onTestFinished(() => store.close().then(() => server.stop()));
  execFileSync(postgresProgram('psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', '-f', fixture('postgres-v2.sql'), url]);
  await finishEverything(store);
});

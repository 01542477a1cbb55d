import { inspect } from 'node:util';
import pg from 'pg';
import { postgresStore } from 'turnloop/postgres';
import { describe, expect, test } from 'vitest';
import { freePort, hasPostgres, sql } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
import { note, open, usePostgres, writer } from './setup.ts';

const everythingIn = (error) => inspect(error, { depth: 10, showHidden: true });

test.each([
  ['nothing', undefined],
  ['a file name', 'runs.db'],
  ['another scheme', 'mysql://me:s3cret@127.0.0.1/db'],
  ['a password with a slash', 'postgres://me:s3cret/x@127.0.0.1/db'],
  ['a password with a hash', 'postgres://me:x@s3cret#x@127.0.0.1/db'],
  ['a single client', new pg.Client('postgres://me:s3cret@127.0.0.1/db')],
])('%s is refused at once, without being quoted', async (_name, source) => {
  const error = await failureOf(Promise.resolve().then(() => postgresStore(source)));
  expect(error).toMatchObject({ code: 'invalid_config', message: expect.stringContaining('pg.Pool') });
  expect(everythingIn(error)).not.toContain('s3cret');
});

test('a wrong port fails on the first attempt, without the password', async () => {
  for (const port of [await freePort(), 'no-port']) {
    const store = open(`postgres://me:s3cret@127.0.0.1:${port}/db`, { retryMs: 1e9 });
    const error = await failureOf(store.read('run'));
    expect(error).toMatchObject({ code: 'store_failed', message: expect.stringContaining('Check the address') });
    expect(everythingIn(error)).not.toContain('s3cret');
  }
});

describe.skipIf(!hasPostgres)('what the server refuses', () => {
  const server = usePostgres();

  test.each([
    ['nobody', 'postgres', 'Check the user and the password'],
    ['postgres', 'missing', 'Create the database'],
  ])('user %s on database %s gets a remedy, and no password', async (username, pathname, remedy) => {
    const { href } = Object.assign(new URL(server.url), { username, pathname, password: 's3cret' });
    const error = await failureOf(open(href).read('run'));
    expect(error).toMatchObject({ code: 'store_failed', message: expect.stringContaining(remedy) });
    expect(everythingIn(error)).not.toContain('s3cret');
  });

  test('text that the encoding cannot hold is refused whole', async () => {
    await sql(server.url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    const store = open(server.url.replace(/postgres$/, 'latin'));
    const { runId, append } = await writer(store);
    expect((await failureOf(append(0, note('a'), note('😀')))).message).toContain('UTF8');
    expect(await store.read(runId)).toEqual([]);
  });

  test('a closed store says so, and closing twice is harmless', async () => {
    const store = postgresStore(`${server.url}\r\n`);
    expect(await store.read('run')).toEqual([]);
    await store.close();
    await store.close();
    expect((await failureOf(store.read('run'))).message).toContain('is closed');
  });
});

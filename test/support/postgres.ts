// A real PostgreSQL server on loopback. Nothing here needs vitest, so scripts can use it too.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, globSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { available } from './shared.ts';

export const findProgram = (name, moreDirs = []) =>
  [...process.env.PATH.split(delimiter), ...moreDirs].map((dir) => join(dir, name)).find(existsSync);

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a server, and waits until `probe` passes. Gives a function that ends it with a signal. */
export async function startServer(program, args, options, probe, exitSignal = 'SIGKILL') {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const kill = () => child.kill(exitSignal);
  process.once('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));
  const stop = async (signal = exitSignal) => {
    child.kill(signal);
    await exited;
  };
  for (const deadline = Date.now() + 100_000; ; await sleep(50)) {
    try {
      await probe();
      return stop;
    } catch (cause) {
      if (child.exitCode === null && child.signalCode === null && Date.now() < deadline) continue;
      await stop();
      throw new Error(`${program} did not start.\n${log}`, { cause });
    }
  }
}

// Debian keeps the server's programs off PATH.
const initdb = findProgram('initdb', globSync('/usr/lib/postgresql/*/bin'));
export const hasPostgres = available('PostgreSQL (initdb)', initdb !== undefined);
export const postgresProgram = (name) => join(dirname(realpathSync(initdb)), name);

/** Runs SQL on a connection of its own, and gives the rows. */
export async function sql(url, text, values) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** PostgreSQL refuses to run as root. */
function serverUser() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), 'turnloop-postgres-'));
  const options = { ...serverUser(), cwd: dir };
  if (options.uid) chownSync(dir, options.uid, options.gid);
  const setup = ['-D', dir, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  execFileSync(initdb, setup, { ...options, stdio: 'pipe' });

  const port = await freePort();
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const url = urlOf('postgres');
  const args = ['-D', dir, '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  // SIGQUIT is PostgreSQL's immediate shutdown: no checkpoint, so the next start recovers as from a crash.
  const start = () => startServer(postgresProgram('postgres'), args, options, () => sql(url, 'SELECT'), 'SIGQUIT');
  let halt = await start();
  let databases = 0;
  return {
    url,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await sql(url, `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    /** Crashes the server, and starts it again on the same port after `downMs`. */
    async restart(downMs = 0) {
      await halt();
      await sleep(downMs);
      halt = await start();
    },
    async stop() {
      await halt();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

const pgbouncer = findProgram('pgbouncer', ['/usr/sbin']);
export const hasPgbouncer = () => available('pgbouncer', pgbouncer !== undefined);

/** Puts pgbouncer, in transaction mode, before the database at `target`. The URL that it gives has a password. */
export async function startPgbouncer(target) {
  const { port: serverPort, pathname } = new URL(target);
  const dir = mkdtempSync(join(tmpdir(), 'turnloop-pgbouncer-'));
  const options = { ...serverUser(), cwd: dir };
  if (options.uid) chownSync(dir, options.uid, options.gid);
  const port = await freePort();
  const settings = [
    '[databases]',
    `app = host=127.0.0.1 port=${serverPort} dbname=${pathname.slice(1)}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    'auth_file = users.txt',
    'pool_mode = transaction',
    'default_pool_size = 3',
    // Whatever a client leaves in a session is gone by its next statement.
    'server_reset_query_always = 1',
  ];
  writeFileSync(join(dir, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  writeFileSync(join(dir, 'users.txt'), '"postgres" "right"\n');
  const url = `postgres://postgres:right@127.0.0.1:${port}/app`;
  const halt = await startServer(pgbouncer, ['pgbouncer.ini'], options, () => sql(url, 'SELECT'));
  return { url, stop: () => halt().then(() => rmSync(dir, { recursive: true, force: true })) };
}

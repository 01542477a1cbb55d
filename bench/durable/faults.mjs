// `node bench/durable/faults.mjs [--patience seconds] [contestant...]`: kill -9 inside a payment tool, after its effect.
// A new process then does what the contestant does at every start, without the run's id. Only if that brings nothing
// is the run resumed by its id. It observes; it does not judge. Those that pay twice expect idempotent tools.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { installPeers, startChild, startMock } from '../lib/harness.mjs';
import { printHeader, printRow } from '../lib/table.mjs';
import { CONTESTANTS, MASTRA } from './contestants.mjs';

// The default is twice the longest lease of any contestant.
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { patience: { type: 'string', default: '30' } },
});
const patienceMs = values.patience * 1000;
// The floor has no recovery.
const known = [...CONTESTANTS.filter((name) => name !== 'floor'), MASTRA];
for (const name of positionals)
  assert(known.includes(name), `There is no contestant "${name}". Use: ${known.join(', ')}.`);

installPeers();
const { stopOwnServer, withDatabase } = await import('../lib/database.mjs');
const mock = await startMock();

async function crashAndRecover(place) {
  const { baseURL, stats } = await mock.script({ prompted: true });
  const ledger = join(place.dir, 'ledger');
  writeFileSync(ledger, '');
  const payments = () => readFileSync(ledger, 'utf8').split('\n').length - 1;
  const live = (life) =>
    startChild('durable/crash.mjs', { ...place, baseURL, ledger, life }, { timeoutMs: patienceMs + 60_000 });

  const { error } = await live('first').ended;
  assert(error.startsWith('exit SIGKILL') && payments() === 1, `It did not die in its payment: ${error}`);

  const start = performance.now();
  const { child, ended } = live('second');
  let result;
  void ended.then((reported) => (result ??= reported));
  while (!result && performance.now() - start < patienceMs) {
    await sleep(100);
    if ((await stats()).answers > 0) result = { outcome: 'answered' };
  }
  const recovery = result
    ? `by itself, in ${Math.round((performance.now() - start) / 1000)} s`
    : 'only when resumed by id';
  if (result) child.kill('SIGKILL');
  else child.send('resume');
  await ended;
  if (result.error) throw new Error(result.error);
  return [payments(), recovery, result.outcome, (await stats()).lastOutput?.replace(/\s+/g, ' ') ?? ''];
}

async function rowOf(name) {
  try {
    return [name, ...(await withDatabase(name, crashAndRecover))];
  } catch (error) {
    console.error(`${name} failed: ${error.message}`);
    process.exitCode = 1;
    return [name, 'failed'];
  }
}

const rows = await Promise.all((positionals.length > 0 ? positionals : known).map(rowOf));
printHeader('After kill -9 in a payment', ['Contestant', 'Payments', 'Recovery', 'Outcome', 'The model was told']);
rows.forEach(printRow);
mock.stop();
await stopOwnServer();

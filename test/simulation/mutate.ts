// Shows that the simulation can fail: takes each safeguard out in turn, and prints the first seed that notices.
// node test/simulation/mutate.ts [--runs 1000] [name ...]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Violation } from './ledger.ts';
import { MUTATIONS } from './mutations.ts';

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '1000' } },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (!Number.isSafeInteger(runs) || runs < 1) throw new Error('--runs must be a whole number of 1 or more.');
const unknown = positionals.find((name) => !Object.hasOwn(MUTATIONS, name));
if (unknown) throw new Error(`There is no mutation "${unknown}". Use one of: ${Object.keys(MUTATIONS).join(', ')}.`);

type Failure = Violation & { seed: number };

function firstFailure(name: string, first: number, last: number): Failure | undefined {
  const args = ['--no-warnings', join(import.meta.dirname, 'mutant.ts'), name, String(first), String(last)];
  const output = execFileSync(process.execPath, args, { encoding: 'utf8' });
  return output ? JSON.parse(output) : undefined;
}

/** A seed counts only if it passes without the mutation. */
function firstCatch(name: string): Failure | undefined {
  let failure = firstFailure(name, 1, runs);
  while (failure && firstFailure('none', failure.seed, failure.seed))
    failure = firstFailure(name, failure.seed + 1, runs);
  return failure;
}

console.log('| Mutation | First seed | Invariant | What happened |\n| --- | --- | --- | --- |');
for (const name of positionals.length > 0 ? positionals : Object.keys(MUTATIONS)) {
  const { seed = `none of ${runs}`, invariant = '', detail = '' } = firstCatch(name) ?? {};
  console.log(`| ${name} | ${seed} | ${invariant} | ${detail.split('\n')[0].slice(0, 100)} |`);
  if (!invariant) process.exitCode = 1;
}

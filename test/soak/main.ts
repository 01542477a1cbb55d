// `npm run soak`: each part in a process of its own, one after another. It fails if any of them does.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    orders: { type: 'string', default: '200' },
    calm: { type: 'boolean', default: false },
    simulations: { type: 'string', default: '2000' },
    seed: { type: 'string', default: String(randomInt(1, 2 ** 30)) },
  },
});

function wholeNumber(name, least) {
  const value = Number(flags[name]);
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new Error(`--${name} takes a whole number of ${least} or more.`);
}

const settings = { total: wholeNumber('orders', 50), isCalm: flags.calm };
const env = {
  ...process.env,
  SIMULATION_RUNS: String(wholeNumber('simulations', 1)),
  SIMULATION_SEED: String(wholeNumber('seed', 1)),
};
const shop = (part) => [join(import.meta.dirname, 'shop.ts'), JSON.stringify({ part, ...settings })];
const PARTS = {
  sqlite: shop('sqlite'),
  postgres: shop('postgres'),
  temporal: shop('temporal'),
  simulation: ['node_modules/vitest/vitest.mjs', 'run', '--project', 'main', 'test/simulation'],
};

const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined)
  throw new Error(`The soak has no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);

const failed = names.filter((name) => {
  console.log(
    `\n== ${name}${name === 'simulation' ? ` (--simulations ${flags.simulations} --seed ${flags.seed})` : ''}`,
  );
  const cwd = join(import.meta.dirname, '../..');
  return spawnSync(process.execPath, PARTS[name], { cwd, env, stdio: 'inherit' }).status !== 0;
});
console.log(failed.length > 0 ? `\nFAILED: ${failed.join(', ')}` : `\nPassed: ${names.join(', ')}`);
process.exitCode = failed.length > 0 ? 1 : 0;

// How the time of applyDiff grows when the file and the diff both grow tenfold. Run `npm run build` first.
import { cpus } from 'node:os';
import { applyDiff } from '../packages/local/dist/index.js';

const SIZES = [5_000, 50_000, 500_000];
const RUNS = 7;

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const code = (lines) => repeat(lines, (i) => `  const value${i} = compute(${i});\n`);
const hunks = (lines, make) => repeat(lines / 100, (i) => make(i * 100));

/** Each gives a file of about that many lines, a diff, and how many lines the diff must turn into "changed". */
const CASES = {
  'one hunk at the end': (n) => [code(n), `-  const value${n - 1} = compute(${n - 1});\n+changed\n`, 1],
  'a hunk every 100 lines': (n) => [
    code(n),
    hunks(n, (i) => `@@\n-  const value${i} = compute(${i});\n+changed\n`),
    n / 100,
  ],
  'every anchor missing, every indent wrong': (n) => [
    code(n),
    hunks(n, (i) => `@@ nowhere ${i}\n-const value${i} = compute(${i});\n+changed\n`),
    n / 100,
  ],
  'equal lines, long context that fits last': (n) => [
    `${'a\n'.repeat(n)}b\n`,
    `${' a\n'.repeat(n / 10)}-b\n+changed\n`,
    1,
  ],
  'equal lines, long context that never fits': (n) => ['a\n'.repeat(n), `${' a\n'.repeat(n / 10)}-b\n+changed\n`, 0],
  'equal functions, loose hunks with anchors': (n) => [
    repeat(n / 10, (i) => `def f${i}():\n${'\ta\n'.repeat(8)}\tb\n`),
    hunks(n, (i) => `@@ def f${i / 10}():\n a\n-b\n+changed\n`),
    n / 100,
  ],
};

/** CPU time, which other work on the machine disturbs less than the clock. */
function measure([file, diff, expected], repeats) {
  let result = '';
  const start = process.cpuUsage();
  for (let run = 0; run < repeats; run++) {
    try {
      result = applyDiff(file, diff);
    } catch (error) {
      if (expected > 0 || error.code !== 'tool_error') throw error;
    }
  }
  const { user, system } = process.cpuUsage(start);
  if (result.split('changed').length - 1 !== expected) throw new Error('The diff was applied wrongly.');
  return (user + system) / 1000 / repeats;
}

console.log(`Node ${process.version}, ${cpus()[0].model}. Milliseconds of CPU, median of ${RUNS}.\n`);
console.log(`| Case | ${SIZES.map((size) => `${size.toLocaleString('en')} lines`).join(' | ')} | Growth |`);
console.log(`|${' --- |'.repeat(SIZES.length + 2)}`);
for (const [name, make] of Object.entries(CASES)) {
  const times = SIZES.map((size) => {
    const input = make(size);
    // Every sample covers as many lines, so that small files pay their share of garbage collection.
    const samples = Array.from({ length: RUNS }, () => measure(input, SIZES.at(-1) / size));
    return samples.sort((a, b) => a - b)[RUNS >> 1];
  });
  const growth = times.slice(1).map((time, index) => `${(time / times[index]).toFixed(1)}×`);
  console.log(`| ${name} | ${times.map((time) => time.toFixed(1)).join(' | ')} | ${growth.join(', ')} |`);
}

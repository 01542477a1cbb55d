// Plays seeds against the packages' source, with one mutation or none, and prints the first that fails as JSON.
import { readFileSync } from 'node:fs';
import { enableCompileCache, registerHooks } from 'node:module';
import { MUTATIONS } from './mutations.ts';
import { plotOf } from './plot.ts';

const [name, first, last] = process.argv.slice(2);
const sourceOf = (path: string): URL => new URL(`../../packages/${path}`, import.meta.url);

/** The changed file exists only in this process, so the working tree is never touched. */
function mutatedCopy(): { url: string; source: string } | undefined {
  if (!Object.hasOwn(MUTATIONS, name)) return undefined;
  const { file, from, to } = MUTATIONS[name];
  const url = sourceOf(`core/src/${file}`);
  const parts = readFileSync(url, 'utf8').split(from);
  if (parts.length !== 2) throw new Error(`${file} must have "${from}" exactly once. Update the mutation "${name}".`);
  return { url: url.href, source: parts.join(to) };
}

const copy = mutatedCopy();
enableCompileCache();
registerHooks({
  resolve(specifier, context, next) {
    const entry = /^turnloop\/(.+)$/.exec(specifier)?.[1];
    if (!entry) return next(specifier, context);
    return next(sourceOf(entry === 'internal' ? 'core/src/internal.ts' : `${entry}/src/index.ts`).href, context);
  },
  load: (url, context, next) => ({ ...next(url, context), ...(url === copy?.url && { source: copy.source }) }),
});

const { simulate } = await import('./simulate.ts');
for (let seed = Number(first); seed <= Number(last); seed++) {
  const [violation] = (await simulate(plotOf(seed))).violations;
  if (!violation) continue;
  console.log(JSON.stringify({ seed, ...violation }));
  break;
}

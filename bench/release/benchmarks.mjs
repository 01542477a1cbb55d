// What features added since the first release cost those who do not use them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../lib/harness.mjs';
import { sample } from '../overhead.mjs';

const RELEASE_COMMIT = '3f30283';
const CONTESTANTS = ['turnloop', 'first-release'];
const project = join(root, '..');
let release;

function buildRelease() {
  const dir = mkdtempSync(join(tmpdir(), 'turnloop-release-'));
  process.once('exit', () => rmSync(dir, { recursive: true }));
  const run = (command, ...args) => execFileSync(command, args, { cwd: dir, stdio: 'pipe' });
  run('git', '-C', project, 'archive', '--output', join(dir, 'source.tar'), RELEASE_COMMIT);
  run('tar', '-xf', 'source.tar');
  run('pnpm', 'install', '--frozen-lockfile', '--ignore-scripts', '--prefer-offline');
  run('pnpm', 'exec', 'tsc', '-b', 'packages/turnloop');
  run(process.execPath, 'packages/core/build.mjs');
  return dir;
}

const homeOf = (contestant) => (contestant === 'turnloop' ? project : (release ??= buildRelease()));

const coldStart = (contestant, context) =>
  sample(join(homeOf(contestant), 'bench/adapters/turnloop.mjs'), { ...context, workload: 'cold' });

/** Minified, with dependencies. Chunks that only `import()` reaches are left out, as they load when they are used. */
async function loadedKB(home, names) {
  const { metafile } = await build({
    stdin: { contents: `export ${names} from './packages/core/dist/index.js';`, resolveDir: home },
    bundle: true,
    minify: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    outdir: 'bundle',
    write: false,
    metafile: true,
  });
  const loaded = new Set(['bundle/stdin.js']);
  let bytes = 0;
  for (const file of loaded) {
    bytes += metafile.outputs[file].bytes;
    for (const { path, kind, external } of metafile.outputs[file].imports)
      if (kind === 'import-statement' && !external) loaded.add(path);
  }
  return bytes / 1024;
}

const bundle = async (contestant) => ({
  coreKB: await loadedKB(homeOf(contestant), '*'),
  smallAppKB: await loadedKB(homeOf(contestant), '{ Agent, functionTool, Runner }'),
});

export default {
  // A difference of a tenth takes many samples to see, and they are short.
  'cold-start': { contestants: CONTESTANTS, sample: coldStart, repeats: 15 },
  bundle: { contestants: CONTESTANTS, sample: bundle, repeats: 1 },
};

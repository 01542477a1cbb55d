// Bundles this package with what it uses of the model kit, since Node takes a millisecond to load each module.
import { globSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('.', import.meta.url));

// Chunks are named by their content, so an earlier build's would stay and be published.
for (const file of globSync('dist/**/*.js', { cwd: root })) rmSync(root + file);

await build({
  absWorkingDir: root,
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  external: ['turnloop/core', 'turnloop/internal'],
  alias: { 'turnloop/model-kit': '../model-kit/src/index.ts' },
  format: 'esm',
  target: 'es2024',
  logLevel: 'warning',
});

// Bundles the inspector's page, so that users need neither preact nor a build step.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** The page uses a few of the core's helpers. Unless its files are known to be pure, all of it would come along. */
const pureCore = {
  name: 'pure-core',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
      /[\\/]core[\\/]src/.test(resolveDir) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    ),
};

await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['src/page/main.tsx', 'src/page/style.css'],
  outdir: 'dist/page',
  bundle: true,
  alias: { 'turnloop/internal': '../core/src/internal.ts' },
  plugins: [pureCore],
  minify: true,
  format: 'esm',
  target: 'es2023',
  banner: { js: '/*! Includes Preact, copyright (c) 2015-present Jason Miller, under the MIT License. */' },
  logLevel: 'warning',
});

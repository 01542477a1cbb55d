// Bundles the inspector's page, so that users need neither preact nor a build step.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['src/page/main.tsx', 'src/page/style.css'],
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  banner: { js: '/*! Includes Preact, copyright (c) 2015-present Jason Miller, under the MIT License. */' },
  logLevel: 'warning',
});

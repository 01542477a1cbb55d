// Bundles the core's JavaScript, since Node takes several times longer to load it as some 70 modules.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['src/index.ts', 'src/internal.ts'],
  outdir: 'dist',
  chunkNames: 'core',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  target: 'es2024',
  logLevel: 'warning',
});

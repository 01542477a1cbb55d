import { resolve } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('turnloop/web imports the core and nothing else', async () => {
  const entryPoints = [resolve(import.meta.dirname, '../../packages/web/src/index.ts')];
  const options = { bundle: true, write: false, metafile: true, packages: 'external', format: 'esm', tsconfigRaw: {} };
  const { metafile } = await build({ entryPoints, ...options });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map((it) => it.path));
  expect(new Set(imports)).toEqual(new Set(['turnloop/core', 'turnloop/internal']));
});

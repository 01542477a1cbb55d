// Follows docs/tutorial.md as a reader would: it saves each file, runs each command, and compares what is printed.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { scratchDir } from '../support/serve.ts';
import { fileNameOf, root, sh } from './support/project.ts';

const { tarball } = inject('packed');

test('the tutorial goes from an empty folder, through kill -9, to one refund', async () => {
  const dir = scratchDir();
  const [clone, project] = [join(dir, 'turnloop'), join(dir, 'refunds')];
  for (const folder of [clone, project]) mkdirSync(folder);
  copyFileSync(tarball, join(clone, basename(tarball)));

  const page = readFileSync(join(root, 'docs/tutorial.md'), 'utf8');
  const printed = [];
  for (const [, language, code] of page.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    if (language === 'ts') writeFileSync(join(project, fileNameOf(code)), code);
    else if (language === 'sh') printed.push(await sh('bash', ['-ec', code], project));
    else expect(printed.at(-1)).toBe(code);
  }

  expect(printed.filter((output) => output.includes('refund-17'))).toHaveLength(1);
  expect(readFileSync(join(project, 'ledger.txt'), 'utf8')).toMatch(/^Refund for order 17, key \S+\n$/);
});

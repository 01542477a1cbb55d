import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { hasBubblewrap } from '../local/support.ts';
import { hasChromium } from '../support/chromium.ts';
import { scratchDir } from '../support/serve.ts';
import { codeBlocks, fileNameOf, root, sh } from './support/project.ts';

const pages = ['README.md', 'CONTRIBUTING.md', ...globSync('docs/*.md', { cwd: root })];

test('every code block in the manual type-checks', async ({ onTestFinished }) => {
  // From here, the blocks resolve what the examples do.
  const cache = join(root, 'examples/node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const dir = mkdtempSync(join(cache, 'docs-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const files = pages.flatMap((page) =>
    codeBlocks(page).map(({ language, code }, index) => {
      const file = `${page.replace(/\W/g, '-')}-${index}.${language}`;
      writeFileSync(join(dir, file), `${code}\nexport {};`);
      if (fileNameOf(code)) writeFileSync(join(dir, fileNameOf(code)), code);
      return file;
    }),
  );
  writeFileSync(join(dir, 'package.json'), '{"type": "module"}');
  writeFileSync(
    join(dir, 'tsconfig.json'),
    JSON.stringify({ extends: join(root, 'examples/tsconfig.json'), files, include: [] }),
  );
  expect(files.length).toBeGreaterThan(30);
  expect(await sh(join(root, 'node_modules/.bin/tsc'), [], dir)).toBe('');
});

test.each(pages)('every link in %s leads somewhere', (page) => {
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const prose = readFileSync(join(root, page), 'utf8').replace(/^```.*?^```$/gms, '');
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(root, dirname(page), path) : join(root, page);
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

// The web app is a server, which the browser tests drive. offline.ts is what the hosted examples share.
const examples = globSync('examples/{,hosted/}*.ts', { cwd: root }).filter((file) => !file.endsWith('offline.ts'));
const NEEDS = { 'examples/coding-agent.ts': hasBubblewrap, 'examples/computer.ts': hasChromium };

test.for(examples)('%s runs offline', async (file, { skip }) => {
  if (NEEDS[file] === false) skip();
  expect((await sh(process.execPath, [join(root, file)], scratchDir())).trim()).not.toBe('');
});

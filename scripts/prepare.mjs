// npm runs this before it packs the project, and when it installs the project from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (existsSync('node_modules/typescript')) {
  run('tsc -b');
  for (const name of ['core', 'openai', 'cli']) run(`node packages/${name}/build.mjs`);
} else run('node scripts/run.mjs');

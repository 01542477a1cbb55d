// The first release, built from git, for testing that this version and that one can share their data.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { available } from './shared.ts';

const COMMIT = '3f30283';
const root = join(import.meta.dirname, '../..');
const tools = join(root, '.tools');
const cached = join(tools, `release-${COMMIT}`);

const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd });

/** A shallow clone or a source archive lacks the commit. */
export const hasRelease = available(
  `the git history back to ${COMMIT}`,
  existsSync(cached) || (await run(root, 'git', 'cat-file', '-e', COMMIT).then(Boolean, () => false)),
);

/** Builds beside the cache and then renames, so that tests running at once never see half a build. */
async function build() {
  mkdirSync(tools, { recursive: true });
  const dir = mkdtempSync(`${cached}-`);
  try {
    await run(root, 'git', 'archive', '--output', join(dir, 'source.tar'), COMMIT);
    await run(dir, 'tar', '-xf', 'source.tar');
    await run(dir, 'pnpm', 'install', '--frozen-lockfile', '--ignore-scripts');
    await run(dir, 'pnpm', 'exec', 'tsc', '-b');
    for (const name of ['core', 'cli']) await run(dir, process.execPath, `packages/${name}/build.mjs`);
    renameSync(dir, cached);
  } catch (error) {
    if (!existsSync(cached)) throw error;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

let building;

/**
 * The release's folder. A program that runs there imports that release as `turnloop`. The first call ever builds it,
 * so make it in `beforeAll`, with `RELEASE_TIMEOUT_MS`.
 */
export async function releaseDir() {
  if (!existsSync(cached)) await (building ??= build());
  return realpathSync(cached);
}

export const RELEASE_TIMEOUT_MS = 600_000;

/** Loads one of the release's modules into this process, such as `turnloop` or `turnloop/sqlite`. */
export const importRelease = async (name) => createRequire(join(await releaseDir(), 'package.json'))(name);

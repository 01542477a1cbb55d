import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

export const root = resolve(import.meta.dirname, '../../..');
export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
export const subpaths = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => path.replace('.', 'turnloop'));

/** What a user's shell would have: no key, and none of pnpm's settings. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(OPENAI_|NODE_PATH$|npm_(package|lifecycle|command|execpath)|npm_config_(verify|_jsr|npm_global|recursive|frozen|ignore))/.test(
        name,
      ),
  ),
);

/** Gives what the command printed, and throws all of its output if it fails. */
export async function sh(command, args, cwd, extraEnv = {}) {
  const running = promisify(execFile)(command, args, {
    cwd,
    env: { ...env, ...extraEnv },
    maxBuffer: 2 ** 26,
    timeout: 900_000,
  });
  running.child.stdin.end();
  try {
    return (await running).stdout;
  } catch (error) {
    throw new Error(`${command} ${args.join(' ')} failed:\n${error.stdout}\n${error.stderr}`, { cause: error.code });
  }
}

/** A new project with these packages installed by npm. */
export async function install(dir, ...specs) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  await sh('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...specs], dir);
  return dir;
}

/** A program from its makers' npm package, kept in .tools/ between runs. */
export async function tool(name, version, binary) {
  const dir = join(root, '.tools', `${name.replace('/', '-')}@${version}`);
  const path = join(dir, 'node_modules', name, binary);
  if (!existsSync(path)) await install(dir, '--ignore-scripts', `${name}@${version}`);
  return path;
}

export const codeBlocks = (file) =>
  [...readFileSync(join(root, file), 'utf8').matchAll(/^```(tsx?)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language,
    code,
  }));

/** A block that begins with a comment such as `// bank.ts` is a file that other blocks may import. */
export const fileNameOf = (code) => /^\/\/ ([\w-]+\.ts)\n/.exec(code)?.[1];

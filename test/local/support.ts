import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDir } from '../support/serve.ts';
import { available } from '../support/shared.ts';

export const hasBubblewrap = available(
  'bubblewrap',
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0,
);

/** A scratch folder that holds these files. */
export function folderWith(files = {}) {
  const root = realpathSync(scratchDir());
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export const read = (root, path) => readFileSync(join(root, path), 'utf8');
export const listing = (root) => readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();

/** The live processes whose command line holds this text. */
export const processesWith = (text) =>
  spawnSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
    .stdout.split('\n')
    .filter((line) => line.includes(text));

/** A long sleep that no other test runs. */
export const uniqueSleep = () => `sleep 300.${process.pid}${process.hrtime.bigint()}`;

export const shellCall = (...commands) => ({
  type: 'shell_call',
  action: { commands, timeout_ms: null, max_output_length: null },
});
export const patchCall = (operation) => ({ type: 'apply_patch_call', operation });
export const computerCall = (actions, checks = []) => ({
  type: 'computer_call',
  actions,
  pending_safety_checks: checks,
});

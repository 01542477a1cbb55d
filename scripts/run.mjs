// Runs one of the project's tasks on any machine with Node 20 and npm: it fetches pnpm (and a newer Node if
// needed) into .tools/, installs the dependencies, builds, and then runs `task:<name>` from package.json.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NODE_VERSION = '24.24.0';
const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' };

function run(command, args, { quiet = false } = {}) {
  const options = { cwd: root, env, stdio: quiet ? 'pipe' : 'inherit', shell: process.platform === 'win32' };
  const { status, error, stdout, stderr } = spawnSync(command, args, options);
  if (status === 0) return;
  if (quiet || error) console.error(`${command} ${args.join(' ')} failed.\n${error ?? `${stdout}${stderr}`}`);
  process.exit(status ?? 1);
}

function addTool(spec, binary) {
  const prefix = join('.tools', spec);
  const bin = join(root, prefix, 'node_modules', '.bin');
  if (!existsSync(join(bin, binary))) {
    console.error(`Fetching ${spec}…`);
    run('npm', ['install', '--prefix', prefix, '--no-save', '--ignore-scripts', spec], { quiet: true });
  }
  env.PATH = `${bin}${delimiter}${env.PATH}`;
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 22 || (major === 22 && minor < 18)) {
  if (process.platform !== 'linux') {
    console.error(`Node ${process.versions.node} is too old. Install Node 22.18 or later.`);
    process.exit(1);
  }
  addTool(`node-linux-${process.arch}@${NODE_VERSION}`, 'node');
}
addTool(packageManager, 'pnpm');

const [task, ...args] = process.argv.slice(2);
run('pnpm', ['install', '--frozen-lockfile', '--ignore-scripts', '--config.confirmModulesPurge=false'], {
  quiet: true,
});
run('pnpm', ['exec', 'turbo', 'run', 'build', '--output-logs=errors-only'], { quiet: true });
if (task) run('pnpm', ['--silent', 'run', `task:${task}`, ...args]);

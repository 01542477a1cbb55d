// Package managers and other programs that start a command among other things, and what a call of each one starts.
import { moduleCall } from './interpreters.ts';
import { isWord, literal, programOf, type Word } from './words.ts';
import { afterPrefix, anywhere, scriptsAmong, type Syntax, type Wrapped } from './wrappers.ts';

const NPX: Syntax = {
  flags: /^(-[yq]|--(yes|no|no-install|quiet|silent|bun|offline|prefer-offline|workspaces)|--(package|workspace)=.*)$/,
  valued: /^(-[pw]|--package|--workspace)$/,
};
const UV: Syntax = {
  flags: /^(-[qvm]|--(quiet|frozen|locked|isolated|offline|active|dev|(no|all)-[\w-]+)|--[\w-]+=.*)$/,
  valued: /^(-p|--(with|from|python|project|directory|package|extra|group|env-file))$/,
};

/** Package managers and other programs that start a command, by their first words. */
const LAUNCHERS = new Map<string, Syntax>([
  ...['npx', 'pnpx', 'bunx', 'npm exec', 'npm x', 'bun x'].map((name) => [name, NPX] as const),
  ...['pnpm exec', 'pnpm dlx', 'yarn exec', 'yarn dlx', 'yarn run', 'bun run'].map((name) => [name, NPX] as const),
  ...['uvx', 'uv run', 'uv tool run'].map((name) => [name, UV] as const),
  ...['poetry run', 'pipenv run', 'pipx run', 'bundle exec', 'git bisect run'].map((name) => [name, {}] as const),
  ...['conda run', 'mise exec', 'corepack', 'cross-env', 'dotenv', 'xvfb-run'].map((name) => [name, {}] as const),
  ...['caffeinate', 'fakeroot', 'pkexec', 'runuser', 'unbuffer', 'unshare'].map((name) => [name, {}] as const),
  ...['direnv exec', 'gtimeout', 'taskset'].map((name) => [name, { operands: 1 }] as const),
]);

/** Terminals, environments, watchers and profilers, whose command may be any of their words or may start at any. */
const STARTS_ANYWHERE = new Set(
  [
    ['tmux', 'screen', 'systemd-run', 'sg', 'setpriv', 'prlimit', 'chrt', 'numactl', 'nsenter', 'bwrap', 'firejail'],
    ['nix-shell', 'nix develop', 'nix shell', 'devbox run', 'pixi run', 'mamba run', 'micromamba run'],
    ['concurrently', 'entr', 'watchexec', 'nodemon', 'hyperfine', 'ltrace', 'valgrind', 'proxychains', 'torsocks'],
  ].flat(),
);

/** The options that may come before a subcommand. One that is not listed may or may not take a value. */
const OPTIONS = new Map<string, Syntax>(
  Object.entries({
    bun: { flags: /^(-b|--(bun|silent|watch|hot))$/, valued: /^(-F|--(cwd|filter))$/ },
    git: { flags: /^(-[pPq]|--(no-[\w-]+|quiet|recursive))$/, valued: /^(-[Cc]|--git-dir|--work-tree)$/ },
    npm: { flags: /^(-[gqsy]|-ws|--(silent|yes|workspaces))$/, valued: /^(-[Cw]|--(prefix|workspace|loglevel))$/ },
    pnpm: {
      flags: /^(-[cgrsw]|--(recursive|silent|parallel|stream|workspace-root|if-present|no-[\w-]+))$/,
      valued: /^(-[CF]|--(dir|filter|filter-prod|package|reporter|loglevel|workspace-concurrency))$/,
    },
    poetry: { flags: /^-[nqv]+$/, valued: /^(-[CP]|--directory|--project)$/ },
    uv: UV,
    yarn: {
      flags: /^(-[AiRpstvW]+|--(silent|all|parallel|topological|verbose))$/,
      valued: /^(-j|--(cwd|from|include|exclude|jobs))$/,
    },
  }),
);

/** These take a word that is none of their own commands for a program, as in `pnpm vitest`. */
const RUNS_PROGRAMS = /^(pnpm|yarn|bun)$/;
const OWN_COMMAND =
  /^(add|audit|config|create|env|i|info|init|install|link|list|ls|pack|patch|publish|remove|rm|run|test|unlink|up|update|why)$/;

/** Every start of a launcher's name, such as `uv` and `uv tool`. */
const GROUPS = new Set(
  [
    ...LAUNCHERS.keys(),
    ...STARTS_ANYWHERE,
    'git rebase',
    'git submodule foreach',
    'yarn workspace',
    'yarn workspaces foreach',
  ].flatMap((name) => name.split(' ').map((_, at, words) => words.slice(0, at + 1).join(' '))),
);

/** The arguments from the first operand on, for each word that may be it. Few calls have ten that may. */
function fromOperand({ flags, valued }: Syntax, args: readonly Word[]): Word[][] {
  const found: Word[][] = [];
  let mayBeValue = false;
  for (let at = 0; at < args.length && found.length < 10; at++) {
    const { text, prefix } = args[at]!;
    if (prefix.startsWith('-')) {
      if (valued?.test(text)) at++;
      mayBeValue = text !== '--' && !prefix.includes('=') && !valued?.test(text) && !flags?.test(text);
      continue;
    }
    found.push(args.slice(at));
    if (!mayBeValue) break;
    mayBeValue = false;
  }
  return found;
}

/** A command as a package manager takes it: perhaps with a version, a `--` before its arguments, or in one word. */
function ofPackage(inner: Wrapped): Wrapped[] {
  if (!('command' in inner) || inner.command[0]!.kind !== 'literal') return [inner];
  const [first, ...args] = inner.command as [Word, ...Word[]];
  const program = literal(first.text.replace(/(?<=.)@[^/]*$/, ''));
  return [{ command: [program, ...args.slice(Number(isWord(args[0], '--')))] }, ...scriptsAmong([first])];
}

function ofRebase(args: readonly Word[]): Wrapped[] {
  return args.flatMap((word, at) => {
    const option = /^(-[imqrv]*x|--exec(=|$))/.exec(word.text)?.[0];
    if (!option) return [];
    const script = option === word.text ? args[at + 1] : { ...word, text: word.text.slice(option.length) };
    return script ? [{ script }] : [];
  });
}

/** `script` gives a terminal to its `-c` command, or else to a shell. */
function ofScript(args: readonly Word[]): Wrapped[] {
  const at = args.findIndex(({ text }) => /^(-[a-z]*c|--command)$/.test(text));
  return [at >= 0 && args[at + 1] ? { script: args[at + 1]! } : { stream: true }, ...anywhere(args)];
}

/** What follows `name`, which is a program and the subcommands that have been read so far. */
function behind(name: string, args: readonly Word[]): Wrapped[] {
  const syntax = LAUNCHERS.get(name);
  if (syntax) return afterPrefix(name, syntax, args).flatMap(ofPackage);
  if (STARTS_ANYWHERE.has(name)) return anywhere(args);
  if (name === 'script') return ofScript(args);
  if (name === 'git rebase') return ofRebase(args);
  if (!GROUPS.has(name)) return [];
  return fromOperand(OPTIONS.get(name.split(' ')[0]!) ?? {}, args).flatMap((command): Wrapped[] => {
    const [first, ...rest] = command as [Word, ...Word[]];
    if (name === 'git submodule foreach')
      return rest.length === 0 ? [{ script: first }] : [{ command }, ...scriptsAmong([first])];
    if (name === 'uv' && isWord(first, 'pip')) return [{ command }];
    if (name === 'yarn workspace') return [{ command: [literal('yarn'), ...rest] }];
    if (name === 'yarn workspaces foreach') return [{ command: [literal('yarn'), ...command] }];
    if (GROUPS.has(`${name} ${first.text}`)) return behind(`${name} ${first.text}`, rest);
    return RUNS_PROGRAMS.test(name) && !OWN_COMMAND.test(first.text) ? ofPackage({ command }) : [];
  });
}

/**
 * What a package manager starts, as in `npx wrangler@latest deploy`. Only `deny` and `ask` look behind it: an allow rule
 * such as `npx vitest` covers further arguments, as it does for any program.
 */
export function launched(words: readonly Word[]): Wrapped[] {
  const command = moduleCall(words);
  return command ? [{ command }] : behind(programOf(words[0]!) ?? '', words.slice(1));
}

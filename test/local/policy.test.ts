import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { localShell } from 'turnloop/local';
import { expect, test } from 'vitest';
import { folderWith, listing, read } from './support.ts';

const policy = {
  allow: ['ls', 'cat', 'grep', 'echo', 'find', 'env', 'git', 'npm test', 'CI=1 npm test', 'sh check.sh'],
  ask: ['git commit'],
  deny: ['rm', 'git push'],
};
const shell = localShell({ cwd: import.meta.dirname, sandbox: false, policy });
const verdictOn = (...commands) => {
  const verdict = shell.review({ commands });
  return verdict?.refuse ? 'refuse' : (verdict ?? 'unlisted');
};

test.each([
  'ls -la',
  'npm test -- --watch=false',
  'CI=1 npm test',
  'ls && cat a | grep b; ls || ls &\nls',
  'ls *.ts ~ {a,b} "$HOME" ${PWD}',
  `echo 'a; rm b' "c | rm d" e\\;rm '$(rm f)'`,
  'grep "end$" a',
  'ls # ; rm a',
  'ls \\\n  -l',
  'npm test 2>&1 >/dev/null < input',
  `find . -name '*.ts'`,
  'sh check.sh',
  'git status',
])('%j is allowed', (command) => expect(verdictOn(command)).toBe('allow'));

test.each([
  'lsof',
  './ls',
  'npm',
  'npm testing',
  'npm $verb',
  'ls; curl',
  'ls\ncurl',
  'ls a#b; curl',
  'ls > out',
  'ls >> out',
  'PATH=. ls',
  'PATH=.; ls',
])('%j is not covered by any rule', (command) => expect(verdictOn(command)).toBe('unlisted'));

test.each([
  'git commit -m x',
  'git -C app push',
  'git $verb',
  '$program a',
  'r* a',
  '{rm,a}',
  'echo $(ls)',
  'echo "`ls`"',
  'echo ${a:-b} $((1))',
  `echo $'a'`,
  'cat <(ls)',
  '(ls)',
  'ls > $file',
  'ls &> out',
  'echo {PATH}>/dev/null',
  `echo 'open`,
  'echo "open',
  'cat <<END\nrm a\nEND',
  'if ls; then ls; fi',
  'env ls',
  'echo ls | sh',
  'sh check.sh more',
  'find . -exec ls {} +',
  `${'$('.repeat(50_000)}ls`,
])('%#: it asks about what it cannot read, or is told to ask about', (command) => {
  expect(verdictOn(command)).toBe('ask');
});

test.each([
  'rm a',
  '/bin/rm a',
  `'r'"m" a`,
  '\\rm a',
  'r\\\nm a',
  'ls && rm a',
  'ls|rm a',
  'ls\nrm a',
  'ls & rm a',
  'ls a#b; rm a',
  '2>/dev/null A=1 rm a',
  'git "push" origin',
  'echo "$(rm a)"',
  'echo `rm a`',
  '(cd a; rm b)',
  'for f in *; do rm $f; done',
  'ls | xargs -n 1 rm',
  'sudo -u me env A=1 git push',
  `bash -lc 'ls; sh -c "rm a"'`,
  'find . -exec rm {} \\;',
  'cat <<END\ntext\nEND\nrm a',
])('%j is refused', (command) => expect(verdictOn(command)).toBe('refuse'));

test('the strictest verdict on any command holds for the call', async () => {
  expect(verdictOn('ls', 'curl')).toBe('unlisted');
  expect(verdictOn('curl', 'git commit')).toBe('ask');
  const cwd = folderWith({ keep: '' });
  const strict = localShell({ cwd, sandbox: false, policy });
  await expect(strict.run({ commands: ['touch ran', 'rm keep'] })).rejects.toThrow('does not permit "rm"');
  expect(listing(cwd)).toEqual(['keep']);
});

test('of random text, whatever is allowed runs only the allowed program in a real shell', async () => {
  const cwd = folderWith();
  const fuzzed = localShell({ cwd, sandbox: false, policy: { allow: ['good'] } });
  const pieces = [
    ' ',
    ' ',
    ' bad',
    'bad',
    ' good ',
    ';',
    '\n',
    '&',
    '|',
    "'",
    '"',
    '\\',
    '#',
    '$',
    '$x',
    '`',
    '(',
    ')',
  ];
  const more = ['{', '}', '<', '>', '>&2', '=', '\r', '\t', '!', '*', "' '", '" "', '\\\n', '$(bad)'];
  const texts = await fc.sample(fc.string({ unit: fc.constantFrom(...pieces, ...more), minLength: 3, maxLength: 9 }), {
    seed: 4,
    numRuns: 8000,
  });
  const allowed = [...new Set(texts)]
    .map((text) => `good ${text}`)
    .filter((command) => fuzzed.review({ commands: [command] }) === 'allow');
  expect(allowed.length).toBeGreaterThan(300);

  // Neither name is a real program, and nothing is on PATH. `bad` leaves a record of the text that ran it.
  const strays = async (commands) => {
    const quoted = commands.map((command) => `'${command.replaceAll("'", `'\\''`)}'`).join(' ');
    const setup = 'PATH=/none; good() { :; }; bad() { echo "$c" >> strays; }';
    const script = `${setup}; for c in ${quoted}; do (eval "$c"; wait); done; echo finished`;
    const [{ stdout }] = await localShell({ cwd, sandbox: false }).run({ commands: [script] });
    expect(stdout).toBe('finished\n');
    return existsSync(join(cwd, 'strays')) ? read(cwd, 'strays') : '';
  };
  expect(await strays(allowed)).toBe('');
  expect(listing(cwd)).toEqual([]);
  expect(await strays(['good; bad'])).toBe('good; bad\n');
});

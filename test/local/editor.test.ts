import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, readlinkSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Runner } from 'turnloop';
import { filesAsInput, localEditor } from 'turnloop/local';
import { describe, expect, test } from 'vitest';
import { approve, failureOf, serve } from '../support/serve.ts';
import { folderWith, listing, patchCall, read } from './support.ts';

const create = (path, diff = '+new\n') => ({ type: 'create_file', path, diff });
const update = (path, diff = '-old\n+new\n') => ({ type: 'update_file', path, diff });
const remove = (path) => ({ type: 'delete_file', path });

test('creates, updates and deletes files, and leaves no others', async () => {
  const root = folderWith({ 'run.sh': '\ufeffkeep\r\nold\r\nend', 'gone.txt': '' });
  chmodSync(join(root, 'run.sh'), 0o751);
  const editor = localEditor({ root });
  expect(await editor.apply(create('..src/é/new.txt'))).toBe('Created ..src/é/new.txt');
  expect(await editor.apply(update(join(root, 'run.sh')))).toBe('Updated run.sh');
  expect(await editor.apply(update('run.sh', ' keep'))).toBe('The diff changes nothing in run.sh');
  expect(await editor.apply(remove('gone.txt'))).toBe('Deleted gone.txt');
  expect(listing(root)).toEqual(['..src', '..src/é', '..src/é/new.txt', 'run.sh']);
  expect(read(root, '..src/é/new.txt')).toBe('new\n');
  expect(read(root, 'run.sh')).toBe('\ufeffkeep\r\nnew\r\nend');
  expect(statSync(join(root, 'run.sh')).mode & 0o777).toBe(0o751);
});

test.each([
  ['creating over a file', create('a.txt'), 'already exists'],
  ['a second hunk that does not fit', update('a.txt', '-old\n+new\n@@\n-other\n'), 'Hunk 2 does not match'],
  ['a half-matched stack', update('a.txt', '@@ top\n@@ none\n-old\n'), 'its anchor "none"'],
  ['a bad diff for a new folder', create('x/y/z.txt', 'plain'), 'must start with "+"'],
  ['a name that is too long', create(`x/y/${'n'.repeat(300)}`), 'name too long'],
  ['a missing file', update('none.txt'), 'does not exist'],
  ['deleting a missing file', remove('none.txt'), 'does not exist'],
  ['deleting a folder', remove('folder'), 'It is a folder'],
  ['a file as a folder', create('a.txt/b'), 'not a directory'],
  ['another encoding', update('latin.txt'), 'not UTF-8'],
  ['a named pipe', update('pipe'), 'not an ordinary file'],
  ['a file past the limit', update('folder/huge'), 'the limit is 50000000'],
  ['a NUL in the path', create('a\0b'), 'not a valid path'],
])('%s fails and writes nothing', async (_name, operation, message) => {
  const latin = Buffer.from('café\nold\n', 'latin1');
  const root = folderWith({ 'a.txt': 'top\nold\n', 'latin.txt': latin, 'folder/huge': '' });
  truncateSync(join(root, 'folder/huge'), 50_000_001);
  execFileSync('mkfifo', [join(root, 'pipe')]);
  const before = listing(root);
  const error = await failureOf(localEditor({ root }).apply(operation));
  expect(error).toMatchObject({ code: 'tool_error', message: expect.stringContaining(message) });
  expect(error.message).not.toContain(root);
  expect(listing(root)).toEqual(before);
  expect(read(root, 'a.txt')).toBe('top\nold\n');
  expect(readFileSync(join(root, 'latin.txt'))).toEqual(latin);
});

test('no path leads outside the root', async () => {
  const top = folderWith({ 'app/keep': '', 'app-other/secret': 'old\n' });
  const [root, outside] = [join(top, 'app'), join(top, 'app-other')];
  symlinkSync(outside, join(root, 'folder-link'));
  symlinkSync(join(outside, 'secret'), join(root, 'file-link'));
  symlinkSync(join(outside, 'new'), join(root, 'dangling'));
  const editor = localEditor({ root });
  const before = listing(top);
  for (const path of ['../app-other/secret', join(outside, 'secret'), 'folder-link/secret', 'file-link']) {
    for (const operation of [update(path), remove(path), create(`${path}-2/../../../app-other/new`)]) {
      await expect(editor.apply(operation)).rejects.toThrow('outside the workspace');
      expect(await editor.preview(operation)).toContain('outside the workspace');
    }
  }
  for (const path of ['folder-link/x/new', 'dangling', 'dangling/new', '.', '..'])
    await expect(editor.apply(create(path))).rejects.toThrow('was not changed');
  expect(listing(top)).toEqual(before);
  expect(read(outside, 'secret')).toBe('old\n');
});

test('a link inside the root is edited through, and deleted by itself', async () => {
  const top = folderWith({ 'real/a.txt': 'old\n' });
  symlinkSync('real', join(top, 'root'));
  symlinkSync('a.txt', join(top, 'real/link'));
  const editor = localEditor({ root: join(top, 'root') });
  await editor.apply(update('link'));
  expect(readlinkSync(join(top, 'real/link'))).toBe('a.txt');
  await editor.apply(remove('link'));
  expect(listing(join(top, 'real'))).toEqual(['a.txt']);
  expect(read(top, 'real/a.txt')).toBe('new\n');
});

test('patches made at once to one file all last', async () => {
  const root = folderWith({ list: 'a\nb\nc\n' });
  await Promise.all(['a', 'b', 'c'].map((it) => localEditor({ root }).apply(update('list', `-${it}\n+${it}!`))));
  expect(read(root, 'list')).toBe('a!\nb!\nc!\n');
});

test('a root that is not a folder is refused at once', () => {
  expect(() => localEditor({ root: join(folderWith(), 'none') })).toThrow('"root" must be a folder');
  expect(() => localEditor({ cwd: '.' })).toThrow('unknown option "cwd"');
});

test.each(['gpt-5.5', 'gpt-4.1'])('on %s, approvers get previews and the model hears what failed', async (model) => {
  const root = folderWith({ 'a.txt': 'one\n  two\nold\n', '.env': 'KEY=1\n' });
  const operations = [
    update('a.txt', ' two\n-old\n+new\n+more'),
    create('b.txt'),
    remove('.env'),
    update('a.txt', '-x'),
  ];
  const { agent, outputs } = await serve([operations.map(patchCall), 'Done.'], { model });
  const coder = agent()
    .applyPatch({ editor: localEditor({ root }) })
    .build();
  const paused = await Runner.run(coder, 'Edit.');
  expect(paused.interruptions.map((it) => it.preview)).toEqual([
    '--- a.txt\n+++ a.txt\n@@ -2,2 +2,3 @@\n   two\n-old\n+new\n+more',
    '--- /dev/null\n+++ b.txt\n@@ -0,0 +1,1 @@\n+new',
    'Deletes .env (6 bytes)',
    expect.stringContaining('this would fail'),
  ]);
  expect(listing(root)).toEqual(['.env', 'a.txt']);

  await Runner.resume(coder, paused.state, { decisions: paused.interruptions.map((it) => approve(it)) });
  expect(listing(root)).toEqual(['a.txt', 'b.txt']);
  expect(outputs()).toEqual(
    ['Updated a.txt', 'Created b.txt', 'Deleted .env', 'The file has no line'].map((it) => expect.stringContaining(it)),
  );
});

describe('files as input', () => {
  const textsOf = (message) => message.content.map((part) => part.text);

  test('a folder gives its text files once each, and names what it leaves out', async () => {
    const root = folderWith({
      'src/b.ts': '\ufeffé\r\nb',
      'src/a.ts': 'a\n',
      'src/logo.png': Buffer.from([137, 80, 0]),
      'node_modules/x/index.js': 'x',
      '.env': 'KEY=1',
      '.prettierrc': '{}',
    });
    symlinkSync(folderWith({ secret: 'secret' }), join(root, 'link'));
    const message = await filesAsInput({ root, paths: ['src/b.ts', '.', '.prettierrc'] });
    expect(textsOf(message)).toEqual([
      'File "src/b.ts":\né\nb',
      'File "src/a.ts":\na\n',
      'File ".prettierrc":\n{}',
      'Not shown: ".env", "link", "node_modules", "src/logo.png"',
    ]);
    const { agent, sent } = await serve(['Read.']);
    await Runner.run(agent().build(), [message, { role: 'user', content: 'Review these.' }]);
    expect(sent().input[0]).toEqual(message);
  });

  test.each([
    [{ paths: ['none'] }, 'invalid_input', 'cannot read "none". It does not exist'],
    [{ paths: ['..'] }, 'invalid_input', 'outside the workspace'],
    [{ paths: ['utf16'] }, 'invalid_input', 'convert it to UTF-8'],
    [{ paths: ['.'], maxLength: 4 }, 'limit_exceeded', 'over 4 characters'],
  ])('%j is refused', async (options, code, message) => {
    const root = folderWith({ text: 'hello', utf16: Buffer.from('hello', 'utf16le') });
    const error = await failureOf(filesAsInput({ root, ...options }));
    expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
  });
});

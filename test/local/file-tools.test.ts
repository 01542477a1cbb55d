import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { Runner } from 'turnloop';
import { fileTools, localEditor, localShell } from 'turnloop/local';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, reload, serve } from '../support/serve.ts';
import { folderWith, listing, patchCall, shellCall } from './support.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** What the model is told for each of these calls to one tool. */
async function told(root, name, ...calls) {
  const { agent, outputs } = await serve([calls.map((args) => toolCall(`files.${name}`, args)), 'Done.']);
  await Runner.run(agent().tool(fileTools({ root })).build(), 'Go.');
  return outputs();
}
const read = async (content, range = {}) =>
  (await told(folderWith({ f: content }), 'read', { path: 'f', ...range }))[0];
const numbered = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join('');

describe('read', () => {
  const utf16 = Buffer.from('\ufeffcafé\r\n\r\n😀\r\n', 'utf16le');
  test.each([
    ['LF', 'café\n\n😀\n'],
    ['CRLF', 'café\r\n\r\n😀\r\n'],
    ['CR', 'café\r\r😀\r'],
    ['a byte-order mark', '\ufeffcafé\n\n😀\n'],
    ['no final newline', 'café\n\n😀'],
    ['UTF-16', utf16],
    ['big-endian UTF-16', Buffer.from(utf16).swap16()],
  ])('numbers the lines of a file with %s', async (_how, content) => {
    expect(await read(content)).toBe('1\tcafé\n2\t\n3\t😀');
  });

  test.each([
    [{ offset: 2, limit: 2 }, '2\tline 2\n3\tline 3\n[The file goes on. Read more with offset 4.]'],
    [{ offset: 3, limit: 2 }, '3\tline 3\n4\tline 4'],
    [{ offset: 4, limit: null }, '4\tline 4'],
    [{ offset: 0, limit: 1 }, '1\tline 1\n[The file goes on. Read more with offset 2.]'],
    [{ offset: 5 }, '"f" cannot be read. Its last line is 4, so "offset" cannot be 5.'],
    [{ limit: 0 }, expect.stringContaining('Invalid arguments')],
  ])('takes the range %j', async (range, output) => {
    expect(await read(numbered(4), range)).toEqual(output);
  });

  test('pages through a large file without losing or splitting a character', async () => {
    const line = (n) => `${'é😀'.repeat(30)}${n}`;
    const root = folderWith({ f: numbered(5_000, line).replaceAll('\n', '\r\n') });
    const rows = [];
    for (let offset = 1; offset;) {
      const page = (await told(root, 'read', { path: 'f', offset }))[0].split('\n');
      offset = Number(/^\[.*offset (\d+)/.exec(page.at(-1))?.[1]);
      rows.push(...(offset ? page.slice(0, -1) : page));
    }
    expect(`${rows.join('\n')}\n`).toBe(numbered(5_000, (n) => `${n}\t${line(n)}`));
  });

  test('takes text that starts like an image for text', async () => {
    expect(await read('GIF89a is the usual version.\n')).toBe('1\tGIF89a is the usual version.');
  });

  test.each([
    ['a progress bar before the first LF', 'built\nfailed\n', 2],
    ['CR alone', 'built\rfailed\r', 20_002],
  ])('numbers the lines of a long file with %s', async (_how, end, offset) => {
    expect(await read('50% done\r'.repeat(20_000) + end, { offset })).toBe(`${offset}\tfailed`);
  });

  test('says what it does not show as it is', async () => {
    expect(await read('')).toBe('[The file is empty.]');
    expect(await read(numbered(2_001))).toMatch(/2000\tline 2000\n\[The file goes on. Read more with offset 2001.]$/);
    expect(await read(`a${'😀'.repeat(500_000)}\nb`)).toBe(
      `1\ta${'😀'.repeat(4_999)} [the rest of this line is not shown]\n2\tb`,
    );
    expect(await read(Buffer.from('café', 'latin1'))).toMatch(/^1\tcaf\ufffd\n.*another encoding/);
    expect(await read(Buffer.from([1, 0, 2]))).toContain('It is a binary file of 3 bytes');
  });

  test('gives images and PDFs by their bytes, whatever their name', async () => {
    expect(await read(Buffer.from(PNG, 'base64'))).toMatchObject([
      { type: 'input_image', image_url: `data:image/png;base64,${PNG}` },
    ]);
    expect(await read('%PDF-1.4\n')).toMatchObject([{ type: 'input_file', filename: 'f' }]);
    expect(await told(folderWith({ 'a.png': 'text' }), 'read', { path: 'a.png' })).toEqual(['1\ttext']);
  });

  test('a huge file gives its start, and a huge image or search is refused', async () => {
    const root = folderWith({ log: numbered(20_000), image: Buffer.from(PNG, 'base64') });
    for (const name of ['log', 'image']) truncateSync(`${root}/${name}`, 5e9);
    expect(await told(root, 'read', { path: 'log', limit: 1 }, { path: 'image' })).toEqual([
      expect.stringMatching(/^1\tline 1\n/),
      expect.stringContaining('the limit is 20000000'),
    ]);
    expect((await told(root, 'search', { pattern: 'x', path: 'log' }))[0]).toContain('the limit is 500000000');
  });
});

describe('names that look like globs', () => {
  const folders = ['app/[post-id]', 'app/[[...slug]]', '{{cookiecutter.name}}', '{a,b}', 'a[', 'a*', 'a\\b'];
  const files = [...folders.map((folder) => `${folder}/f.txt`), 'a/f.txt', 'pages/[post-id].tsx', 'pages/{x}.md'];
  const workspace = () => folderWith(Object.fromEntries(files.map((path) => [path, 'x'])));

  test.each(folders)('the folder %s is listed and searched', async (folder) => {
    const [root, file] = [workspace(), `${folder}/f.txt`];
    const patterns = [folder, `${folder}/`, `${folder}/*.{txt,md}`, file];
    expect(await told(root, 'list', ...patterns.map((pattern) => ({ pattern })))).toEqual(patterns.map(() => file));
    expect(await told(root, 'search', { pattern: 'x', path: folder })).toEqual([`${file}:1:x`]);
  });

  test.each([
    ['**/[post-id]/*.{txt,md}', 'app/[post-id]/f.txt'],
    ['**/[[...slug]]/*', 'app/[[...slug]]/f.txt'],
    ['**/{{cookiecutter.name}}/*.{txt,md}', '{{cookiecutter.name}}/f.txt'],
    ['[post-id].tsx', 'pages/[post-id].tsx'],
    ['pages/{x}.md', 'pages/{x}.md'],
  ])('%s finds %s', async (pattern, file) => {
    expect(await told(workspace(), 'list', { pattern })).toEqual([file]);
  });
});

const PROJECT = {
  '.gitignore': '\ufeffdist/\r\n*.log\r\n!keep.log\r\n/src/secret.ts\r\n',
  '.github/ci.yml': 'needle',
  'app/[id]/page.tsx': '',
  'dist/a.ts': 'needle',
  'keep.log': '',
  'run.log': 'needle',
  'src/.gitignore': 'made.ts',
  'src/a.ts': 'one\r\nneedle(1)\r\n',
  'src/deep/é b.ts': '\ufeffNeedle\nneedle',
  'src/made.ts': 'needle',
  'src/secret.ts': 'needle',
  '!odd': '--files',
};

describe.each([
  ['a repository', { '.git/config': 'needle' }],
  ['a plain folder', {}],
])('in %s', (_where, more) => {
  test('list matches globs and heeds .gitignore', async () => {
    const root = folderWith({ ...PROJECT, ...more });
    const sources = ['src/a.ts', 'src/deep/é b.ts'];
    const all = ['!odd', '.github/ci.yml', '.gitignore', 'app/[id]/page.tsx', 'keep.log', 'src/.gitignore', ...sources];
    const expected = {
      '**/*': all,
      '.': all,
      '*.ts': sources,
      './src/*.ts': ['src/a.ts'],
      [`${root}/src/**/*.{ts,js}`]: sources,
      'src/deep': ['src/deep/é b.ts'],
      '*.log': ['keep.log'],
      'app/[id]/*': ['app/[id]/page.tsx'],
      'src/[a-c].ts': ['src/a.ts'],
      '!odd': ['!odd'],
      'dist/**': [expect.stringContaining('No files match')],
    };
    const outputs = await told(root, 'list', ...Object.keys(expected).map((pattern) => ({ pattern })));
    expect(outputs.map((it) => it.split('\n'))).toEqual(Object.values(expected));
  });

  test('search finds lines and heeds .gitignore, unless an ignored file is named', async () => {
    const calls = [
      { pattern: 'needle' },
      { pattern: '(?i)^needle$', path: 'src' },
      { pattern: '\\(1\\)$', path: 'src/a.ts' },
      { pattern: 'needle', path: 'run.log' },
      { pattern: 'absent', path: null },
    ];
    expect(await told(folderWith({ ...PROJECT, ...more }), 'search', ...calls)).toEqual([
      '.github/ci.yml:1:needle\nsrc/a.ts:2:needle(1)\nsrc/deep/é b.ts:2:needle',
      'src/deep/é b.ts:1:Needle\nsrc/deep/é b.ts:2:needle',
      'src/a.ts:2:needle(1)',
      'run.log:1:needle',
      'No matches.',
    ]);
  });
});

test('search finds an accented letter in either encoding', async () => {
  const root = folderWith({ a: 'caf\u00e9s', b: 'cafe\u0301s' });
  const both = 'a:1:caf\u00e9s\nb:1:cafe\u0301s';
  const patterns = ['caf\u00e9s', 'cafe\u0301s', '(?i)CAF\u00c9+[s\u00e8]'].map((pattern) => ({ pattern }));
  expect(await told(root, 'search', ...patterns)).toEqual([both, both, both]);
});

test('nothing outside the root is read, listed or searched', async () => {
  const parent = folderWith({ 'root/in.txt': 'inside', 'root-2/out.txt': 'outside' });
  const root = `${parent}/root`;
  symlinkSync('../root-2', `${root}/folder`);
  symlinkSync('../root-2/out.txt', `${root}/file`);
  symlinkSync('in.txt', `${root}/alias`);
  const paths = ['../root-2/out.txt', `${parent}/root-2/out.txt`, 'folder/out.txt', 'file', 'folder', '..'];
  const refusals = [
    ...(await told(root, 'read', ...paths.map((path) => ({ path })))),
    ...(await told(root, 'search', ...paths.map((path) => ({ pattern: 'side', path })))),
    ...(await told(root, 'list', { pattern: '../**' }, { pattern: `${parent}/**` })),
  ];
  for (const refusal of refusals) expect(refusal).toContain('leads outside the workspace');
  expect(await told(root, 'search', { pattern: 'side' })).toEqual(['in.txt:1:inside']);
  expect(await told(root, 'list', { pattern: '**' }, { pattern: '{..,folder}/**' })).toEqual([
    'in.txt',
    expect.stringContaining('No files'),
  ]);
  expect(await told(root, 'read', { path: 'alias' }, { path: `${root}/in.txt` })).toEqual(['1\tinside', '1\tinside']);
});

test('patterns, paths and names stay text', async () => {
  const root = folderWith({ '--files': '--version $(touch made)', 'a\nb:1:c': 'odd' });
  const calls = [{ pattern: '--version' }, { pattern: '\\$\\(touch made\\)', path: '--files' }, { pattern: 'odd' }];
  const line = '--files:1:--version $(touch made)';
  expect(await told(root, 'search', ...calls)).toEqual([line, line, '"a\\nb:1:c":1:odd']);
  expect(await told(root, 'list', { pattern: '--files' }, { pattern: 'a*' })).toEqual(['--files', '"a\\nb:1:c"']);
  expect(listing(root)).toHaveLength(2);
});

test('patterns that would backtrack for ever finish', async () => {
  const root = folderWith({ ['a'.repeat(200)]: `${'a'.repeat(100_000)}!` });
  expect(await told(root, 'search', { pattern: '^(a+)+$' })).toEqual(['No matches.']);
  expect((await told(root, 'list', { pattern: `${'*a'.repeat(30)}*b` }))[0]).toContain('No files');
});

test('long results are cut, with a note', async () => {
  const root = folderWith({
    ...Object.fromEntries(Array.from({ length: 1_005 }, (_, n) => [`many/${n}`, 'hit'])),
    wide: `wide${'x'.repeat(2_000_000)}`,
    tall: 'tall\n'.repeat(200_000),
  });
  const [files] = await told(root, 'list', { pattern: 'many' });
  expect(files.split('\n').slice(1_000)).toEqual(['[5 more files. Narrow the pattern.]']);
  const [many, tall, wide] = await told(root, 'search', { pattern: 'hit' }, { pattern: 'tall' }, { pattern: 'wide' });
  for (const output of [many, tall])
    expect(output.split('\n').slice(200)).toEqual([expect.stringContaining('more matches')]);
  expect(wide).toMatch(/^wide:1:widex{496} \[/);
});

test.each([
  ['read', { path: 'absent' }, '"absent" cannot be read. It does not exist.'],
  ['read', { path: 'src' }, 'It is a folder'],
  ['read', { path: 'pipe' }, 'not an ordinary file'],
  ['read', { path: 'a\0b' }, 'not a valid path'],
  ['search', { pattern: 'a', path: 'absent' }, 'It does not exist'],
  ['search', { pattern: 'a', path: 'pipe' }, 'not an ordinary file'],
  ['search', { pattern: 'a', path: 'src/binary' }, 'only in a binary file'],
  ['search', { pattern: 'call(' }, 'not valid: unclosed group. It is a regular expression'],
  ['search', { pattern: 'a(?=b)' }, 'without look-around'],
  ['search', { pattern: 'a\nb' }, 'not valid'],
  ['search', { pattern: 'a\0' }, 'zero byte'],
  ['search', { pattern: 'a'.repeat(5_000) }, 'at most 4096 characters'],
  ['list', { pattern: '*.{ts' }, 'Write a glob'],
])('%s explains bad input (%#)', async (name, args, message) => {
  const root = folderWith({ 'src/binary': 'a\0' });
  execFileSync('mkfifo', [`${root}/pipe`]);
  const [output] = await told(root, name, args);
  expect(output).toContain(message);
  expect(output).not.toContain(root);
});

test('the tools run side by side, and take the usual options', async () => {
  const root = folderWith({ a: 'one', '.env': 'two' });
  const bothStarted = Promise.withResolvers();
  let started = 0;
  const middleware = {
    async tool(_call, next) {
      if (++started === 2) bothStarted.resolve();
      await bothStarted.promise;
      return next();
    },
  };
  const noEnv = { name: 'env', check: ({ path }) => (path === '.env' ? { reject: 'Not that.' } : undefined) };
  const calls = [
    toolCall('files.read', { path: 'a' }),
    toolCall('files.search', { pattern: 'one' }),
    toolCall('files.read', { path: '.env' }),
  ];
  const { agent, outputs } = await serve([calls, 'Done.']);
  await Runner.run(
    agent()
      .tool(fileTools({ root, inputGuardrails: [noEnv] }))
      .build(),
    'Go.',
    { middleware: [middleware] },
  );
  expect(outputs()).toEqual(['1\tone', 'a:1:one', expect.stringContaining('Not that.')]);
});

test('a root that is no folder is refused at once', () => {
  expect(() => fileTools({ root: `${folderWith()}/absent` })).toThrow('"root" must be a folder');
  expect(() => fileTools({})).toThrow('root');
});

describe('a name as macOS saves it', () => {
  const [typed, saved] = ['NFC', 'NFD'].map((form) => 'Büro/résumé.md'.normalize(form));

  test('is read, listed and searched by the name that a model types', async () => {
    const root = folderWith({ [saved]: 'Hired.', 'Note at 9.41\u202fAM.txt': 'Early.' });
    expect(await told(root, 'read', { path: typed }, { path: 'Note at 9.41 AM.txt' })).toEqual([
      '1\tHired.',
      '1\tEarly.',
    ]);
    expect(await told(root, 'list', { pattern: 'résumé*' }, { pattern: 'Büro' })).toEqual([saved, saved]);
    expect(await told(root, 'search', { pattern: 'Hired', path: 'Büro' })).toEqual([`${saved}:1:Hired.`]);
  });

  test('is patched, and gets no twin that looks the same', async () => {
    const root = folderWith({ [saved]: 'a\n' });
    const editor = localEditor({ root });
    await expect(editor.apply({ type: 'create_file', path: typed, diff: '+b\n' })).rejects.toThrow('already exists');
    await editor.apply({ type: 'update_file', path: typed, diff: '-a\n+b\n' });
    expect(listing(root)).toEqual(['Büro'.normalize('NFD'), saved]);
    expect(await told(root, 'read', { path: saved })).toEqual(['1\tb']);
  });

  test('gives way to the exact name, and does not lead outside the root', async () => {
    const root = folderWith({ 'a b': 'Plain.', 'a\u00a0b': 'Other.' });
    symlinkSync(folderWith({ key: 'Private.' }), `${root}/c\u00a0d`);
    expect(await told(root, 'read', { path: 'a b' }, { path: 'a\u00a0b' }, { path: 'c d/key' })).toEqual([
      '1\tPlain.',
      '1\tOther.',
      expect.stringContaining('leads outside'),
    ]);
  });
});

describe.each([
  ['a patch', patchCall({ type: 'update_file', path: 'a.txt', diff: '@@\n-old\n+new\n' })],
  ['a command', shellCall('sleep 0.1; echo new > a.txt')],
])('reads take their turn around %s in the same response', (_, write) => {
  test.each(['plain', 'streamed', 'approved'])('%s', async (how) => {
    const root = folderWith({ 'a.txt': 'old\n' });
    const look = toolCall('files.read', { path: 'a.txt' });
    const { agent } = await serve([[look, write, look, toolCall('files.search', { pattern: 'new' })], 'Done.']);
    const needsApproval = how === 'approved';
    const built = agent()
      .tool(fileTools({ root }))
      .applyPatch({ editor: localEditor({ root }), needsApproval })
      .shell({ shell: localShell({ cwd: root, sandbox: false }), needsApproval })
      .build();
    let result = await (how === 'streamed' ? Runner.runStreamed(built, 'Go.').result : Runner.run(built, 'Go.'));
    if (needsApproval)
      result = await Runner.resume(built, reload(result), { decisions: result.interruptions.map((it) => approve(it)) });
    expect(result.toolCalls.toSpliced(1, 1).map(({ output }) => output)).toEqual(['1\told', '1\tnew', 'a.txt:1:new']);
  });
});

test.each([
  ['search', { pattern: 'A', ignoreCase: true }],
  ['list', { pattern: '*', path: 'src' }],
  ['read', { path: 'a', start_line: 2 }],
])('%s refuses an argument that it would ignore', async (name, args) => {
  expect(await told(folderWith({ a: 'a' }), name, args)).toEqual([expect.stringContaining('Invalid arguments')]);
});

test('a folder of which everything is ignored can be searched by name, or be the root', async () => {
  const root = folderWith({ '.git/HEAD': '', '.gitignore': 'dist/**\n', 'dist/a.js': 'total' });
  expect(await told(root, 'search', { pattern: 'total' }, { pattern: 'total', path: 'dist' })).toEqual([
    'No matches.',
    'dist/a.js:1:total',
  ]);
  expect(await told(`${root}/dist`, 'list', { pattern: '*.js' })).toEqual(['a.js']);
});

test('a search says when zero bytes have ended it early', async () => {
  const root = folderWith({ log: `ERROR one\n${'fine\n'.repeat(60_000)}\0\0\nERROR two\n` });
  expect(await told(root, 'search', { pattern: 'ERROR' })).toEqual([expect.stringMatching(/one\n.*zero bytes/)]);
});

test("a folder's name with a slash is found at any depth, unless the root has that folder", async () => {
  const root = folderWith({ 'src/components/a.ts': '', 'src/lib/b.ts': '', 'lib/c.ts': '' });
  const patterns = ['components/', './components/', 'lib/'].map((pattern) => ({ pattern }));
  expect(await told(root, 'list', ...patterns)).toEqual([
    'src/components/a.ts',
    expect.stringContaining('No files match'),
    'lib/c.ts',
  ]);
});

import * as fc from 'fast-check';
import { ToolError } from 'turnloop';
import { applyDiff } from 'turnloop/local';
import { describe, expect, test } from 'vitest';

describe('bytes that a diff does not touch stay as they were', () => {
  test.each([
    ['LF', 'a\nb\nc\n', 'a\nB\nc\n'],
    ['CRLF', 'a\r\nb\r\nc\r\n', 'a\r\nB\r\nc\r\n'],
    ['CR', 'a\rb\rc\r', 'a\rB\rc\r'],
    ['mixed endings', 'a\nb\r\nc\n', 'a\nB\r\nc\n'],
    ['a byte-order mark', '\ufeffa\nb\nc\n', '\ufeffa\nB\nc\n'],
    ['no final newline', 'a\nb\nc', 'a\nB\nc'],
    ['trailing spaces in the context', 'a  \nb\nc\t\n', 'a  \nB\nc\t\n'],
    ['other indentation in the context', '\ta\nb\n  c\n', '\ta\nB\n  c\n'],
  ])('%s', (_name, before, after) => {
    expect(applyDiff(before, '@@\n a\n-b\n+B\n c\n')).toBe(after);
  });

  test.each([
    ['the first line, behind a mark', '\ufeffa\r\nb\r\n', '-a\n+A', '\ufeffA\r\nb\r\n'],
    ['a mark copied into the diff', '\ufeffa\nb\n', '-\ufeffa\n+\ufeffA', '\ufeffA\nb\n'],
    ['a CRLF diff for an LF file', 'a\nb\n', '@@\r\n-a\r\n+A\r\n', 'A\nb\n'],
    ['the last line, without a newline', 'a\r\nb', '-b\n+B\n+C\n', 'a\r\nB\r\nC'],
    ['after the last line', 'a\r\nb', ' b\n+c\n', 'a\r\nb\r\nc'],
    ['removing the last line', 'a\nb', '-b\n', 'a'],
    ['removing every line', 'a\nb\n', '-a\n-b\n', ''],
    ['an empty file', '', '@@\n+a\n', 'a\n'],
    ['decomposed accents', 'cafe\u0301\nb\n', ' café\n-b\n+$&', 'cafe\u0301\n$&\n'],
  ])('%s', (_name, before, diff, after) => {
    expect(applyDiff(before, diff)).toBe(after);
  });
});

describe('where a hunk lands', () => {
  const method = (name, value = 1) => `    def ${name}(self):\n        return ${value}\n`;
  const classes = (a = 1, b = 1, stop = 1) =>
    `class A:\n${method('run', a)}${method('stop', stop)}class B:\n${method('run', b)}${method('stop')}`;
  const change = '-        return 1\n+        return 2\n';

  test('stacked anchors narrow to one of two identical methods', () => {
    expect(applyDiff(classes(), `@@ class B:\n@@     def run(self):\n${change}`)).toBe(classes(1, 2));
    expect(applyDiff(classes(), `@@ class A:\n@@ def run(self):\n${change}`)).toBe(classes(2, 1));
  });

  test('two hunks can name the same outer anchor', () => {
    const diff = `@@ class A:\n@@ def run(self):\n${change}@@ class A:\n@@ def stop(self):\n${change}`;
    expect(applyDiff(classes(), diff)).toBe(classes(2, 1, 2));
  });

  test('a hunk that repeats its anchor as context stays at that anchor', () => {
    const diff = `@@ class A:\n@@     def run(self):\n     def run(self):\n${change}`;
    expect(applyDiff(classes(), diff)).toBe(classes(2, 1));
  });

  test.each([
    ['@@ class B:\n@@ def walk(self):', '"def walk(self):" is not a line after line 6'],
    ['@@ class C:\n@@ def run(self):', '"class C:" is not a line in the file'],
    ['@@ class B:\n@@ class A:', '"class A:" is not a line after line 6'],
  ])('a half-matched stack fails: %j', (anchors, message) => {
    expect(() => applyDiff(classes(), `${anchors}\n${change}`)).toThrow(message);
  });

  test.each([
    ['a lone missing anchor is only a hint', 'a\nb\n', '@@ -2,1 +2,1 @@\n-b\n+B', 'a\nB\n'],
    ['an exact match wins over an earlier loose one', ' a\na \na\n', '-a\n+A', ' a\na \nA\n'],
    ['End of File prefers the end', 'a\nb\na\n', '-a\n+A\n*** End of File', 'a\nb\nA\n'],
    ['End of File is only a preference', 'a\nb\n', '-a\n+A\n*** End of File', 'A\nb\n'],
    ['bare lines go to the end with End of File', 'a\n', '+b\n*** End of File\n', 'a\nb\n'],
    ['bare lines go after their anchor', 'a\nb\n', '@@ a\n+x\n', 'a\nx\nb\n'],
    ['an empty line is blank context', 'a\nb\na\n\nb\n', ' a\n\n-b\n+B', 'a\nb\na\n\nB\n'],
    ['the final newline given as a blank line', 'a\nb\n', '-b\n+B\n\n', 'a\nB\n'],
    ['lines added after that blank line', 'a\n', ' a\n \n+b\n', 'a\n\nb\n'],
    ['End Patch is ignored', 'a\n', '-a\n+A\n*** End Patch\n', 'A\n'],
    ['a later hunk is exact after a loose one', 'a \nb \nb\n', '-a\n+A\n@@\n-b\n+B', 'A\nb \nB\n'],
  ])('%s', (_name, before, diff, after) => {
    expect(applyDiff(before, diff)).toBe(after);
  });
});

test.each([
  ['-x\n+y', 'Hunk 1 does not match. The file has no line "x".'],
  [' a\n b\n-x', 'It fits from line 1 until it expects "x", but line 3 is "c".'],
  [' c\n-d', 'expects "d", but the file ends there'],
  ['-c\n@@\n-a', 'Hunk 2 does not match. Its lines are at line 1'],
  ['-a\n b\n@@\n b\n-c', 'must not overlap'],
  ['@@ z\n+x', 'its anchor "z" is not a line in the file'],
  ['@@ a', 'Hunk 1 has no lines'],
  ['@@\nb', 'Line 2 of the diff is "b"'],
  ['-c\n*** End of File\n+d', 'follows "*** End of File"'],
])('the diff %j fails and says why', (diff, message) => {
  expect(() => applyDiff('a\nb\nc\n', diff)).toThrow(message);
});

describe('a hunk does not land in a block that its anchor does not name', () => {
  const three = 'def a():\n  r\ndef b():\n  r\ndef c():\n  r\n';
  const change = '-  r\n+  DONE\n';
  const caller = 'function other() {\n  save(1);\n  r\n}\n';
  const saver = 'export function save(x) {\n  r\n}\n';

  test.each([
    ['hunks out of order', three, `@@ def b():\n${change}@@ def a():\n${change}`, 'must follow the order'],
    ['the same, with short anchors', three, `@@ def b\n${change}@@ def a\n${change}`, 'Hunk 2'],
    ['the same, with headings', '[a]\nr\n[b]\nr\n[c]\nr\n', '@@ [b]\n-r\n+x\n@@ [a]\n-r\n+y', 'must follow the order'],
    ['a hunk that is given twice', three, `@@ def a():\n${change}@@ def a():\n${change}`, 'must not overlap'],
    ['lines that only later blocks have', `def z():\n  q\n${three}`, `@@ def z():\n${change}`, 'is at neither'],
    [
      'a method that only another class has',
      'class A:\n def load():\n  r\nclass B:\n def save():\n  r\n',
      `@@ class A:\n@@ def save():\n${change}`,
      'within its block',
    ],
    ['a name that a later line calls', saver + caller, `@@ save\n${change}`, 'is ambiguous'],
    ['a name that an earlier line calls', caller + saver, `@@ save\n${change}`, 'is ambiguous'],
    ['other quotes in one place, other indentation in another', ' "x"\n  “x”\n', '-  "x"\n+y', 'is ambiguous'],
  ])('%s', (_what, text, diff, message) => {
    expect(() => applyDiff(text, diff)).toThrow(message);
  });

  test.each([
    ['a block that is opened twice', 'impl A {\n fn a\n  r\n}\nimpl A {\n fn b\n  r\n}\n', '@@ impl A {\n@@ fn b', 7],
    ['labels and directives', 'class A {\n f()\n  r\npublic:\n#if X\n g()\n  r\n}\n', '@@ class A {\n@@ g()', 7],
    ['the only place, after the block', 'def a():\n  q\ndef b():\n  r\n', '@@ def a():', 4],
  ])('but it still applies with %s', (_what, text, anchors, line) => {
    expect(applyDiff(text, `${anchors}\n${change}`).split('\n').indexOf('  DONE') + 1).toBe(line);
  });
});

describe('context that starts above the anchor', () => {
  const model = (name, body = 'write()') => `class ${name}:\n\n  @atomic\n  def save():\n    ${body}\n\n`;
  const models = (...bodies) => ['Cart', 'Order', 'User'].map((name, at) => model(name, bodies[at])).join('');
  const change = '   def save():\n-    write()\n+    DONE\n';

  test.each([
    ['a decorator', '@@ class Order:\n@@   def save():\n   @atomic\n'],
    ['a blank line', '@@ class Order:\n@@   def save():\n \n   @atomic\n'],
    ['other indentation', '@@ class Order:\n@@ def save():\n @atomic\n'],
    ['short anchors', '@@ class Order\n@@ def save\n   @atomic\n'],
    ['a line number', '@@ -9,3 +9,3 @@ class Order:\n@@   def save():\n   @atomic\n'],
    ['the outer anchor', '@@ class Order:\n@@   def save():\n class Order:\n \n   @atomic\n'],
  ])('lands at the anchor, with %s', (_what, start) => {
    expect(applyDiff(models(), start + change)).toBe(models(undefined, 'DONE'));
  });

  test('lands at a lone anchor', () => {
    expect(applyDiff(models(), `@@   def save():\n   @atomic\n${change}`)).toBe(models('DONE'));
  });

  test.each([
    ['a decorator', '@route\ndef a():\n  x\n\n@route\ndef b():\n  y\n', '@@ def a():\n+@new\n @route\n'],
    ['a blank line', '\n@route\n@auth\ndef a():\n  x\n\n@route\ndef b():\n', '@@ def a():\n \n+@new\n @route\n'],
    ['an attribute', '#[test]\nfn a() {\n  x\n}\n\n#[test]\nfn b() {\n}\n', '@@ fn a() {\n #[test]\n+#[ignore]\n'],
    ['a comment', '/**\n * Old\n */\na() {\n  x\n}\n/**\n * Old\n */\nb() {\n}\n', '@@ a() {\n- * Old\n+ * New\n'],
  ])('is refused if it has only %s that the next block has too', (_what, text, diff) => {
    expect(() => applyDiff(text, diff)).toThrow('is ambiguous');
  });
});

describe('an anchor that was found is not ignored', () => {
  const yaml = 'staging:\n  db:\n    pool: 10\nproduction:\n  db:\n    pool: 5\n';
  const pool = '-    pool: 5\n+    pool: 6\n';
  const ini = '[dev]\ndebug = true\n\n[prod]\nhost = a\ndebug = false\n';
  const debug = '-debug = false\n+debug = 1\n';
  const two = 'def a():\n  return 1\ndef b():\n  return 1\n';
  const result = '-  return 1\n+  return 2\n';

  test.each([
    ['a stack', yaml, `@@ staging:\n@@   db:\n${pool}`, 'outside the block of its anchor "  db:" at line 2'],
    ['a stack with a line number', yaml, `@@ -6 +6 @@ staging:\n@@   db:\n${pool}`, 'outside the block'],
    ['a stack at the end of the file', yaml, `@@ staging:\n@@   db:\n${pool}*** End of File`, 'outside the block'],
    ['a stack that ends in a plain line', yaml, `@@ staging:\n@@ pool: 10\n${pool}`, 'outside the block'],
    ['a lone anchor over a stale line', yaml, `@@ staging:\n${pool}`, 'outside the block'],
    ['the same, with a wrong line number', yaml, `@@ -3 +3 @@ staging:\n${pool}`, 'outside the block'],
    ['a section, when one other has the line', ini, '@@ [dev]\n-host = a\n+host = b', 'outside the block'],
    ['a section, when two others have it', `${ini}[test]\ndebug = false\n`, `@@ [dev]\n${debug}`, 'is at neither'],
    ['a section that lacks the inner anchor', ini, `@@ [dev]\n@@ host = a\n${debug}`, 'within its block'],
    ['a table before an array of tables', '[a]\nx\n[[b]]\ny\n', '@@ [a]\n-y\n+z', 'outside the block'],
    ['a heading before a higher one', '### A\nx\n## B\ny\n', '@@ ### A\n-y\n+z', 'outside the block'],
    ['End of File', two, `@@ def a():\n${result}*** End of File`, 'one by "*** End of File"'],
    ['End of File without context', two, '@@ def a():\n+  x\n*** End of File', 'one by "*** End of File"'],
    ['a last blank line', two, `@@ def a():\n${result} \n`, 'outside the block'],
  ])('%s', (_what, text, diff, message) => {
    expect(() => applyDiff(text, diff)).toThrow(message);
  });

  test.each([
    ['End of File in its block', two, `@@ def b():\n${result}*** End of File`, two.replace(/1\n$/, '2\n')],
    ['an addition at its end', ini, '@@ [dev]\n+port = 1\n [prod]', ini.replace('[prod]', 'port = 1\n[prod]')],
    ['a lower heading', '## A\n  x\n### B\n# c\ny\n', '@@ ## A\n-y\n+z', '## A\n  x\n### B\n# c\nz\n'],
    ['a plain line as the anchor', 'use a\nuse b\nuse b\n', '@@ use a\n-use b\n+use c', 'use a\nuse c\nuse b\n'],
  ])('a hunk applies with %s', (_what, text, diff, after) => {
    expect(applyDiff(text, diff)).toBe(after);
  });
});

describe('a hunk that fits several places', () => {
  const python =
    'def load(x):\n\tlog()\n\tsave()\n\ndef load_all(x):\n\tlog()\n\tsave()\n\nasync def store(x):\n\tlog()\n\tsave()\n';
  const [exact, loose] = ['-\tsave()\n+DONE\n', '-    save()\n+DONE\n'];
  const changedLine = (text, diff) => applyDiff(text, diff).split('\n').indexOf('DONE') + 1;

  describe.each([
    ['exactly', exact],
    ['loosely', loose],
  ])('%s', (_how, change) => {
    test.each([
      ['@@ def load_all(x):', 7],
      ['@@ def load(x):', 3],
      ['@@ def load', 3],
      ['@@ def load_all', 7],
      ['@@ def load_a', 7],
      ['@@ def store', 11],
      ['@@ store', 11],
      ['@@ def load_all(x): @@', 7],
      ['@@ -7,1 +7,1 @@', 7],
      ['@@ -11 +11 @@', 11],
      ['@@ -7,1 +7,1 @@ def load_all(x):', 7],
      ['@@ -1,1 +1,1 @@ def load_all(x):', 7],
      ['@@ -90,1 +90,1 @@ def load_all', 7],
    ])('goes where %j says', (header, line) => {
      expect(changedLine(python, `${header}\n${change}`)).toBe(line);
    });

    test.each([
      '@@ def missing():',
      '@@ def',
      '@@ def lo',
      '@@ -5,1 +5,1 @@',
      '@@ -90,1 +90,1 @@',
      '@@ -11 +11 @@ def load_all',
    ])('is refused with %j, which picks none', (header) => {
      expect(() => applyDiff(python, `${header}\n${change}`)).toThrow('is ambiguous');
    });
  });

  test.each([
    ['no anchor', python, loose, 'fits at line 3 and at line 7'],
    ['trailing spaces', 'a \nb\na  \n', '-a\n+A', 'fits at line 1 and at line 3'],
    ['look-alikes', '1–2\n1—2\n', '-1-2\n+A', 'fits at line 1 and at line 2'],
    [
      'an anchor above both',
      `class A:\n${python.replace(/^(?=.)/gm, '\t')}`,
      `@@ class A:\n${loose}`,
      'line 4 and at line 8',
    ],
    [
      'an anchor whose block has neither',
      `def a():\n\tpass\n${python}`,
      `@@ def a():\n${loose}`,
      'line 5 and at line 9',
    ],
    ['an anchor that is there twice', python + python, `@@ def load(x):\n${loose}`, 'and so does its anchor'],
    ['a short anchor and no context', python, '@@ def\n+x', 'its anchor is part of both lines'],
    ['a line number and no context', python, '@@ -7,0 +8 @@ def load_all(x):\n+x', 'no context'],
  ])('is refused with %s', (_what, text, diff, message) => {
    expect(() => applyDiff(text, diff)).toThrow(message);
  });

  test.each([
    [
      'a loose match under the anchor beats an exact one elsewhere',
      'def a():\n\tsave()\ndef b():\n    save()\n',
      `@@ def a():\n${loose}`,
      2,
    ],
    ['a heading is an anchor', '## A\ntext\n save()\n## B\ntext\n save()\n', `@@ ## A\n${loose}`, 3],
    ['braces may have their own lines', 'f()\n{\n\ta\n\tsave()\n}\ng()\n{\n\tsave()\n}\n', `@@ f()\n${loose}`, 4],
    [
      'short anchors stack',
      `class A:\n def f():\n  save()\nclass B:\n def f():\n  save()\n`,
      `@@ class B\n@@ def f\n${loose}`,
      6,
    ],
    ['a line number chooses between equal anchors', python + python, `@@ -14 +14 @@ def load(x):\n${loose}`, 14],
    ['a line number may be a little off', python, `@@ -8 +8 @@\n${exact}`, 7],
    ['the end of the file chooses', python, `${loose}*** End of File`, 11],
  ])('%s', (_what, text, diff, line) => {
    expect(changedLine(text, diff)).toBe(line);
  });
});

test.each([
  ['dashes', '9–5 — or −1', '9-5 - or -1'],
  ['quotes', '“it’s”', `"it's"`],
  ['spaces', 'a\u00a0b\u202fc\u3000d', 'a b c d'],
  ['plain text, when the diff is typographic', `"9-5"`, '“9–5”'],
])('look-alike %s match, and the file keeps its own', (_what, inFile, inDiff) => {
  expect(applyDiff(`${inFile}\nx\n`, `@@\n ${inDiff}\n-x\n+y\n`)).toBe(`${inFile}\ny\n`);
  expect(applyDiff(`x\n${inFile}\nx\n`, `@@ ${inDiff}\n-x\n+y\n`)).toBe(`x\n${inFile}\ny\n`);
});

test.each([
  ['--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n', 'update'],
  ['--- f.old\t2020-01-01\n+++ f\n@@\n-a\n+b\n', 'update'],
  ['diff --git a/f b/f\nindex 1..2\n--- a/f\n+++ b/f\n@@\n-a\n', 'update'],
  ['@@\n-a\n+b\n--- a/g\n+++ b/g\n@@\n-c\n', 'update'],
  ['*** Begin Patch\n*** Update File: f\n-a\n', 'update'],
  ['--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n', 'create'],
  ['+++ b/f\n+a\n', 'create'],
  ['+++ f\n@@\n-a\n+b\n', 'update'],
  ['Index: f\n===\n--- f\n+++ f\n@@\n-a\n', 'update'],
])('the file headers in %j are named as the fault', (diff, mode) => {
  expect(() => applyDiff('a\n', diff, mode)).toThrow('Drop the headers');
});

test('lines that only look like file headers are changed as usual', () => {
  expect(applyDiff('-- note\nx\n', '@@\n--- note\n+++ count\n@@\n-x\n+y')).toBe('++ count\ny\n');
});

test('a new file is its lines without the plus signs', () => {
  expect(applyDiff('', '+a\n+\n++b\n', 'create')).toBe('a\n\n+b\n');
  expect(applyDiff('', '+a', 'create')).toBe('a');
  expect(applyDiff('', '', 'create')).toBe('');
  expect(() => applyDiff('', '+a\nb\n', 'create')).toThrow('Line 2 of the diff is "b"');
});

test('input past the limits, or of the wrong type, is refused', () => {
  expect(() => applyDiff('a', '\n'.repeat(500_001))).toThrow('at most 500000 lines');
  expect(() => applyDiff('\n'.repeat(2_000_001), '+a')).toThrow('over 2000000 lines');
  expect(() => applyDiff(Buffer.from('a'), '+a')).toThrow('both as strings');
});

test('generated edits round-trip, in every way of saving a file', async () => {
  const line = fc.oneof(fc.constantFrom('', ' ', '}', '  }', '@@', '+x', '-x', 'é', '*** End of File'), fc.string());
  const lines = fc.array(line, { maxLength: 4 });
  const section = fc.record({ skipped: lines, lead: lines, removed: lines, added: lines, byAnchor: fc.boolean() });
  const saving = fc.record({
    eol: fc.constantFrom('\n', '\r\n'),
    bom: fc.constantFrom('', '\ufeff'),
    isClosed: fc.boolean(),
  });
  const roundTrip = (sections, { eol, bom, isClosed }) => {
    const [before, after, diff] = [['first'], ['first'], []];
    for (const [index, { skipped, lead, removed, added, byAnchor }] of sections.entries()) {
      const landmark = `landmark number ${index}`;
      before.push(...skipped, landmark, ...lead, ...removed);
      after.push(...skipped, landmark, ...lead, ...added);
      diff.push(byAnchor ? `@@ ${landmark}` : `@@\n ${landmark}`, ...lead.map((it) => ` ${it}`));
      diff.push(...removed.map((it) => `-${it}`), ...added.map((it) => `+${it}`), '+end');
      after.push('end');
    }
    fc.pre(isClosed || before.at(-1) !== '');
    const save = (all) => bom + all.join(eol) + (isClosed ? eol : '');
    expect(applyDiff(save(before), diff.join('\n'))).toBe(save(after));
  };
  await fc.assert(fc.property(fc.array(section, { minLength: 1 }), saving, roundTrip), { seed: 19, numRuns: 1000 });
});

test('in repetitive files, hunks land where a plain search would put them, unless they fit loosely twice', async () => {
  const lines = (minLength, maxLength) =>
    fc.array(fc.constantFrom('a', 'a', 'a ', ' a', 'b'), { minLength, maxLength, size: 'max' });
  const keys = [(it) => it, (it) => it.trimEnd(), (it) => it.trim()];
  const agrees = (file, patterns) => {
    const diff = patterns.map((pattern) => `@@\n${pattern.map((it) => `-${it}\n`).join('')}+X\n`).join('');
    const apply = () => applyDiff(`${file.join('\n')}\n`, diff);
    const done = [];
    let rest = file;
    for (const pattern of patterns) {
      const places = keys.map((key) =>
        [...rest.keys()].filter((start) => pattern.every((it, i) => key(it) === key(rest[start + i] ?? '?'))),
      );
      const [at, second] = places.find((found) => found.length > 0) ?? [];
      if (at === undefined || (places[0].length === 0 && second !== undefined)) {
        expect(apply).toThrow(at === undefined ? 'does not match' : 'is ambiguous');
        return;
      }
      done.push(...rest.slice(0, at), 'X');
      rest = rest.slice(at + pattern.length);
    }
    expect(apply()).toBe(`${[...done, ...rest].join('\n')}\n`);
  };
  await fc.assert(fc.property(lines(10, 60), fc.array(lines(1, 4), { maxLength: 5 }), agrees), {
    seed: 20,
    numRuns: 2000,
  });
});

test('random diffs apply or throw a ToolError, and those without removals lose no line', async () => {
  const piece = fc.constantFrom(
    ...'\n|\n|\n+|\n-|\n |\n@@|\n@@ |\r|a|b| |\ufeff|\n*** End of File|*** End Patch'.split('|'),
  );
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '\n', '\r\n'), maxLength: 20 });
  let applied = 0;
  const survives = (file, diff, mode) => {
    let result;
    try {
      result = applyDiff(file, diff, mode);
    } catch (error) {
      expect(error).toBeInstanceOf(ToolError);
      return;
    }
    applied++;
    expect(result).not.toContain('undefined');
    if (mode === 'update' && !diff.includes('-')) expect(result.length).toBeGreaterThanOrEqual(file.length);
  };
  const diff = fc.string({ unit: piece, maxLength: 12 });
  await fc.assert(fc.property(text, diff, fc.constantFrom('update', 'create'), survives), { seed: 21, numRuns: 5000 });
  expect(applied).toBeGreaterThan(500);
});

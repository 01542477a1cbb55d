// docs/architecture.md lists the layers. Type imports count, since a reader must follow them too.
import { globSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript5';
import { expect, test } from 'vitest';

const LAYERS = [
  'util',
  'wire',
  'schema',
  'journal',
  'store',
  'tools',
  'model',
  'agent',
  'engine',
  'workflow',
  'runner',
  'internal',
];
const root = join(import.meta.dirname, '../../packages/core/src');
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
const sourceOf = (file) => readFileSync(join(root, file), 'utf8');
const imports = new Map(
  files.map((file) => [
    file,
    ts
      .preProcessFile(sourceOf(file))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => relative(root, join(root, dirname(file), fileName))),
  ]),
);
const layerOf = (file) => (file.includes('/') ? LAYERS.indexOf(file.split('/')[0]) : LAYERS.length);

test('every file is in a layer, and imports only from that one and those above it', () => {
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(new Set(files.filter((file) => !file.includes('/')))).toEqual(new Set(['index.ts', 'internal.ts']));
  const edges = [...imports].flatMap(([file, targets]) => targets.map((target) => [file, target]));
  expect(edges.length).toBeGreaterThan(files.length);
  expect(edges.filter(([file, target]) => layerOf(target) > layerOf(file))).toEqual([]);
});

test('no file is part of an import cycle', () => {
  const cycles = [];
  const done = new Set();
  function visit(file, path) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    else if (!done.has(file)) for (const target of imports.get(file)) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of files) visit(file, []);
  expect(cycles).toEqual([]);
});

test('models, stores, tools and web handlers take only plumbing from the core', () => {
  const namesIn = (source, from) =>
    [...source.matchAll(/\{([^}]*)\} from '(.+)'/g)]
      .filter(([, , path]) => path.startsWith(from))
      .flatMap(([, names]) => names.replaceAll('type ', '').match(/\w+/g));
  const machinery = new Set(namesIn(sourceOf('internal/machinery.ts'), '../'));
  const packages = join(root, '../..');
  const users = globSync('*/src/**/*.{ts,tsx}', { cwd: packages }).filter((file) =>
    namesIn(readFileSync(join(packages, file), 'utf8'), 'turnloop/internal').some((name) => machinery.has(name)),
  );
  expect(new Set(users.map((file) => file.split('/')[0]))).toEqual(new Set(['cli', 'code', 'temporal', 'testing']));
  const reachesRuns = (file) => /^(journal|agent|engine|workflow|runner|store(?!\/payloads))\b/.test(file);
  expect(imports.get('internal/plumbing.ts').filter(reachesRuns)).toEqual([]);
});

test('the fold has no clock, chance or I/O', () => {
  const ofTheFold = files.filter((file) => /^journal\/(fold|history|view|snapshot|events)/.test(file));
  expect(ofTheFold).toHaveLength(6);
  expect(ofTheFold.filter((file) => /\b(Date\.now|Math\.random|crypto\.|await )/.test(sourceOf(file)))).toEqual([]);
});

// V8 puts such a function straight into the old generation, where it keeps all of its run until a full collection.
test('no code that every run passes through assigns a function literal to a property', () => {
  const found = [];
  for (const file of files.filter((it) => /^(engine|journal|runner|store)\//.test(it))) {
    const visit = (node) => {
      const isAssigned = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
      if (isAssigned && ts.isPropertyAccessExpression(node.left) && ts.isFunctionLike(node.right))
        found.push([file, node.left.name.text]);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, sourceOf(file), ts.ScriptTarget.Latest));
  }
  expect(found).toEqual([]);
});

import { join } from 'node:path';
import ts from 'typescript5';
import { expect, inject, test } from 'vitest';
import { subpaths } from './support/project.ts';

const { project } = inject('packed');
const options = { module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, strict: true, types: [] };

/** Each public export's declaration, without comments, and the local types that those rest on. */
function report() {
  const fileOf = (subpath) =>
    ts.resolveModuleName(
      subpath,
      join(project, 'index.mts'),
      options,
      ts.sys,
      undefined,
      undefined,
      ts.ModuleKind.ESNext,
    ).resolvedModule.resolvedFileName;
  const names = subpaths
    .filter((subpath) => subpath !== 'turnloop/internal')
    .sort((a, b) => Number(a === 'turnloop') - Number(b === 'turnloop'));
  const program = ts.createProgram(names.map(fileOf), options);
  const checker = program.getTypeChecker();
  const printer = ts.createPrinter({ removeComments: true });
  const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const print = (node) =>
    printer
      .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
      .replace(/^(export )?(declare )?/, '')
      .replace(/^ *#private;\n/m, '');
  const printed = new Set();
  const section = (title, lines) => `## ${title}\n\n\`\`\`ts\n${lines.join('\n')}\n\`\`\`\n`;

  const sections = names.map((subpath) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(fileOf(subpath))));
    const symbols = exported.sort((a, b) => (a.name < b.name ? -1 : 1)).map(resolve);
    const again = symbols.filter((symbol) => printed.has(symbol)).map((symbol) => symbol.name);
    const fresh = symbols.filter((symbol) => !printed.has(symbol) && printed.add(symbol));
    return section(subpath, [
      ...fresh.flatMap((symbol) => symbol.declarations.map(print)),
      ...(again.length > 0 ? [`export { ${again.join(', ')} };`] : []),
    ]);
  });

  // Classes that are not exported are the runtime's own, and are left out.
  const supporting: string[] = [];
  const visit = (node) => {
    const found = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    const symbol = found && resolve(found);
    const isOurs = symbol?.declarations?.[0].getSourceFile().fileName.includes('/turnloop/packages/');
    if (isOurs && symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias) && !printed.has(symbol)) {
      printed.add(symbol);
      supporting.push(...symbol.declarations.map(print));
    }
    ts.forEachChild(node, visit);
  };
  for (const symbol of printed) symbol.declarations.forEach(visit);
  return ['# Public API\n', ...sections, section('Types that those rest on', supporting.sort())].join('\n');
}

test('the public API matches its report, and has no any', async () => {
  const text = report();
  expect(text).not.toMatch(/\bany\b/);
  await expect(text).toMatchFileSnapshot('api.md');
});

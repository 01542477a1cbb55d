export const figure = (n) => n.toLocaleString('en-US', { maximumFractionDigits: Math.abs(n) < 100 ? 1 : 0 });

export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHeader(title, cells) {
  console.log(`\n### ${title}\n`);
  printRow(cells);
  printRow(cells.map(() => '---'));
}

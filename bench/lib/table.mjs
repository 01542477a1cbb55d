export function figure(n) {
  const size = Math.abs(n);
  return n.toLocaleString('en-US', { maximumFractionDigits: size < 1 ? 3 : size < 100 ? 1 : 0 });
}

export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHeader(title, cells) {
  console.log(`\n### ${title}\n`);
  printRow(cells);
  printRow(cells.map(() => '---'));
}

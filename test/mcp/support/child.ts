// A stdio server that follows the plans in its working directory, and writes down its starts and its calls.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

appendFileSync('pids', `${process.pid}\n`);
const start = readFileSync('pids', 'utf8').trim().split('\n').length;
const plans = JSON.parse(readFileSync('plans.json', 'utf8'));
const { pages = [], dieAtPage, dieInCall, isStubborn, isSilent, crash } = plans[start - 1] ?? plans.at(-1);

if (crash) throw new Error(`Cannot sign in with ${process.env.API_TOKEN} ${process.argv.slice(2).join(' ')}`);
if (isStubborn) {
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 120_000);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  if (method === 'initialize' && !isSilent) {
    const serverInfo = { name: 'child', version: '1' };
    answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  } else if (method === 'tools/list') {
    const page = Number(params?.cursor ?? 0);
    if (page === dieAtPage) process.exit(1);
    const tools = pages[page].map((name) => ({ name, inputSchema: { type: 'object' } }));
    answer({ tools, nextCursor: page + 1 < pages.length ? String(page + 1) : undefined });
  } else if (method === 'tools/call') {
    appendFileSync('calls', `${params.name}\n`);
    if (dieInCall) process.exit(1);
    answer({ content: [{ type: 'text', text: `${params.name} in start ${start}` }] });
  }
}

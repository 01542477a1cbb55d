// A stand-in for a model, which needs no key. It makes the calls that a real one would, and reads their real results.
import type { Item, ShellResult } from 'turnloop';
import { scriptedModel, type ScriptRequest, toolCall } from 'turnloop/testing';

const FIX = `@@ export function total(items) {
-  return items.reduce((sum, item) => sum + item.cents, 0);
+  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
`;
const TRY_IT = `node -e 'fetch("http://127.0.0.1:8080/?cents=250&quantity=2").then((it) => it.text()).then(console.log)'`;

const PROCESS = /id\W+([\w-]+)\W+status/;

const shell = (command: string): Item => ({ type: 'shell_call', action: { commands: [command] } });
const find = ({ input }: ScriptRequest, pattern: RegExp): string | undefined =>
  pattern.exec(JSON.stringify(input.map(({ output }) => output)))?.[1];

function report(request: ScriptRequest): string {
  const [price] = request.input.findLast(({ type }) => type === 'shell_call_output')!.output as ShellResult[];
  const notes = request.input.filter(({ role }) => role === 'user').slice(1);
  const order = find(request, /order (\d+):[\w ,]+MISMATCH/);
  const result =
    price?.stdout.trim() === '500'
      ? `Fixed: total() ignored quantities, as in order ${order}. The server now answers 500.`
      : 'The total is still wrong.';
  return [result, ...notes.map(({ content }) => `I have read your message: ${JSON.stringify(content)}`)].join('\n');
}

const STEPS: ((request: ScriptRequest) => Item | Item[])[] = [
  () => [toolCall('load_skill', { name: 'fix-a-bug' }), toolCall('files.list', { pattern: '*.mjs' })],
  () => shell('node --test'),
  () => shell('node audit.mjs'),
  (request) => toolCall('read_result', { id: find(request, /.*\b(r_[\da-f]+)/), search: 'MISMATCH' }),
  () => [toolCall('files.search', { pattern: 'function total' }), toolCall('files.read', { path: 'total.mjs' })],
  () => ({ type: 'apply_patch_call', operation: { type: 'update_file', path: 'total.mjs', diff: FIX } }),
  () => shell('node --test'),
  () => toolCall('process.start', { command: 'node server.mjs' }),
  (request) =>
    toolCall('process.read', { id: find(request, PROCESS), waitMs: find(request, /(is on port)/) ? 0 : 10_000 }),
  () => shell(TRY_IT),
  (request) => toolCall('process.stop', { id: find(request, PROCESS) }),
];

export const script = scriptedModel((request, turn) => STEPS[turn]?.(request) ?? report(request));

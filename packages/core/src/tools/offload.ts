// Long results stay whole in the journal. The model is sent their start and end, and reads the rest with a tool.
import { ToolError } from '../util/errors.ts';
import { digest, textLength } from '../util/json.ts';
import { headOf, tailOf } from '../util/text.ts';
import { isCallOutput, keyOfCall } from '../wire/calls.ts';
import type { ContentPart, Item } from '../wire/items.ts';
import type { ShellResult } from '../wire/kinds/shell.ts';
import type { Catalog } from './catalog.ts';
import type { ToolContext } from './context.ts';
import { functionTool } from './kinds/function.ts';
import type { CallSite, LocalTool } from './tool.ts';

const READ_RESULT = 'read_result';
const MAX_MATCHES = 20;

const ids = new WeakMap<Item, string>();

/** What keeps a command's last line apart from the next output. */
const endingOf = (stream: string): string => (stream === '' || stream.endsWith('\n') ? '' : '\n');

function textOfResult({ output }: Item): string {
  if (!Array.isArray(output)) return typeof output === 'string' ? output : '';
  let [text, ending] = ['', ''];
  for (const part of output as (ContentPart & Partial<ShellResult>)[]) {
    text += part.text ?? '';
    for (const stream of [part.stdout, part.stderr])
      if (stream) [text, ending] = [text + ending + stream, endingOf(stream)];
  }
  return text;
}

/** Providers reuse their call ids, so a result is named by its content. */
function idOfResult(output: Item): string {
  if (!ids.has(output)) ids.set(output, `r_${digest(textOfResult(output)).slice(0, 12)}`);
  return ids.get(output)!;
}

/** An output as the model is sent it. */
export function asOffloaded(output: Item, call: Item | undefined, catalog: Catalog, over: number | undefined): Item {
  if (over === undefined || textLength(output.output) <= over) return output;
  const text = textOfResult(output);
  if (text.length <= over || (call && catalog.find(keyOfCall(call))?.options.offload === false)) return output;
  function shortened(whole: string, room: number, offset: number): string {
    const head = headOf(whole, Math.floor(room / 3));
    const tail = tailOf(whole, whole.length - Math.floor(room / 6));
    const how = `${READ_RESULT} with id "${idOfResult(output)}" and offset ${offset + head.length}, or a search`;
    return `${head}\n[… This result has ${whole.length} characters. For the rest, call ${how}. …]\n${tail}`;
  }
  if (!Array.isArray(output.output)) return { ...output, output: shortened(text, over, 0) };

  // Each command keeps its own output, so that none seems to have printed nothing.
  const results = output.output.filter((part: ContentPart) => 'stdout' in part) as ShellResult[];
  const room = over / results.flatMap(({ stdout, stderr }) => [stdout, stderr]).filter(Boolean).length;
  let read = 0;
  const inPlace = (stream: string = ''): string => {
    const offset = read;
    read += stream.length + endingOf(stream).length;
    return stream.length > room ? shortened(stream, room, offset) : stream;
  };
  // Other text all goes where the first of it was. Images and exit codes stay.
  const first = output.output.findIndex((part: ContentPart) => 'text' in part);
  const parts = output.output.flatMap((part: ContentPart & Partial<ShellResult>, index) => {
    if ('stdout' in part) return { ...part, stdout: inPlace(part.stdout), stderr: inPlace(part.stderr) };
    return 'text' in part ? (index === first ? { ...part, text: shortened(text, over, 0) } : []) : part;
  });
  return { ...output, output: parts };
}

function page(text: string, offset: number, size: number): string {
  if (offset >= text.length) throw new ToolError(`The result has only ${text.length} characters.`);
  const rest = tailOf(text, offset);
  const part = headOf(rest, size);
  const end = text.length - rest.length + part.length;
  return end < text.length ? `${part}\n[Go on with offset ${end}, of ${text.length}.]` : part;
}

function matchesIn(text: string, search: string, offset: number, size: number): string {
  // A result may be JSON, in which quotes, tabs and backslashes are escaped, and an accent has two encodings.
  const forms = [JSON.stringify(search).slice(1, -1), search].flatMap((it) => [
    it,
    it.normalize(),
    it.normalize('NFD'),
  ]);
  const pattern = new RegExp(
    [...new Set(forms)].map((it) => it.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'),
    'gi',
  );
  const margin = Math.min(150, size >> 2);
  const lines: string[] = [];
  pattern.lastIndex = offset;
  for (let room = size, match; (match = pattern.exec(text));) {
    if (room <= 0 || lines.length === MAX_MATCHES) return `${lines.join('\n')}\n[More from offset ${match.index}.]`;
    const from = Math.max(0, match.index - margin);
    const line = `[offset ${from}] ${headOf(tailOf(text, from), pattern.lastIndex + margin - from)}`;
    room -= line.length;
    lines.push(line);
  }
  if (lines.length > 0) return lines.join('\n');
  return /\[truncated: \d+ /.test(text)
    ? 'No match, but a part of this result was truncated before it was saved.'
    : 'No match.';
}

export function readResultTool(over: number): LocalTool {
  const properties = {
    id: { type: 'string' },
    offset: { type: 'integer', minimum: 0, description: 'The character to start at.' },
    search: { type: 'string', maxLength: 1000, description: 'Plain text to find, in any case.' },
  };
  const tool = functionTool({
    name: READ_RESULT,
    description: 'Reads or searches a long result of which only the start and the end were shown.',
    parameters: { type: 'object', properties, required: ['id'] },
    sideEffects: 'none',
    offload: false,
    execute: () => {},
  });
  const run = (args: unknown, _ctx: ToolContext, site: CallSite): string => {
    const { id, offset = 0, search } = args as { id: string; offset?: number; search?: string };
    const isLong = (item: Item): boolean => isCallOutput(item) && textLength(item.output) > over;
    const output = site.items().findLast((item) => isLong(item) && idOfResult(item) === id);
    if (!output) throw new ToolError(`There is no result "${id}" any more. Check the id, or call its tool again.`);
    const text = textOfResult(output);
    return search ? matchesIn(text, search, offset, over) : page(text, offset, Math.max(over, 2));
  };
  return Object.assign(tool, { run });
}

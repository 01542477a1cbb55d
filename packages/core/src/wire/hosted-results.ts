// Typed views of what hosted tools left in a run's items.
import { fromBase64 } from '../util/base64.ts';
import type { JsonObject } from '../util/json.ts';
import { CALL_KINDS, kindOf } from './calls.ts';
import { type ContentPart, isMessage, type Item } from './items.ts';

/** The indices are positions in the text of the message that cites. They are equal where it cites at one point. */
export type Citation = { startIndex: number; endIndex: number } & (
  | { type: 'url'; url: string; title: string | undefined }
  /** `containerId` is present for a file that the code interpreter made. */
  | { type: 'file'; fileId: string; filename: string | undefined; containerId?: string }
);

export type Source =
  | { type: 'url'; url: string }
  | {
      type: 'file';
      fileId: string;
      filename: string | undefined;
      score: number | undefined;
      text: string | undefined;
      attributes: JsonObject;
    };

export interface GeneratedImage {
  data: Uint8Array;
  mediaType: string;
  revisedPrompt: string | undefined;
}

export interface CodeExecution {
  code: string;
  containerId: string;
  logs: string;
  imageUrls: string[];
  /** The files of its container that the answer cites. */
  files: { fileId: string; filename: string | undefined }[];
}

export interface HostedResults {
  citations: Citation[];
  /** What web and file search consulted, cited or not, for nested agents too. */
  sources: Source[];
  images: GeneratedImage[];
  codeExecutions: CodeExecution[];
}

interface Reference {
  type: string;
  url?: string;
  title?: string;
  index?: number;
  start_index?: number;
  end_index?: number;
  file_id?: string;
  filename?: string;
  container_id?: string;
  score?: number;
  text?: string;
  logs?: string;
  attributes?: JsonObject | null;
}

const listOf = (value: unknown): Reference[] => (Array.isArray(value) ? value.filter(Boolean) : []);

function citationsOf(part: ContentPart | null): Citation[] {
  return listOf(part?.annotations).flatMap((it): Citation[] => {
    const startIndex = it.start_index ?? it.index ?? 0;
    const span = { startIndex, endIndex: it.end_index ?? startIndex };
    if (it.url) return [{ type: 'url', url: it.url, title: it.title, ...span }];
    if (!it.file_id) return [];
    const container = it.container_id ? { containerId: it.container_id } : undefined;
    return [{ type: 'file', fileId: it.file_id, filename: it.filename, ...container, ...span }];
  });
}

function sourcesOf(item: Item): Source[] {
  if (item.type === 'file_search_call') {
    return listOf(item.results).map(({ file_id, filename, score, text, attributes }) => ({
      type: 'file',
      fileId: file_id!,
      filename,
      score,
      text,
      attributes: attributes ?? {},
    }));
  }
  const action =
    item.type === 'web_search_call' ? (item.action as (Reference & { sources?: unknown }) | undefined) : undefined;
  return action
    ? [action, ...listOf(action.sources)].flatMap(({ url }): Source[] => (url ? [{ type: 'url', url }] : []))
    : [];
}

/** An image is megabytes, so it is decoded only if someone reads it. */
function imageOf(item: Item): GeneratedImage {
  let bytes: Uint8Array | undefined;
  return {
    get data() {
      return (bytes ??= fromBase64(item.result as string));
    },
    mediaType: `image/${(item.output_format as string | undefined) ?? 'png'}`,
    revisedPrompt: (item.revised_prompt as string | null) ?? undefined,
  };
}

function filesByContainer(citations: readonly Citation[]): Map<string, CodeExecution['files']> {
  const containers = new Map<string, CodeExecution['files']>();
  const seen = new Set<string>();
  for (const it of citations) {
    if (it.type !== 'file' || !it.containerId || seen.has(it.fileId)) continue;
    seen.add(it.fileId);
    const file = { fileId: it.fileId, filename: it.filename };
    if (!containers.get(it.containerId)?.push(file)) containers.set(it.containerId, [file]);
  }
  return containers;
}

function executionOf(item: Item, files: ReadonlyMap<string, CodeExecution['files']>): CodeExecution {
  const outputs = listOf(item.outputs);
  const containerId = item.container_id as string;
  return {
    code: (item.code as string | null) ?? '',
    containerId,
    logs: outputs.flatMap((output) => output.logs ?? []).join('\n'),
    imageUrls: outputs.flatMap((output) => output.url ?? []),
    files: files.get(containerId) ?? [],
  };
}

const cites = (part: ContentPart | null): boolean => Array.isArray(part?.annotations) && part.annotations.length > 0;

const mayHoldResults = (item: Item): boolean =>
  isMessage(item) ? Array.isArray(item.content) && item.content.some(cites) : !kindOf(item)?.namedType;

export function hostedResults(all: readonly Item[], nested: readonly Item[]): HostedResults {
  const items = all.filter(mayHoldResults);
  if (items.length + nested.length === 0) return { citations: [], sources: [], images: [], codeExecutions: [] };
  const citations = items.flatMap((item) => (Array.isArray(item.content) ? item.content.flatMap(citationsOf) : []));
  const files = filesByContainer(citations);
  const urls = new Set<string>();
  return {
    citations,
    sources: items
      .concat(nested)
      .flatMap(sourcesOf)
      .filter((source) => source.type !== 'url' || (!urls.has(source.url) && urls.add(source.url))),
    images: items.filter((item) => item.type === 'image_generation_call' && item.result).map(imageOf),
    codeExecutions: items.filter((item) => item.type === 'code_interpreter_call').map((it) => executionOf(it, files)),
  };
}

/** The hosted calls whose result comes in an item of its own, by the type of that item. */
const ANSWERED_BY = new Map<unknown, string>([
  ...CALL_KINDS.filter((kind) => kind.isHosted).map((kind) => [kind.callType, kind.outputType] as const),
  ['program', 'program_output'],
]);

/**
 * Pairs such calls with their results. Hosted searches have no `call_id`, and are answered in order.
 * A call that was left running by a pause is answered in a later response, by an item with `result_of`.
 */
export function hostedAnswers(items: readonly Item[]): Map<Item, Item> {
  const answers = new Map<Item, Item>();
  const waiting = new Map<string, Item[]>();
  const paused = new Map<unknown, Item>();
  for (const item of items) {
    if (item.status === 'in_progress') paused.set(item.id, item);
    if (item.result_of && paused.has(item.result_of)) answers.set(paused.get(item.result_of)!, item);
    const answerType = ANSWERED_BY.get(item.type);
    const key = `${answerType ?? item.type} ${item.call_id ?? ''}`;
    if (answerType) {
      if (!waiting.get(key)?.push(item)) waiting.set(key, [item]);
      continue;
    }
    const call = waiting.get(key)?.shift();
    if (call) answers.set(call, item);
  }
  return answers;
}

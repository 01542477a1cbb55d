// Typed views of what hosted tools left in a run's items.
import type { ContentPart, Item } from '../items.ts';
import type { JsonObject } from '../json.ts';

export type Citation =
  | { type: 'url'; url: string; title: string | undefined; startIndex: number; endIndex: number }
  /** `containerId` is present for a file that the code interpreter made. */
  | { type: 'file'; fileId: string; filename: string | undefined; containerId?: string };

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
  /** What web and file search consulted, cited or not. */
  sources: Source[];
  images: GeneratedImage[];
  codeExecutions: CodeExecution[];
}

interface Reference {
  type: string;
  url?: string;
  title?: string;
  start_index: number;
  end_index: number;
  file_id?: string;
  filename?: string;
  container_id?: string;
  score?: number;
  text?: string;
  logs?: string;
  attributes?: JsonObject | null;
}

const listOf = (value: unknown): Reference[] => (Array.isArray(value) ? value : []);

function citationsOf(part: ContentPart): Citation[] {
  return listOf(part.annotations).flatMap((it): Citation[] => {
    if (it.url)
      return [{ type: 'url', url: it.url, title: it.title, startIndex: it.start_index, endIndex: it.end_index }];
    if (!it.file_id) return [];
    return [
      {
        type: 'file',
        fileId: it.file_id,
        filename: it.filename,
        ...(it.container_id && { containerId: it.container_id }),
      },
    ];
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

function imageOf(item: Item): GeneratedImage {
  let bytes: Uint8Array | undefined;
  const decode = (): Uint8Array => Uint8Array.from(atob(item.result as string), (character) => character.charCodeAt(0));
  return {
    get data() {
      return (bytes ??= decode());
    },
    mediaType: `image/${(item.output_format as string | undefined) ?? 'png'}`,
    revisedPrompt: (item.revised_prompt as string | null) ?? undefined,
  };
}

function executionOf(item: Item, citations: readonly Citation[]): CodeExecution {
  const outputs = listOf(item.outputs);
  const containerId = item.container_id as string;
  const files = citations.flatMap((it) =>
    it.type === 'file' && it.containerId === containerId ? [{ fileId: it.fileId, filename: it.filename }] : [],
  );
  const logs = outputs.flatMap((output) => output.logs ?? []).join('\n');
  return {
    code: (item.code as string | null) ?? '',
    containerId,
    logs,
    imageUrls: outputs.flatMap((output) => output.url ?? []),
    files,
  };
}

export function hostedResults(items: readonly Item[]): HostedResults {
  const citations = items.flatMap((item) => (Array.isArray(item.content) ? item.content.flatMap(citationsOf) : []));
  const urls = new Set<string>();
  return {
    citations,
    sources: items
      .flatMap(sourcesOf)
      .filter((source) => source.type !== 'url' || (!urls.has(source.url) && urls.add(source.url))),
    images: items.filter((item) => item.type === 'image_generation_call' && item.result).map(imageOf),
    codeExecutions: items
      .filter((item) => item.type === 'code_interpreter_call')
      .map((item) => executionOf(item, citations)),
  };
}

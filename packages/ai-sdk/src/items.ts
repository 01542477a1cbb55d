// The parts of an AI SDK result as items. What the provider did itself takes the form that results already read:
// searches give `sources`, cited pages `citations`, and generated pictures `images`.
import type {
  LanguageModelV4Citation,
  LanguageModelV4Content,
  LanguageModelV4File,
  LanguageModelV4ReasoningFile,
  LanguageModelV4Source,
  LanguageModelV4Text,
  LanguageModelV4ToolCall,
  LanguageModelV4ToolResult,
  SharedV4ProviderMetadata,
} from '@ai-sdk/provider';
import type { ContentPart, Item, JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { assistantMessage, isMessage, readableArguments, withoutRoundedNumbers } from 'turnloop/model-kit';
import { STREAM_MARKER } from './providers.ts';
import { type AiSdkData, type AiSdkModel, type AssistantPart, dataOf, originOf } from './spec.ts';

/** Anthropic's summary of the conversation comes as text, but it is not said to the user. */
export const isSummary = (metadata: SharedV4ProviderMetadata | undefined): boolean =>
  Object.values(metadata ?? {}).some((fields) => fields?.type === 'compaction');

function toBase64(bytes: Uint8Array): string {
  const pieces = Array.from({ length: Math.ceil(bytes.length / 0x2000) }, (_, at) =>
    String.fromCharCode(...bytes.subarray(at * 0x2000, (at + 1) * 0x2000)),
  );
  return btoa(pieces.join(''));
}

/** Before version 4, a file's data is bare. */
function contentOf({ data }: LanguageModelV4File | LanguageModelV4ReasoningFile): { result: string } | { url: string } {
  const given = typeof data === 'string' || data instanceof Uint8Array ? { type: 'data' as const, data } : data;
  if (given.type === 'url') return { url: String(given.url) };
  return { result: typeof given.data === 'string' ? given.data : toBase64(given.data) };
}

function annotationOf({ source, startIndex, endIndex }: LanguageModelV4Citation, length: number): JsonObject {
  const span = { start_index: startIndex ?? 0, end_index: endIndex ?? length };
  if (source.sourceType === 'url') return { type: 'url_citation', url: source.url, title: source.title, ...span };
  return { type: 'file_citation', file_id: source.id, filename: source.filename ?? source.title, ...span };
}

/** Reads the parts of one response, in order. */
export class ItemReader {
  readonly #model: AiSdkModel;
  readonly #prefix: string | undefined;
  readonly #items: Item[] = [];
  /** The calls that the provider runs, by id, until they have a result. */
  readonly #running = new Map<string, Item>();
  readonly #sources: LanguageModelV4Source[] = [];
  /** Parts that only their provider understands are not items. They travel with the next one. */
  #before: AssistantPart[] = [];
  /** The call whose result came last, with nothing but sources since. */
  #answered: Item | undefined;
  #hasCitations = false;

  /** `prefix` is saved with reasoning. */
  constructor(model: AiSdkModel, prefix: string | undefined) {
    this.#model = model;
    this.#prefix = prefix;
  }

  /** Gives the item that this part completes. */
  read(part: LanguageModelV4Content): Item | undefined {
    const metadata = part.providerMetadata;
    if (part.type !== 'source') this.#answered = undefined;
    switch (part.type) {
      case 'text':
        return part.text ? this.#addText(part) : undefined;
      case 'reasoning': {
        const summary = part.text ? [{ type: 'summary_text', text: part.text }] : [];
        return this.#add({ type: 'reasoning', summary }, { metadata, prefix: this.#prefix });
      }
      case 'tool-call': {
        if (part.providerExecuted) return this.#addProviderCall(part);
        const { toolCallId: call_id, toolName: name, input } = part;
        // Even a string was often made from the parsed reply.
        const args = withoutRoundedNumbers((typeof input === 'string' ? input.trim() : JSON.stringify(input)) || '{}');
        return this.#add({ type: 'function_call', call_id, name, arguments: args, status: 'completed' }, { metadata });
      }
      case 'tool-result':
        return part.preliminary ? undefined : this.#addProviderResult(part);
      case 'file': {
        const content = contentOf(part);
        const [, format] = ('result' in content && /^image\/(.+)/.exec(part.mediaType)) || [];
        const kind = format ? { type: 'image_generation_call', output_format: format } : { type: 'generated_file' };
        return this.#add(
          { ...kind, status: 'completed', media_type: part.mediaType, ...content },
          { metadata, parts: [] },
        );
      }
      case 'reasoning-file': {
        const content = contentOf(part);
        const data = 'result' in content ? { type: 'data' as const, data: content.result } : undefined;
        if (data) this.#before.push({ type: part.type, mediaType: part.mediaType, data, providerOptions: metadata });
        return undefined;
      }
      case 'source':
        if (this.#answered && part.sourceType === 'url') addSources(this.#answered, [part]);
        else this.#sources.push(part);
        return undefined;
      case 'custom':
        if (part.kind !== STREAM_MARKER)
          this.#before.push({ type: 'custom', kind: part.kind, providerOptions: metadata });
        return undefined;
      default:
        return undefined;
    }
  }

  #add(item: Item, given: Omit<AiSdkData, 'origin' | 'before'>): Item {
    const before = this.#before.length > 0 ? this.#before : undefined;
    const fields = Object.entries({ ...given, before }).filter(([, value]) => value != null);
    this.#before = [];
    if (fields.length > 0 || item.type === 'reasoning')
      item.provider_data = { aiSdk: { origin: originOf(this.#model), ...Object.fromEntries(fields) } };
    this.#items.push(item);
    return item;
  }

  #addText({ text, citations, providerMetadata: metadata }: LanguageModelV4Text): Item {
    if (isSummary(metadata))
      return this.#add({ type: 'provider_summary' }, { parts: [{ type: 'text', text, providerOptions: metadata }] });
    const annotations = (citations ?? []).map((it) => annotationOf(it, text.length));
    this.#hasCitations ||= annotations.length > 0;
    return this.#add(
      { ...assistantMessage(text), content: [{ type: 'output_text', text, annotations }] },
      { metadata },
    );
  }

  #addProviderCall({ toolCallId, toolName, input: args, providerMetadata }: LanguageModelV4ToolCall): undefined {
    const input = readableArguments({ arguments: args });
    const server = Object.values(providerMetadata ?? {}).find((fields) => fields?.serverName)?.serverName;
    const kind = server
      ? { type: 'mcp_call', server_label: server, arguments: args }
      : { type: 'provider_tool_call', action: { ...input } };
    const part = {
      type: 'tool-call' as const,
      toolCallId,
      toolName,
      input,
      providerExecuted: true,
      providerOptions: providerMetadata,
    };
    this.#running.set(
      toolCallId,
      this.#add({ ...kind, id: toolCallId, name: toolName, status: 'in_progress' }, { parts: [part] }),
    );
  }

  #addProviderResult({ toolCallId, toolName, result, isError, providerMetadata }: LanguageModelV4ToolResult): Item {
    const output = { type: isError ? ('error-json' as const) : ('json' as const), value: result };
    const part = { type: 'tool-result' as const, toolCallId, toolName, output, providerOptions: providerMetadata };
    // After a pause, the call is in the response before this one.
    const call =
      this.#running.get(toolCallId) ??
      this.#add({ type: 'provider_tool_result', name: toolName, result_of: toolCallId }, { parts: [] });
    this.#running.delete(toolCallId);
    Object.assign(call, isError ? { status: 'failed', error: result } : { status: 'completed', output: result });
    // Results go back in the order in which they came, which need not be that of their calls.
    const parts = dataOf(this.#items.at(-1)!, this.#model)?.parts;
    if (parts && this.#items.at(-1)!.result === undefined) parts.push(part);
    else this.#add({ type: 'provider_tool_result', name: toolName }, { parts: [part] });
    return (this.#answered = call);
  }

  /** Whether the response ends in a call that the provider has yet to run. */
  get isUnfinished(): boolean {
    return (
      [...this.#running.values()].includes(this.#items.at(-1)!) &&
      !this.#items.some((it) => it.type === 'function_call')
    );
  }

  /** All the items. Sources that no search and no citation accounts for are given both. */
  finish(isPaused: boolean): Item[] {
    const items = [...this.#items];
    const last = items.at(-1);
    const data = last && dataOf(last, this.#model);
    if (isPaused && data?.parts) data.paused = true;

    const at = items.findLastIndex(isMessage);
    const [said] = (items[at]?.content ?? []) as ContentPart[];
    if (said && !this.#hasCitations && this.#sources.length > 0) {
      const { length } = said.text!;
      const annotations = this.#sources.map((source) => annotationOf({ source, startIndex: length }, length));
      items[at] = { ...items[at], content: [{ ...said, annotations }] };
    }
    const pages = this.#sources.filter((source) => source.sourceType === 'url');
    if (pages.length > 0) {
      const aiSdk: AiSdkData = { origin: originOf(this.#model), parts: [] };
      const search = items.findLast((item) => item.type === 'web_search_call');
      if (!search) items.unshift({ status: 'completed', provider_data: { aiSdk } });
      addSources(search ?? items[0]!, pages);
    }
    // A file alone is an answer without words.
    const isOnlyFiles = at < 0 && last?.type === 'generated_file' && !items.some((it) => it.type === 'function_call');
    return isOnlyFiles && !isPaused ? [...items, assistantMessage('')] : items;
  }
}

function addSources(call: Item, pages: readonly { url: string; title?: string }[]): void {
  if (call.type === 'mcp_call') return;
  const action = isObject(call.action) ? call.action : {};
  const sources = Array.isArray(action.sources) ? (action.sources as JsonObject[]) : [];
  for (const { url, title } of pages) sources.push({ type: 'url', url, title });
  Object.assign(call, { type: 'web_search_call', action: { type: 'search', ...action, sources } });
}

// What the items of a conversation hold for a reader: names, text and images.
import type { ContentPart, Item, ShellResult, ToolDefinition } from 'turnloop/core';
import { argumentsOf, isCall, isMessage, isObject, kindOf, qualifiedName } from 'turnloop/internal';
import { asText } from '../text.ts';
import { field, patchText } from './question.ts';
import type { Field } from './step.ts';

export interface Content {
  fields: Field[];
  /** Data URLs. */
  images: string[];
}

/** No SVG, which can carry script. An image at a remote address is named and never fetched. */
export const INLINE_IMAGE = /^data:(image\/(?:png|jpeg|gif|webp));base64,/;

const listOf = <T>(value: unknown): T[] => (Array.isArray(value) ? value : []);

export function nameOf(item: Item): string {
  if (isCall(item)) return qualifiedName(kindOf(item).target(item));
  const name = item.name ?? item.type!.replace(/_call$/, '');
  return qualifiedName({ name, namespace: item.server_label as string | undefined });
}

export function argumentFields(item: Item): Field[] {
  const args = argumentsOf(item);
  const patch = item.type === 'apply_patch_call' ? patchText(args) : undefined;
  if (patch) return field('patch', patch, 'diff');
  if (item.name === 'run_code' && isObject(args) && Object.keys(args).join() === 'code')
    return field('code', args.code);
  if (asText(args) === '{}') return [];
  return field(item.type === 'tool_search_call' ? 'query' : 'arguments', args);
}

function partText(part: ContentPart): string {
  if (typeof part.text === 'string') return part.text;
  if ('outcome' in part) {
    const { stdout, stderr, outcome } = part as unknown as ShellResult;
    const end = outcome.type === 'timeout' ? '[timed out]' : outcome.exit_code ? `[exit ${outcome.exit_code}]` : '';
    return [stdout, stderr, end].filter(Boolean).join('\n');
  }
  const file = part.filename ?? part.file_url ?? part.file_id;
  const address = asText(part.image_url ?? part.url).replace(/^(data:[^,]*),.*/s, '$1');
  return file || address
    ? `[${part.type ?? 'file'}: ${file ? asText(file) : address}]`
    : asText(part.refusal ?? part.logs ?? part);
}

/** Text, one part or a list of parts. */
function partsOf(label: string, value: unknown, format: Field['format']): Content {
  const texts: string[] = [];
  const images: string[] = [];
  for (const part of [value ?? []].flat()) {
    const address = isObject(part) ? asText(part.image_url ?? part.url) : '';
    if (INLINE_IMAGE.test(address)) images.push(address);
    else texts.push(isObject(part) ? partText(part as ContentPart) : asText(part));
  }
  return { fields: field(label, texts.join('\n'), format), images };
}

function toolNames(tools: unknown, namespace?: string): string[] {
  return listOf<ToolDefinition>(tools).flatMap((tool) =>
    tool.type === 'namespace'
      ? toolNames(tool.tools, tool.name)
      : qualifiedName({ name: tool.name ?? asText(tool.server_label ?? tool.type), namespace }),
  );
}

/** What a message says, or what a call gave. A hosted call holds its own result. */
export function contentOf(item: Item): Content {
  if (isMessage(item)) return partsOf('', item.content, 'prose');
  switch (item.type) {
    case 'reasoning':
      return partsOf('', [...listOf(item.summary), ...listOf(item.content)], 'prose');
    case 'tool_search_output':
    case 'mcp_list_tools':
      return partsOf('loaded', toolNames(item.tools).join(', ') || 'nothing', 'code');
    case 'image_generation_call': {
      const url = `data:image/${asText(item.output_format ?? 'png')};base64,${asText(item.result)}`;
      return partsOf('prompt', [item.revised_prompt ?? [], item.result ? { type: 'image', url } : []].flat(), 'prose');
    }
    default: {
      const result = item.output ?? item.outputs ?? item.results ?? item.reason;
      return item.error ? partsOf('error', item.error, 'code') : partsOf('result', result, 'code');
    }
  }
}

import { configError } from '../errors.ts';
import type { ToolDefinition } from '../items.ts';
import type { JsonObject } from '../json.ts';
import { checkOptions, is, rule, type Rules } from '../options.ts';
import type { HostedTool } from './tool.ts';

function hosted(definition: ToolDefinition, include?: string): HostedTool {
  const settings = include ? { include: [include] } : undefined;
  return { kind: 'hosted', name: definition.type, settings, definition: () => definition };
}

export interface WebSearchOptions {
  /** `country` is a two-letter ISO code, and `timezone` an IANA name. */
  userLocation?: { country?: string; city?: string; region?: string; timezone?: string };
  /** Bare domains, such as `example.com`. */
  allowedDomains?: readonly string[];
  searchContextSize?: 'low' | 'medium' | 'high';
  /** `false` searches cached pages only. */
  externalWebAccess?: boolean;
}

export function webSearchTool(options: WebSearchOptions = {}): HostedTool {
  const rules: Rules<WebSearchOptions> = {
    userLocation: is.object,
    allowedDomains: rule(
      'an array of bare domains, without "https://"',
      (list) => !is.strings(list) && (list as string[]).every((domain) => /^[^\s:]+$/.test(domain)),
    ),
    searchContextSize: is.oneOf('low', 'medium', 'high'),
    externalWebAccess: is.boolean,
  };
  const { userLocation, allowedDomains, searchContextSize, externalWebAccess } = checkOptions(
    'webSearchTool',
    options,
    rules,
  );
  const country = rule('a two-letter code such as "GB"', (code) => typeof code === 'string' && /^[A-Z]{2}$/.test(code));
  const locationRules = { type: is.oneOf('approximate'), country, city: is.text, region: is.text, timezone: is.text };
  if (userLocation) checkOptions('The userLocation of webSearchTool', userLocation, locationRules);
  const definition = {
    type: 'web_search',
    user_location: userLocation && { type: 'approximate', ...userLocation },
    filters: allowedDomains && { allowed_domains: allowedDomains },
    search_context_size: searchContextSize,
    external_web_access: externalWebAccess,
  };
  return hosted(definition, 'web_search_call.action.sources');
}

const COMPARISONS = ['eq', 'ne', 'gt', 'gte', 'lt', 'lte', 'in', 'nin'] as const;

export type AttributeFilter =
  | { type: (typeof COMPARISONS)[number]; key: string; value: string | number | boolean | (string | number)[] }
  | { type: 'and' | 'or'; filters: AttributeFilter[] };

export interface FileSearchOptions {
  vectorStoreIds: readonly string[];
  /** From 1 to 50. */
  maxNumResults?: number;
  filters?: AttributeFilter;
  /** Whether the passages found come back in `sources`. Default true. */
  includeResults?: boolean;
  /** From 0 to 1. Passages that score lower are left out. */
  scoreThreshold?: number;
}

function checkFilter(filter: AttributeFilter): void {
  const where = 'A filter of fileSearchTool';
  if (filter?.type === 'and' || filter?.type === 'or') {
    checkOptions(where, filter, { type: is.text, filters: is.list }, ['filters']).filters.forEach(checkFilter);
  } else {
    checkOptions(where, filter, { type: is.oneOf(...COMPARISONS), key: is.text, value: is.anything }, [
      'type',
      'key',
      'value',
    ]);
  }
}

export function fileSearchTool(options: FileSearchOptions): HostedTool {
  const rules: Rules<FileSearchOptions> = {
    vectorStoreIds: rule('an array of at least one id', (ids) => !is.strings(ids) && (ids as string[]).length > 0),
    maxNumResults: is.integer(1, 50),
    filters: is.object,
    includeResults: is.boolean,
    scoreThreshold: rule('a number from 0 to 1', (score) => typeof score === 'number' && score >= 0 && score <= 1),
  };
  checkOptions('fileSearchTool', options, rules, ['vectorStoreIds']);
  if (options.filters) checkFilter(options.filters);
  const definition = {
    type: 'file_search',
    vector_store_ids: options.vectorStoreIds,
    max_num_results: options.maxNumResults,
    filters: options.filters,
    ranking_options: options.scoreThreshold === undefined ? undefined : { score_threshold: options.scoreThreshold },
  };
  return hosted(definition, options.includeResults === false ? undefined : 'file_search_call.results');
}

/** Either a new container, with a memory limit and files, or the id of an existing one. */
export interface ContainerOptions {
  memoryLimit?: '1g' | '4g' | '16g' | '64g';
  fileIds?: readonly string[];
  container?: string;
}

function newContainer(where: string, options: ContainerOptions): JsonObject {
  const rules = { memoryLimit: is.oneOf('1g', '4g', '16g', '64g'), fileIds: is.strings, container: is.text };
  const { memoryLimit, fileIds, container } = checkOptions(where, options, rules);
  if (container && (memoryLimit || fileIds)) {
    throw configError(`${where}: an existing container has its memory and files already. Pass "container" alone.`);
  }
  return { memory_limit: memoryLimit, file_ids: fileIds };
}

export function codeInterpreterTool(options: ContainerOptions = {}): HostedTool {
  const fresh = newContainer('codeInterpreterTool', options);
  const container = options.container ?? { type: 'auto', ...fresh };
  return hosted({ type: 'code_interpreter', container }, 'code_interpreter_call.outputs');
}

/** A shell in the provider's container. Its commands never run on this machine. */
export function hostedShellTool(options: ContainerOptions = {}): HostedTool {
  const fresh = newContainer('hostedShellTool', options);
  const environment = options.container
    ? { type: 'container_reference', container_id: options.container }
    : { type: 'container_auto', ...fresh };
  return hosted({ type: 'shell', environment });
}

export interface ImageGenerationOptions {
  model?: string;
  size?: 'auto' | `${number}x${number}`;
  quality?: 'auto' | 'low' | 'medium' | 'high';
  outputFormat?: 'png' | 'webp' | 'jpeg';
  background?: 'auto' | 'transparent' | 'opaque';
  /** How many previews, from 0 to 3, a streamed run gets as `partial_image` events. */
  partialImages?: number;
}

export function imageGenerationTool(options: ImageGenerationOptions = {}): HostedTool {
  const rules: Rules<ImageGenerationOptions> = {
    model: is.text,
    size: rule('"auto" or a size such as "1024x1024"', (size) => /^(auto|\d+x\d+)$/.test(size as string)),
    quality: is.oneOf('auto', 'low', 'medium', 'high'),
    outputFormat: is.oneOf('png', 'webp', 'jpeg'),
    background: is.oneOf('auto', 'transparent', 'opaque'),
    partialImages: is.integer(0, 3),
  };
  const { outputFormat, partialImages, ...rest } = checkOptions('imageGenerationTool', options, rules);
  if (rest.background === 'transparent' && outputFormat === 'jpeg') {
    throw configError('imageGenerationTool: JPEG has no transparency. Use "png" or "webp".');
  }
  return hosted({ type: 'image_generation', ...rest, output_format: outputFormat, partial_images: partialImages });
}

/** Lets the model write a program that calls the tools whose `allowedCallers` include `'programmatic'`. */
export const programmaticToolCalling = (): HostedTool => hosted({ type: 'programmatic_tool_calling' });

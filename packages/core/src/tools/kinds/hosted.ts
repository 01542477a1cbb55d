import { toBase64 } from '../../util/base64.ts';
import { configError } from '../../util/errors.ts';
import { isObject, isTooDeep, type JsonObject, toJson } from '../../util/json.ts';
import { checkOptions, is, type Rule, rule, type Rules } from '../../util/options.ts';
import type { ToolDefinition } from '../../wire/items.ts';
import type { HostedTool } from '../tool.ts';

const MAX_CONTAINER_FILES = 50;
/** Each `and` or `or` takes two levels: the object and its list. */
const MAX_FILTER_DEPTH = 50;

/** The definition is a copy, so that what was checked is what is sent. */
function hosted(given: ToolDefinition, include?: string): HostedTool {
  const definition = toJson(given);
  const settings = include ? { include: [include] } : undefined;
  return { kind: 'hosted', name: definition.type, settings, definition: () => definition };
}

const matches = (pattern: RegExp, value: unknown): boolean => typeof value === 'string' && pattern.test(value);

const listMatching = (expected: string, pattern: RegExp, min: number, max: number = Infinity): Rule =>
  rule(
    expected,
    (list) =>
      Array.isArray(list) && list.length >= min && list.length <= max && list.every((it) => matches(pattern, it)),
  );

export interface WebSearchOptions {
  /** `country` is a two-letter ISO code, and `timezone` an IANA name. */
  userLocation?: { country?: string; city?: string; region?: string; timezone?: string };
  /** Bare domains, such as `example.com`. */
  allowedDomains?: readonly string[];
  searchContextSize?: 'low' | 'medium' | 'high';
  /** `false` searches cached pages only. */
  externalWebAccess?: boolean;
}

export function isTimeZone(timeZone: unknown): boolean {
  try {
    return typeof timeZone === 'string' && Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const WEB_SEARCH_RULES: Rules<WebSearchOptions> = {
  userLocation: is.object,
  // An empty list could be read as "no domain" or as "no filter".
  allowedDomains: listMatching('an array of at least one bare domain, without "https://"', /^[^\s:]+$/, 1),
  searchContextSize: is.oneOf('low', 'medium', 'high'),
  externalWebAccess: is.boolean,
};

const LOCATION_RULES = {
  type: is.oneOf('approximate'),
  country: rule('a two-letter code in capitals, such as "GB"', (code) => matches(/^[A-Z]{2}$/, code)),
  city: is.text,
  region: is.text,
  timezone: rule('an IANA name such as "Europe/London"', isTimeZone),
};

/** Lets the model search the web. The result has `citations` and `sources`. */
export function webSearchTool(options: WebSearchOptions = {}): HostedTool {
  checkOptions('webSearchTool', options, WEB_SEARCH_RULES);
  const { userLocation, allowedDomains, searchContextSize, externalWebAccess } = options;
  if (userLocation) checkOptions('The userLocation of webSearchTool', userLocation, LOCATION_RULES);
  const definition = {
    type: 'web_search',
    user_location: userLocation && { ...userLocation, type: 'approximate' },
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

const isScalar = (value: unknown): boolean => typeof value === 'string' || Number.isFinite(value);
const FILTER_TYPE = is.oneOf(...COMPARISONS, 'and', 'or');
const FILTER_LIST = rule('an array of at least one filter', (list) => Array.isArray(list) && list.length > 0);
const ONE_VALUE = rule('a string, a number or a boolean', (value) => isScalar(value) || typeof value === 'boolean');
const VALUE_LIST = rule('an array of strings or numbers', (list) => Array.isArray(list) && list.every(isScalar));

function checkFilter(filter: AttributeFilter): void {
  const where = 'A filter of fileSearchTool';
  if (filter?.type === 'and' || filter?.type === 'or') {
    checkOptions(where, filter, { type: FILTER_TYPE, filters: FILTER_LIST }, ['filters']).filters.forEach(checkFilter);
  } else {
    const value = filter?.type === 'in' || filter?.type === 'nin' ? VALUE_LIST : ONE_VALUE;
    checkOptions(where, filter, { type: FILTER_TYPE, key: is.text, value }, ['type', 'key', 'value']);
  }
}

/** Lets the model search files in the provider's vector stores. The result has `citations` and `sources`. */
export function fileSearchTool(options: FileSearchOptions): HostedTool {
  const rules: Rules<FileSearchOptions> = {
    vectorStoreIds: listMatching('an array of at least one id', /./, 1),
    maxNumResults: is.integer(1, 50),
    filters: rule(
      `an object, nested at most ${MAX_FILTER_DEPTH} levels deep`,
      (filter) => isObject(filter) && !isTooDeep(filter, MAX_FILTER_DEPTH * 2),
    ),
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
  const rules: Rules<ContainerOptions> = {
    memoryLimit: is.oneOf('1g', '4g', '16g', '64g'),
    fileIds: listMatching(`an array of at most ${MAX_CONTAINER_FILES} ids`, /./, 0, MAX_CONTAINER_FILES),
    container: rule('the id of a container', (id) => matches(/./, id)),
  };
  const { memoryLimit, fileIds, container } = checkOptions(where, options, rules);
  if (container && (memoryLimit || fileIds)) {
    throw configError(`${where}: an existing container has its memory and files already. Pass "container" alone.`);
  }
  return { memory_limit: memoryLimit, file_ids: fileIds };
}

/** Lets the model run Python in the provider's container. The result has `codeExecutions`. */
export function codeInterpreterTool(options: ContainerOptions = {}): HostedTool {
  const fresh = newContainer('codeInterpreterTool', options);
  const container = options.container ?? { type: 'auto', ...fresh };
  return hosted({ type: 'code_interpreter', container }, 'code_interpreter_call.outputs');
}

/** A skill that was uploaded to the provider, or one given here as a zip file. */
export type HostedSkill =
  { id: string; version?: string } | { name: string; description: string; zip: Uint8Array | string };

export interface HostedShellOptions extends ContainerOptions {
  skills?: readonly HostedSkill[];
  /** What the container may reach: nothing, or these domains. By default, what the provider's settings say. */
  networkPolicy?: 'disabled' | { allowedDomains: readonly string[] };
}

const MAX_HOSTED_SKILLS = 200;

function wireSkill(skill: HostedSkill): JsonObject {
  const where = 'A skill of hostedShellTool';
  if (isObject(skill) && 'id' in skill) {
    const { id, version } = checkOptions(where, skill, { id: is.text, version: is.text }, ['id']);
    return { type: 'skill_reference', skill_id: id, version };
  }
  const isZip = rule(
    'the bytes of a zip file, or their base64',
    (it) => it instanceof Uint8Array || (typeof it === 'string' && it.startsWith('UEs')),
  );
  const { name, description, zip } = checkOptions(where, skill, { name: is.text, description: is.text, zip: isZip }, [
    'name',
    'description',
    'zip',
  ]);
  return {
    type: 'inline',
    name,
    description,
    source: { type: 'base64', media_type: 'application/zip', data: typeof zip === 'string' ? zip : toBase64(zip) },
  };
}

function wireNetwork(policy: HostedShellOptions['networkPolicy']): JsonObject | undefined {
  if (policy === undefined || policy === 'disabled') return policy && { type: 'disabled' };
  const rules = { allowedDomains: WEB_SEARCH_RULES.allowedDomains };
  return {
    type: 'allowlist',
    allowed_domains: checkOptions('The networkPolicy of hostedShellTool', policy, rules, ['allowedDomains'])
      .allowedDomains,
  };
}

/** A shell in the provider's container. Its commands never run on this machine. */
export function hostedShellTool(options: HostedShellOptions = {}): HostedTool {
  const { skills, networkPolicy, ...container } = options ?? {};
  const fresh = newContainer('hostedShellTool', container);
  const isSkillList = rule(
    `an array of at most ${MAX_HOSTED_SKILLS} skills`,
    (it) => Array.isArray(it) && it.length <= MAX_HOSTED_SKILLS,
  );
  checkOptions('hostedShellTool', { skills }, { skills: isSkillList });
  if (options.container && (skills ?? networkPolicy))
    throw configError(
      'hostedShellTool: an existing container has its skills and network already. Pass "container" alone.',
    );
  const environment = options.container
    ? { type: 'container_reference', container_id: options.container }
    : { type: 'container_auto', ...fresh, skills: skills?.map(wireSkill), network_policy: wireNetwork(networkPolicy) };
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

/** Lets the model make images. The result has `images`. */
export function imageGenerationTool(options: ImageGenerationOptions = {}): HostedTool {
  const rules: Rules<ImageGenerationOptions> = {
    model: is.text,
    size: rule('"auto" or a size such as "1024x1024"', (size) => matches(/^(auto|[1-9]\d*x[1-9]\d*)$/, size)),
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

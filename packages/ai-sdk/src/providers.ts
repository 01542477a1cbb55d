// What is known about each provider and family of models, with where it is known from.
import type { MediaRules, ProviderRules, SchemaRules } from 'turnloop/model-kit';
import type { AiSdkModel } from './spec.ts';

export interface Profile {
  /** The provider's name in OpenTelemetry's registry, `gen_ai.provider.name`. */
  provider: string;
  media: MediaRules;
  tools: NonNullable<ProviderRules['tools']>;
  output: NonNullable<ProviderRules['output']>;
  /** The ids that a call may have. Others are replaced by nine letters and digits. */
  callIds: RegExp;
  /** What a tool's result may hold beside text. The rest follows in a user message. */
  mediaInResults?: 'all' | 'images';
  /** How caching is asked for: by one field of the request, or by a mark on messages. */
  cache?: 'request' | 'cacheControl' | 'cachePoint';
  /** Caching has to be turned on, since the model may refuse it. */
  cacheIsOptIn?: boolean;
  /** Reasoning is refused when anything before it differs from when it was written. */
  bindsReasoning?: boolean;
  /** Calls and results are lost in a request that offers no tools. */
  callsNeedTools?: boolean;
  /** A result may not be blank, and a message with a file must have text too. */
  needsText?: boolean;
  /** A file's name may have only ASCII letters, digits, hyphens, brackets and single spaces. */
  plainFileNames?: boolean;
  /** Only the assistant may speak after a tool's result. */
  assistantFollowsResults?: boolean;
  /** The files that the model made are sent back to it. */
  takesOwnFiles?: boolean;
  /** Reasoning may come at the start of the text, between `<think>` tags. */
  thinkTags?: boolean;
}

const WEB_IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const PDF = 'application/pdf';
const TEXT_ONLY: MediaRules = { types: [] };
const MIB = 1024 * 1024;
const asBase64 = (bytes: number): number => Math.floor((bytes * 4) / 3);

/** Servers check patterns with Python's `re` or with RE2. The first has no `\p{…}`, and neither has `\u{…}`. */
const PORTABLE: SchemaRules = { refusedPatterns: /\\[pPu]\{|\(\?<[A-Za-z_]/ };

/** Anything may be tried on an unknown provider. What it refuses is then replaced by a note. */
const UNKNOWN: Omit<Profile, 'provider'> = {
  media: { types: ['*/*'] },
  tools: PORTABLE,
  output: PORTABLE,
  callIds: /^[\w-]+$/,
  thinkTags: true,
};

// Sizes and counts: https://platform.claude.com/docs/en/build-with-claude/vision. The request's limit is 32 MB.
const CLAUDE_MEDIA: MediaRules = {
  types: [...WEB_IMAGES, PDF],
  maxImageLength: 5 * MIB,
  maxImageSide: 8000,
  maxImages: 100,
  manyImages: { over: 20, maxSide: 2000 },
  maxTotalLength: 28_000_000,
};
// The API's error, "Property keys should match pattern", as quoted in github.com/anthropics/claude-code/issues/79418.
const CLAUDE_SCHEMAS: SchemaRules = { ...PORTABLE, propertyNames: /^[\w.-]{1,64}$/ };

// llama.cpp serves Anthropic's API too, and turns a schema into a grammar. As seen on that server, most patterns and
// large maximums break the grammar, and a forced call is then not made.
const GRAMMAR_SCHEMAS: SchemaRules = {
  ...CLAUDE_SCHEMAS,
  refusedPatterns: /./,
  refusedKeywords: /^max(Length|Items)$/,
};

// https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Message.html, and the types and URLs that
// @ai-sdk/amazon-bedrock converts.
const BEDROCK_MEDIA: MediaRules = {
  types: [
    ...WEB_IMAGES,
    PDF,
    'application/msword',
    'application/vnd.ms-excel',
    'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
    'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  ],
  urls: /^s3:/,
  urlTypes: WEB_IMAGES,
  maxImageLength: asBase64(3.75 * MIB),
  maxFileLength: asBase64(4.5 * MIB),
  maxImageSide: 8000,
  maxImages: 20,
  maxFiles: 5,
};
const NOVA_VIDEOS = ['video/mp4', 'video/mpeg', 'video/quicktime', 'video/webm', 'video/x-matroska', 'video/x-flv'];

/** Rows are matched against `provider modelId specificationVersion`. Each that fits overrides those before it. */
const ROWS: [RegExp, Partial<Profile>][] = [
  [/^groq\b/, { provider: 'groq' }],
  [/^cohere\b/, { provider: 'cohere' }],
  [/^perplexity\b/, { provider: 'perplexity' }],
  [/^deepseek\b/, { provider: 'deepseek' }],
  [/^xai\b/, { provider: 'x_ai' }],
  // Mistral's errors: "must be a-z, A-Z, 0-9, with a length of 9" and "Unexpected role 'user' after role 'tool'".
  [/^mistral\b/, { provider: 'mistral_ai', callIds: /^[a-zA-Z\d]{9}$/, assistantFollowsResults: true }],

  // OpenAI's request schemas. @ai-sdk/openai asks for strict output, which takes no quote or line break in a literal.
  [/^openai\./, { provider: 'openai' }],
  [/^azure\./, { provider: 'azure.ai.openai' }],
  [
    /^(openai|azure)\./,
    {
      media: { types: [...WEB_IMAGES, PDF, 'audio/wav', 'audio/mpeg'], maxImageLength: 20_971_000 },
      output: { ...PORTABLE, refusedLiterals: /["\n]/, strictOnly: true },
      callIds: /^[\w-]{1,40}$/,
    },
  ],

  [/^google\./, { provider: 'gcp.gemini' }],
  [
    /^(google|vertex)\S* \S*gemini/i,
    {
      // https://docs.cloud.google.com/vertex-ai/generative-ai/docs/multimodal/image-understanding. Sizes differ from
      // model to model, so they are left to the provider's refusal.
      media: {
        types: ['image/png', 'image/jpeg', 'image/webp', 'image/heic', 'image/heif', PDF, 'audio/*', 'video/*'],
        urls: /^(https?|gs):/,
        // `supportedUrls` in @ai-sdk/google.
        urlTypes: ['image/png', 'image/jpeg', 'image/webp', PDF, 'application/json', 'text/*', 'audio/*', 'video/*'],
      },
      // The API's error, "Invalid function name. Must start with a letter or an underscore", as quoted in
      // github.com/google-gemini/gemini-cli/issues/2966.
      tools: { ...PORTABLE, toolNames: /^[A-Za-z_]/ },
      takesOwnFiles: true,
      thinkTags: false,
    },
  ],

  // Claude by any route, and other models behind Anthropic's API. Gateways pass `cacheControl` on.
  // Unions: https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules. An output may go as
  // a tool, so the rule for names holds for it too.
  [
    /anthropic|claude/,
    {
      media: CLAUDE_MEDIA,
      tools: CLAUDE_SCHEMAS,
      output: { ...CLAUDE_SCHEMAS, maxUnions: 16, maxOptional: 24 },
      cache: 'cacheControl',
    },
  ],
  [/claude/, { thinkTags: false }],
  [/^anthropic\S* (?!.*claude)/, { tools: GRAMMAR_SCHEMAS, output: GRAMMAR_SCHEMAS }],
  [/^\S*anthropic.* v4$/, { mediaInResults: 'all' }],
  [/^anthropic\b/, { provider: 'anthropic' }],
  // Older versions of the provider's package have no `cacheControl` for a whole request.
  [/^anthropic\.messages claude.* v4$/, { cache: 'request' }],
  // Bedrock and Vertex AI fetch nothing for Claude: the same page on vision.
  [/^\S*(bedrock|vertex)\S*anthropic/i, { media: { ...CLAUDE_MEDIA, urlTypes: [], maxTotalLength: 18_000_000 } }],
  // Fable and Mythos from 5.1, and the others from 5.5: https://platform.claude.com/docs/build-with-claude/preserved-thinking
  [/claude-((fable|mythos)-5[-.][1-9]|[a-z]+-5[-.][5-9]|[a-z]+-[6-9])(?!\d)/, { bindsReasoning: true }],

  [/^(google\.?)?vertex/i, { provider: 'gcp.vertex_ai' }],
  [/^(amazon-)?bedrock/, { provider: 'aws.bedrock' }],
  // The Converse API. @ai-sdk/amazon-bedrock deletes calls and results from a prompt that has no tools.
  [
    /^amazon-bedrock /,
    {
      media: BEDROCK_MEDIA,
      tools: CLAUDE_SCHEMAS,
      callIds: /^[\w-]{1,64}$/,
      cache: 'cachePoint',
      cacheIsOptIn: true,
      callsNeedTools: true,
      needsText: true,
      // Bedrock's error: "The name can't contain more than one consecutive whitespace character".
      plainFileNames: true,
    },
  ],
  [/^amazon-bedrock \S*(claude|nova|arn:)\S* v4$/, { mediaInResults: 'images' }],
  // Bedrock's error for these: "Conversation blocks and tool result blocks cannot be provided in the same turn".
  [/^amazon-bedrock \S*(meta|mistral)\./, { assistantFollowsResults: true }],
  [
    /^amazon-bedrock \S*(nova|arn:(?!\S*claude))/,
    {
      media: {
        ...BEDROCK_MEDIA,
        types: [...BEDROCK_MEDIA.types, ...NOVA_VIDEOS],
        urlTypes: [...WEB_IMAGES, 'video/*'],
      },
    },
  ],
  // Other models answer a cache point with an error, and Nova does in some places:
  // github.com/earendil-works/pi/issues/2053.
  [/^amazon-bedrock \S*claude-(?!v2|instant|3-(opus|sonnet|haiku|5-sonnet))/, { cacheIsOptIn: false }],

  [/deepseek[-./](chat|reasoner|r1|v3)|gpt-oss|gpt-3\.5|\bo[13]-mini|nova-micro/, { media: TEXT_ONLY }],
];

export function profileOf({ provider, modelId, specificationVersion }: AiSdkModel): Profile {
  const key = `${provider} ${modelId} ${specificationVersion}`;
  const rows = ROWS.filter(([pattern]) => pattern.test(key)).map(([, row]) => row);
  return Object.assign({ provider, ...UNKNOWN }, ...rows) as Profile;
}

/** What a provider's own reason for stopping means, where the AI SDK's unified reason does not tell. */
export const STOP_REASONS = {
  /** Anthropic. */
  paused: /^(pause_turn|compaction)$/,
  /** Anthropic and Bedrock. */
  overflow: /^model_context_window_exceeded$/,
  /** Gemini and Bedrock. The next attempt is usually whole. */
  malformed: /^(malformed_|unexpected_tool_call)/i,
};

/** Anthropic's answer to reasoning that it will not take back. */
export const REFUSED_REASONING =
  /invalid `?(signature|data)`? in `?(redacted_)?thinking|thinking`? blocks.*cannot be modified/i;

/** It opens each of Anthropic's streams, and is never sent back. */
export const STREAM_MARKER = 'anthropic.message_start';

// What each kind of server asks of a request. Replies are read in the same way from all of them.
// "owner/repo#n" is an issue or a pull request on GitHub.
import type { MediaRules, SchemaRules } from 'turnloop/model-kit';
import type { ModelFacts } from './models.ts';

export type Api = 'responses' | 'chat';
export type DialectName = 'openai' | 'deepseek' | 'gemini' | 'llama.cpp' | 'mistral' | 'ollama';

export interface Dialect {
  name: DialectName;
  media: MediaRules;
  schemas: SchemaRules;
  /** The ids that it takes for calls which another model made. */
  callIds: RegExp;
  tokenLimitField: 'max_completion_tokens' | 'max_tokens';
  /** It takes one system message, at the start, and reads an assistant's last message as text to be continued. */
  hasChatTemplate: boolean;
  takesEncryptedReasoning: boolean;
  /** It can enforce JSON, but no schema. */
  hasJsonModeOnly?: boolean;
  /** With an output schema, it refuses tools or never calls them. */
  schemaExcludesTools?: boolean;
  /** It refuses an id that it has seen before, or that does not fit `callIds`, even one of its own. */
  checksEveryId?: boolean;
  /** Only the assistant may follow a tool's result. */
  needsReplyAfterResult?: boolean;
  /** What a message with calls must have beside them, if it has none of its own. */
  needsBesideCalls?: 'reasoning_content' | 'thought_signature';
}

/** OpenAI's guide to images. */
const IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
export const TEXT_ONLY: MediaRules = { types: [] };

/** The lengths are those of OpenAI's OpenAPI document, less room for the start of a data URL. */
const OPENAI_MEDIA: MediaRules = {
  types: [...IMAGES, 'application/pdf'],
  urlTypes: IMAGES,
  fileIds: true,
  maxImageLength: 20_971_520 - 32,
  maxFileLength: 73_400_320 - 128,
};

const TEXT_FILES = ['text/*', 'application/json', 'application/xml'];
const DOCUMENTS = [
  'application/rtf',
  'application/msword',
  'application/vnd.ms-excel',
  'application/vnd.ms-powerpoint',
  'application/vnd.oasis.opendocument.text',
  'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  'application/vnd.openxmlformats-officedocument.presentationml.presentation',
];

/** On the Responses API, OpenAI also reads documents, and fetches files. The type of a URL's document is not known. */
const RESPONSES_MEDIA: MediaRules = {
  ...OPENAI_MEDIA,
  types: [...OPENAI_MEDIA.types, ...DOCUMENTS],
  urlTypes: [...OPENAI_MEDIA.types, ...DOCUMENTS, ...TEXT_FILES, 'application/octet-stream'],
};
/** OpenAI's code interpreter can open a text file only if it stays a file. Other servers get its text. */
const OWN_RESPONSES_MEDIA: MediaRules = { ...RESPONSES_MEDIA, types: [...RESPONSES_MEDIA.types, ...TEXT_FILES] };

const OPENAI: Dialect = {
  name: 'openai',
  media: OPENAI_MEDIA,
  schemas: {
    // Lookaround (vercel/ai#21037), and what Python's `re` cannot compile (BerriAI/litellm#40485).
    refusedPatterns: /\(\?<|\(\?[=!]|(?<!\\)(\\\\)*\\([pPu]\{|k<|c[A-Za-z])|\[\^\]/,
    // '" is not allowed in string literals for structured outputs (strict=true)', and the same of a line break.
    // oxlint-disable-next-line no-control-regex
    refusedLiterals: /["\\\0-\x1f]/,
  },
  callIds: /^[\w-]{1,40}$/,
  tokenLimitField: 'max_completion_tokens',
  // Qwen's template raises "System message must be at the beginning", on whichever server it runs.
  hasChatTemplate: true,
  takesEncryptedReasoning: true,
};

const COMPATIBLE: Dialect = { ...OPENAI, tokenLimitField: 'max_tokens' };

const DIALECTS: Record<DialectName, Dialect> = {
  openai: OPENAI,
  deepseek: {
    ...COMPATIBLE,
    name: 'deepseek',
    // "unknown variant `image_url`, expected `text`".
    media: TEXT_ONLY,
    // "This response_format type is unavailable now".
    hasJsonModeOnly: true,
    // earendil-works/pi#3636.
    needsBesideCalls: 'reasoning_content',
  },
  gemini: {
    ...COMPATIBLE,
    name: 'gemini',
    media: { ...OPENAI_MEDIA, types: [...OPENAI_MEDIA.types, 'image/heic', 'image/heif'] },
    // earendil-works/pi#6733.
    needsBesideCalls: 'thought_signature',
  },
  // Seen on the server itself, in test/real-server. llama-cpp.ts has what cannot be said as data.
  'llama.cpp': {
    ...COMPATIBLE,
    name: 'llama.cpp',
    media: { types: ['image/png', 'image/jpeg', 'image/gif', 'image/bmp'] },
    schemas: {},
    schemaExcludesTools: true,
  },
  mistral: {
    ...COMPATIBLE,
    name: 'mistral',
    callIds: /^[a-zA-Z0-9]{9}$/,
    checksEveryId: true,
    needsReplyAfterResult: true,
  },
  ollama: {
    ...COMPATIBLE,
    name: 'ollama',
    media: { types: IMAGES },
    // ollama/ollama#13750.
    schemaExcludesTools: true,
  },
};

export const DIALECT_NAMES: readonly DialectName[] = Object.keys(DIALECTS) as DialectName[];

/** What a refusal teaches about a server or a deployment whose name did not tell. */
export const LESSONS: [RegExp, Partial<Dialect>][] = [
  // Groq, and Gemini before version 3.
  [/json mode cannot be combined with tool|function calling with a response mime type/i, { schemaExcludesTools: true }],
  [/response_format type is unavailable/i, { hasJsonModeOnly: true }],
  [/encrypted content is not supported/i, { takesEncryptedReasoning: false }],
  [/system message must be at the beginning/i, { hasChatTemplate: true }],
];

export function guessDialect(model: string, { hostname, port }: URL): DialectName {
  if (port === '11434') return 'ollama';
  if (model.endsWith('.gguf')) return 'llama.cpp';
  if (hostname.endsWith('mistral.ai') || /^(mistralai\/|open-)?(mi[sx]|minis|magis|codes|devs|pix)tral/i.test(model))
    return 'mistral';
  if (hostname.endsWith('deepseek.com') || /^deepseek-(chat|reasoner|v\d)/.test(model)) return 'deepseek';
  return hostname.endsWith('googleapis.com') && model.includes('gemini') ? 'gemini' : 'openai';
}

/** The rules for one model on one API of one server. */
export function dialectFor(name: DialectName, model: ModelFacts, api: Api): Dialect {
  const dialect = { ...DIALECTS[name], takesEncryptedReasoning: model.takesEncryptedReasoning };
  if (name === 'openai' && model.isOpenAI) dialect.hasChatTemplate = false;
  if (name === 'openai' && api === 'responses') dialect.media = model.isOpenAI ? OWN_RESPONSES_MEDIA : RESPONSES_MEDIA;
  if (!model.takesImages) dialect.media = TEXT_ONLY;
  return dialect;
}

// What a provider's error means. Every model's errors are read by the one table here.
import { isObject } from '../util/json.ts';
import { ProviderError, type ProviderErrorDetails } from './errors.ts';

/**
 * - `overflow`: the request does not fit the context window, so the history is shortened.
 * - `account`: a spent quota, a bad key or an unknown model. Asking again is useless, but the next model may answer.
 * - `transient`: the same request may succeed later.
 * - `input`: something in the messages or tool results is refused, and would be refused in every later request.
 */
type ErrorClass = 'overflow' | 'account' | 'transient' | 'input';

export const ABOUT_MEDIA: RegExp = /image|\bfile|\bmedia|\bpdf\b|\bdocument(?!ation)|base64|download/i;

/** Matched against an error's code and innermost message, whatever its status. The first row that fits decides. */
const WORDING: [ErrorClass, RegExp][] = [
  // A limit by the minute may link to a page on usage limits or quotas.
  ['transient', /^(?!.*insufficient_quota).*(\bper (min|sec)|\b[TR]PM\b|retry in \d)/is],
  // OpenAI's and Azure's codes, which most compatible servers copy.
  [
    'account',
    /insufficient_quota|billing_(hard_limit|not_active|error)|invalid_api_key|model_not_found|DeploymentNotFound/i,
  ],
  // Anthropic, DeepSeek, OpenRouter, xAI and Together when the money is gone.
  [
    'account',
    /credit[ _]balance|insufficient[ _](balance|credits|funds)|(more|available|enough) credits|(usage|spending) limits?\b/i,
  ],
  // Anthropic, Gemini, LiteLLM and DashScope about an account that may not be used.
  ['account', /organization has been disabled|location is not supported|budget has been exceeded|\barrearage/i],
  // Gemini, xAI, Anthropic and Bedrock about keys.
  [
    'account',
    /api[ _-]?key[ _](is )?(not valid|invalid|expired)|(incorrect|invalid) (x-)?api[ _-]?key|authentication_error|security token/i,
  ],
  // Bedrock, OpenRouter, Groq, Mistral, DeepSeek and Ollama about models.
  [
    'account',
    /model identifier is invalid|not a valid model|model_decommissioned|(invalid|unknown)[ _]model\b|access to the model|on-demand throughput|\bmodel( \S+)? (does ?n.t|does not|not|is not|was not) (exist|found)/i,
  ],
  // Gateways, which put the same in words of their own.
  [
    'account',
    /(expired|revoked)[ _]key|api[ _-]?key[ _]not[ _]found|budget[ _]exceeded|enable billing|model_not_(supported|available)|unsupported[ _]model\b/i,
  ],
  // A limit on tokens per minute reads like an overflow, so it comes first. Bedrock says "please wait".
  [
    'transient',
    /rate[ _]?limit|tokens per min|please wait|throttl|too[ _]many[ _]requests|resource_exhausted|slow_down/i,
  ],
  // OpenAI, vLLM, llama.cpp, Mistral, Anthropic, Bedrock, xAI, Gemini, Moonshot, TGI and Groq, in that order.
  [
    'overflow',
    /context[ _](length|window|size|limit)|maximum (context|model length)|prompt (is )?too long|input (is )?too long|too many (input |total text )?(tokens|bytes)|maximum prompt length|exceeds the (maximum number of tokens|token limit)|exceeded model token limit|`inputs` tokens \+|reduce the length of the (messages|prompt)/i,
  ],
  // DashScope, Zhipu, OpenAI without its code, Copilot and Vertex, OpenRouter and LiteLLM.
  [
    'overflow',
    /range of input length|prompt exceeds max length|input tokens exceed|(input|prompt) token count|maximum allowed input length|ContextWindowExceeded/i,
  ],
  // vLLM and TGI in other versions, GitHub Models, Volcengine and SGLang. vLLM may only say that no room is left for an answer.
  [
    'overflow',
    /prompt \(\d+ tokens\) is too long|must have less than \d+ tokens|tokens_limit_reached|exceed max message tokens|input length \(\d+ tokens\) exceeds|max_tokens must be at least 1, got -\d/i,
  ],
  [
    'transient',
    /overloaded|server_error|internal_?(server_?)?(error|exception)|(^|\W)api_error|unavailable_?(error|exception)|^UNAVAILABLE|timeout_error|vector_store_timeout|model(stream|timeout|notready)\w*exception|conversation_locked/i,
  ],
  ['input', ABOUT_MEDIA],
  ['input', /invalid_prompt|content.(policy|filter)|too long|above_max_length/i],
];

/** How a transient error reads inside a stream, where it has no status and often no code. */
const TRANSIENT_IN_STREAM =
  /internal (server )?error|(service|temporarily)[ _]unavailable|bad gateway|error (occurred )?while processing your request|timed out|(idle|gateway|request) timeout|deadline.(exceeded|expired)|connection (lost|reset)|at capacity|high demand|is busy/i;

/** An error that names one of these is about the agent's configuration, even if it speaks of files or of length. */
const ABOUT_SETTINGS = /schema|\btools?\b(?![ _-]?(result|output|message))/i;
/** The request's field that an error quotes, as in "Invalid 'metadata.tenant': string too long". */
const QUOTED_FIELD = /(?:invalid|unknown|unsupported)[ \w]*?:? ['"`]([\w.[\]]+)['"`]/i;
const INPUT_FIELD =
  /^(input|messages|contents?|prompt|images?|image_url|files?|file_(id|data|url)|filename)\b|\.(content|output)\b/;
const SETTING_NAME =
  /\b(metadata|instructions|prompt_cache_key|safety_identifier|service_tier|user_id|stop_sequences|temperature|top_[pk]|budget_tokens|tool_choice|response_format)\b/i;

/** The words in such a link say nothing about this request. */
const LINK_TO_DOCS = /https?:\/\/(docs\.|[^\s/]{1,100}\/(\w+\/)?docs\/)\S*/g;

function isAboutInput(text: string): boolean {
  const field = QUOTED_FIELD.exec(text)?.[1];
  return field === undefined ? !ABOUT_SETTINGS.test(text) && !SETTING_NAME.test(text) : INPUT_FIELD.test(field);
}

/** OpenAI's words for a spent quota. With status 429 and another code, Gemini uses them for a limit by the minute. */
const SPENT_QUOTA = /exceeded your current quota/i;

function classOf(code: string | undefined, message: string): ErrorClass | undefined {
  const kind = WORDING.find(([, wording]) => wording.test(`${code ?? ''} ${message}`.trim()))?.[0];
  // A setting such as `search_context_size` only reads like a full context.
  if (kind === 'overflow' && /context/.test(QUOTED_FIELD.exec(message)?.[1] ?? '')) return undefined;
  return kind ?? (SPENT_QUOTA.test(message) ? 'account' : undefined);
}

/** Whether a request was refused for what its messages or tool results hold, rather than for its settings. */
export function isContentRefusal(error: unknown): boolean {
  if (!(error instanceof ProviderError)) return false;
  const { status, providerCode, message, contextOverflow } = error;
  if (contextOverflow || status === 413) return true;
  const said = message.replace(LINK_TO_DOCS, '');
  return [400, 415, 422].includes(status!) && classOf(providerCode, said) === 'input' && isAboutInput(said);
}

/** A request that is wrong in itself would be wrong for the next model too. */
export const mayTryNextModel = ({ contextOverflow, status, providerCode, message }: ProviderError): boolean =>
  !contextOverflow && ((status !== 400 && status !== 422) || classOf(providerCode, message) === 'account');

const MAX_WRAPPINGS = 8;
const MAX_REASON_LENGTH = 2_000;

function jsonWithin(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}

/** Gateways and SDKs wrap the provider's error in their own, as an object or as JSON inside their message. */
function unwrap(body: unknown): { message: string; codes: string[]; wrapping: string } {
  let message: string | undefined;
  /** What was said before each piece of JSON. */
  let wrapping = '';
  const codes: string[] = [];
  let node = body;
  for (let depth = 0; depth < MAX_WRAPPINGS && node; depth++) {
    if (Array.isArray(node)) node = node[0];
    else if (typeof node === 'string') {
      [message, node] = [node, jsonWithin(node)];
      if (node) wrapping += message.slice(0, Math.min(message.indexOf('{'), MAX_REASON_LENGTH));
    } else if (isObject(node)) {
      const { code, type, status, error, metadata, detail } = node;
      for (const it of [code, type, typeof status === 'string' && status])
        if ((typeof it === 'string' && it !== 'error') || typeof it === 'number') codes.push(String(it));
      const said = node.message ?? node.Message ?? node.msg;
      if (typeof said === 'string') message = said;
      node = (isObject(metadata) && metadata.raw) || (isObject(error) || !said ? error : said) || detail;
    } else break;
  }
  return { message: (message ?? JSON.stringify(body) ?? '').slice(0, MAX_REASON_LENGTH), codes, wrapping };
}

/** A failed reply, as `classifyError` takes it. */
export interface FailedReply {
  /** The HTTP status. Leave it out for an error inside a reply whose status was 200. */
  status?: number | undefined;
  /** The error as the provider sent it: JSON, parsed or not, or plain text. */
  body: unknown;
  header?: ((name: string) => string | undefined) | undefined;
}

/**
 * Finds the innermost reason in a provider's error, and what the runner should do about it.
 *
 * @example
 * const { message, ...details } = classifyError({ status: reply.status, body: await reply.text() });
 * throw new ProviderError(message, { provider: 'acme', ...details });
 */
export function classifyError(reply: FailedReply): Omit<ProviderErrorDetails, 'provider'> & { message: string } {
  const { status, body, header = () => undefined } = reply;
  const { message, codes, wrapping } = unwrap(body);
  // Inside a stream, a gateway gives the status as the error's code.
  const effective = status ?? Number(codes.find((code) => /^[45]\d\d$/.test(code)));
  const isTransientInStream = !effective && TRANSIENT_IN_STREAM.test(`${codes.join(' ')} ${message}`);
  const kind =
    classOf(codes.join(' '), message) ??
    classOf(undefined, wrapping) ??
    (isTransientInStream ? 'transient' : undefined);
  const contextOverflow = kind === 'overflow' && effective !== 429;
  const isTransientStatus = effective >= 500 || [408, 409, 429].includes(effective);
  const isTransient = isTransientStatus
    ? kind !== 'account' && !contextOverflow
    : kind === 'transient' && ![401, 402, 403, 404, 413].includes(effective);
  const advice = header('x-should-retry');
  const [, amount, unit] = /(?:try again|retry) in ([\d.]+) ?(ms|s)/i.exec(message) ?? [];
  return {
    message,
    status,
    providerCode: codes[0],
    contextOverflow,
    retryable: advice === 'true' || (advice !== 'false' && isTransient),
    retryAfterMs: retryAfterMs(header) ?? (amount ? Number(amount) * (unit === 's' ? 1000 : 1) : undefined),
    ...(status === undefined ? { failed: true } : { unprocessed: status < 500 && status !== 408 && status !== 424 }),
  };
}

/** The wait, in milliseconds, that a reply's `Retry-After` or `retry-after-ms` header asks for. */
export function retryAfterMs(header: (name: string) => string | undefined): number | undefined {
  const after = header('retry-after') ?? '';
  const candidates = [
    parseFloat(header('retry-after-ms') ?? ''),
    after ? Number(after) * 1000 : NaN,
    // Every form of an HTTP date is in GMT, though one does not say so.
    /\d\d:\d\d:\d\d/.test(after) ? Date.parse(after.replace(/( GMT)?$/, ' GMT')) - Date.now() : NaN,
  ];
  const ms = candidates.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(ms, 0);
}

// What is read from a provider's refusal.
import { ProviderError } from '../errors.ts';

const OVERFLOW =
  /context[ _](length|window|size)|maximum context|prompt is too long|too many (input )?tokens|exceeds the (maximum number of tokens|token limit)/i;

/** Whether an error's code or message says that the request did not fit the context window. */
export const isContextOverflow = (text: string): boolean => OVERFLOW.test(text);

const CONTENT =
  /image|\bfile|\bmedia|base64|download|invalid_prompt|content.(policy|filter)|too long|above_max_length/i;

/** Whether a request was refused for what its messages or tool results hold, rather than for its settings. */
export const isContentRefusal = (error: unknown): boolean =>
  error instanceof ProviderError &&
  (error.contextOverflow ||
    error.status === 413 ||
    (error.status === 400 &&
      !/schema|\btools?\b/i.test(error.message) &&
      CONTENT.test(`${error.providerCode} ${error.message}`)));

/** The wait that a reply's headers ask for. */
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

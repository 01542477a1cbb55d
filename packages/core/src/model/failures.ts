// What every adapter reads from a provider's refusal.

const OVERFLOW =
  /context[ _](length|window|size)|maximum context|prompt is too long|too many (input )?tokens|exceeds the (maximum number of tokens|token limit)/i;

/** Whether an error's code or message says that the request did not fit the context window. */
export const isContextOverflow = (text: string): boolean => OVERFLOW.test(text);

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

/** A reply as it comes off the wire, already decompressed. */
export interface RawResponse {
  status: number;
  header(name: string): string | undefined;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Exchange {
  response: Promise<RawResponse>;
  /** Fails the response, or its body, and frees the connection. */
  cancel(): void;
}

/** Posts a ready JSON body, given in parts, to a path under the base URL. It never retries. */
export type Transport = (path: string, body: readonly Uint8Array[]) => Exchange;

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0]!;
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

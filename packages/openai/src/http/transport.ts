/** Takes a piece of a body. While the promise that it may give is pending, nothing more is read. */
export type ChunkSink = (chunk: Uint8Array) => Promise<void> | undefined;

/** A reply as it comes off the wire. */
export interface RawResponse {
  status: number;
  header(name: string): string | undefined;
  /** Passes on the body, decompressed, and settles at its end. What `sink` throws fails it. */
  read(sink: ChunkSink): Promise<void>;
}

export interface Exchange {
  response: Promise<RawResponse>;
  /** Fails the response, or its body, and drops the connection. */
  cancel(): void;
}

/** A request to a path under the base URL. */
export interface HttpMessage {
  path: string;
  query?: Record<string, string> | undefined;
  /** Ready JSON, in parts. A request without a body is a GET. */
  body?: readonly Uint8Array[];
  /** The model that the body names. Azure has it in the path. */
  model?: string;
}

/** It never retries. */
export type Transport = (message: HttpMessage) => Exchange;

export const lengthOf = (parts: readonly Uint8Array[]): number => parts.reduce((sum, part) => sum + part.length, 0);

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0]!;
  const whole = new Uint8Array(lengthOf(parts));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

// node:http costs about half of what fetch does. The global agents bring keep-alive and Node's proxy settings.
// Built-ins are fetched at run time, so that this file can be bundled for runtimes that lack them.
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { type ChunkSink, lengthOf, type RawResponse, type Transport } from './transport.ts';

export const isNode = (): boolean => globalThis.navigator?.userAgent?.startsWith('Node.js') ?? false;

export const httpFor = (url: URL): typeof import('node:http') | typeof import('node:https') =>
  process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');

/** Copying a small body costs less than writing it in parts. It is the largest that Node's pool of buffers gives. */
const COPIED_BELOW = 4_096;

function decompressed(reply: IncomingMessage): Readable {
  const encoding = reply.headers['content-encoding']?.toLowerCase();
  if (!encoding || encoding === 'identity') return reply;
  const zlib = process.getBuiltinModule('node:zlib');
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  // An error on either side reaches the reader through the decoder.
  return process.getBuiltinModule('node:stream').pipeline(reply, decoder, () => {});
}

/** llama.cpp promises keep-alive and then closes the connection after a stream, which would fail the next request. */
const closesUnannounced = ({ headers }: IncomingMessage): boolean =>
  headers.server === 'llama.cpp' && headers['content-type'] === 'text/event-stream';

function pump(body: Readable, sink: ChunkSink, end: () => void, fail: (error: unknown) => void): void {
  body.on('end', end).on('error', fail);
  body.on('data', (chunk: Uint8Array) => {
    try {
      const behind = sink(chunk);
      if (!behind) return;
      body.pause();
      behind.then(() => body.resume(), fail);
    } catch (error) {
      fail(error);
      body.destroy();
    }
  });
}

export function nodeTransport(base: URL, extraHeaders: Record<string, string>): Transport {
  const http = httpFor(base);
  const { port, search } = base;
  const hostname = base.hostname.replace(/^\[|\]$/g, '');
  const prefix = base.pathname.replace(/\/$/, '');
  const fixed = {
    'content-type': 'application/json',
    'accept-encoding': 'gzip, br',
    'user-agent': 'turnloop',
    ...extraHeaders,
  };

  return ({ path, query, body }) => {
    const length = body ? lengthOf(body) : 0;
    const headers = body ? { 'content-length': length, ...fixed } : fixed;
    const added = query ? `${search ? '&' : '?'}${new URLSearchParams(query).toString()}` : '';
    const method = body ? 'POST' : 'GET';
    const request = http.request({ method, hostname, port, path: prefix + path + search + added, headers });
    /** Fails whichever is awaited now: the response, or its body. */
    let fail: (error: unknown) => void;
    const response = new Promise<RawResponse>((resolve, reject) => {
      fail = reject;
      request.on('error', reject).on('response', (reply) => {
        if (closesUnannounced(reply)) request.shouldKeepAlive = false;
        resolve({
          status: reply.statusCode!,
          header: (name) => reply.headers[name]?.toString(),
          read: (sink) => new Promise((end, failBody) => pump(decompressed(reply), sink, end, (fail = failBody))),
        });
      });
    });
    const parts = body && length < COPIED_BELOW ? [Buffer.concat(body, length)] : (body ?? []);
    for (let at = 0; at < parts.length - 1; at++) request.write(parts[at]);
    request.end(parts.at(-1));
    const cancel = (): void => {
      fail(new Error('The request was cancelled.'));
      request.destroy();
    };
    return { response, cancel };
  };
}

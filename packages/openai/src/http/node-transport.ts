// node:http costs about half of what fetch does. The global agents bring keep-alive and Node's proxy settings.
// Built-ins are fetched at run time, so that this file can be bundled for runtimes that lack them.
import type { IncomingMessage } from 'node:http';
import type { RawResponse, Transport } from './transport.ts';

export const isNode = (): boolean => globalThis.navigator?.userAgent?.startsWith('Node.js') ?? false;

function decompressed(response: IncomingMessage): RawResponse['body'] {
  const encoding = response.headers['content-encoding'];
  if (!encoding || encoding === 'identity') return response;
  const zlib = process.getBuiltinModule('node:zlib');
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  // An error on either side reaches the reader through the decoder.
  return process.getBuiltinModule('node:stream').pipeline(response, decoder, () => {});
}

export function nodeTransport(base: URL, extraHeaders: Record<string, string>): Transport {
  const http = process.getBuiltinModule(base.protocol === 'https:' ? 'node:https' : 'node:http');
  const hostname = base.hostname.replace(/^\[|\]$/g, '');
  const prefix = base.pathname.replace(/\/$/, '');
  const fixed = {
    'content-type': 'application/json',
    'accept-encoding': 'gzip, br',
    'user-agent': 'turnloop',
    ...extraHeaders,
  };

  return (path, body) => {
    const headers = { ...fixed, 'content-length': body.reduce((length, part) => length + part.length, 0) };
    const request = http.request({
      method: 'POST',
      hostname,
      port: base.port,
      path: prefix + path + base.search,
      headers,
    });
    const response = new Promise<RawResponse>((resolve, reject) => {
      request.on('error', reject).on('response', (reply) => {
        resolve({
          status: reply.statusCode!,
          header: (name) => reply.headers[name]?.toString(),
          body: decompressed(reply),
        });
      });
    });
    for (const part of body) request.write(part);
    request.end();
    return { response, cancel: () => void request.destroy(new Error('cancelled')) };
  };
}

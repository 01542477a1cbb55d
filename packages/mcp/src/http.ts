import type {
  FetchLike,
  StreamableHTTPClientTransport,
  StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import pTimeout from 'p-timeout';
import { withoutFetchTimeouts } from 'turnloop/model-kit';
import { MCP_LIMITS } from './limits.ts';
import type { McpHttpOptions } from './options.ts';
import { percentDecoded, type Secrets } from './secrets.ts';
import { ANSWER_LOST, type Sdk, type Wire } from './transport.ts';

/** How long a server gets to hear that its session is over. */
const GOODBYE_MS = 2_000;

function bounded(response: Response): Response {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      if ((bytes += chunk.length) <= MCP_LIMITS.messageBytes) controller.enqueue(chunk);
      else controller.error(new RangeError(`its answer has more than ${MCP_LIMITS.messageBytes} bytes`));
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}

/** The same response, which also gives the text of each message in it to `onText` as it is read. */
function tapped(response: Response, onText: (text: string) => void): Response {
  const decoder = new TextDecoder();
  const isStream = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
  const events = createParser({ onEvent: ({ data }) => onText(data) });
  let body = '';
  const tap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      const text = decoder.decode(chunk, { stream: true });
      if (isStream) events.feed(text);
      else body += text;
      controller.enqueue(chunk);
    },
    flush: () => onText(body),
  });
  return response.ok && response.body ? new Response(response.body.pipeThrough(tap), response) : response;
}

export function httpTransport(
  sdk: Sdk,
  options: McpHttpOptions,
  secrets: Secrets,
  onText: (text: string) => void = () => {},
): StreamableHTTPClientTransport {
  const url = new URL(options.url);
  const headers = new Headers(options.headers);
  // fetch refuses a URL with credentials, and quotes it in the error.
  if ((url.username || url.password) && !headers.has('authorization')) {
    const pair = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
    headers.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`);
  }
  url.username = url.password = '';

  const watchedFetch: FetchLike = async (target, init) => {
    const authorization = new Headers(init?.headers).get('authorization');
    if (authorization) secrets.remember(authorization);
    // A message is timed by whoever sent it. The requests of a sign-in are not, so they keep fetch's own limit.
    const send = (): Promise<Response> => fetch(target, init);
    const response = await (String(target) === url.href ? withoutFetchTimeouts(send) : send());
    // The GET stream carries notifications for as long as the session lasts, so it has no total to bound.
    return tapped(init?.method === 'POST' ? bounded(response) : response, onText);
  };
  return new sdk.StreamableHTTPClientTransport(url, {
    requestInit: { headers: Object.fromEntries(headers) },
    authProvider: options.authProvider as StreamableHTTPClientTransportOptions['authProvider'],
    fetch: watchedFetch,
  });
}

export function httpWire(sdk: Sdk, options: McpHttpOptions, secrets: Secrets): Wire {
  const transport = httpTransport(sdk, options, secrets, (text) => wire.onText?.(text));

  // When a request's stream ends for good without the answer, the client would wait until its timeout.
  // It ignores this error for a request that was answered.
  const send = transport.send.bind(transport);
  transport.send = (message, sendOptions) => {
    if (!sdk.isJSONRPCRequest(message)) return send(message, sendOptions);
    const error = { code: ANSWER_LOST, message: 'the connection ended before the answer came' };
    const onRequestStreamEnd = (): void => transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return send(message, { onRequestStreamEnd, ...sendOptions });
  };

  const wire: Wire = {
    transport,
    async close(): Promise<void> {
      // A server that misses this lets the session expire.
      await pTimeout(transport.terminateSession(), { milliseconds: GOODBYE_MS }).catch(() => {});
      await transport.close();
    },
  };
  return wire;
}

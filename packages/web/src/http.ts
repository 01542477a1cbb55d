// What both handlers do with a request before it reaches a run, and how they answer it.
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { type Handler, type HandlerOptions, report } from './options.ts';
import { asRefusal, badRequest, Refusal } from './refusal.ts';

const MAX_BODY_BYTES = 4 * 2 ** 20;
/** Proxies close a connection that stays silent, and a tool may take minutes. */
const KEEP_ALIVE_MS = 15_000;
const METHODS = ['GET', 'POST', 'DELETE'];
const HEADERS = { 'cache-control': 'no-store, no-transform', 'x-content-type-options': 'nosniff' };

/** Browsers set these headers themselves, and `Sec-Fetch-Site` stays true behind a proxy that changes the host. */
function checkOrigin({ headers, url }: Request, origins: readonly string[] = []): void {
  const origin = headers.get('origin');
  const site = headers.get('sec-fetch-site');
  if (origin !== null && origins.includes(origin)) return;
  if (site === null ? origin === null || origin === new URL(url).origin : site === 'same-origin') return;
  throw new Refusal(403, 'cross_origin', 'Requests from another origin are refused.');
}

export async function readBody(request: Request, maxBytes: number = MAX_BODY_BYTES): Promise<JsonObject> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? ''))
    throw new Refusal(415, 'not_json', 'Send the body as application/json.');
  const tooLarge = new Refusal(413, 'too_large', `The body can have at most ${maxBytes} bytes. Send only what is new.`);
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge;
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.byteLength;
      if (bytes > maxBytes) throw tooLarge;
      controller.enqueue(chunk);
    },
  });
  const body: unknown = await new Response(request.body?.pipeThrough(counter)).json().catch(() => undefined);
  if (bytes > maxBytes) throw tooLarge;
  if (isObject(body)) return body;
  throw badRequest('The body must be a JSON object.');
}

export const json = (body: unknown, status: number = 200): Response =>
  Response.json(body, { status, headers: status === 405 ? { ...HEADERS, allow: METHODS.join(', ') } : HEADERS });

export const noContent = (): Response => new Response(null, { status: 204, headers: HEADERS });

export function guarded(options: HandlerOptions, route: Handler): Handler {
  return async (request) => {
    try {
      if (!METHODS.includes(request.method)) throw new Refusal(405, 'bad_method', `Use ${METHODS.join(', ')}.`);
      if (request.method !== 'GET') checkOrigin(request, options.origins);
      return await route(request);
    } catch (error) {
      const { status, code, message } = asRefusal(error);
      if (status === 500) report(options, error);
      return json({ error: { code, message } }, status);
    }
  };
}

/** Sends frames at the pace of the reader. `left` is aborted when the reader goes away. */
export function eventStream(frames: AsyncIterator<string>, left: AbortController, headers: object = {}): Response {
  const encoder = new TextEncoder();
  let keepAlive: ReturnType<typeof setInterval> | undefined;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      keepAlive = setInterval(() => controller.enqueue(encoder.encode(':\n\n')), KEEP_ALIVE_MS);
      try {
        const next = await frames.next();
        if (next.done) controller.close();
        else controller.enqueue(encoder.encode(next.value));
      } catch (error) {
        left.abort();
        throw error;
      } finally {
        clearInterval(keepAlive);
      }
    },
    cancel() {
      clearInterval(keepAlive);
      left.abort();
    },
  });
  const streaming = { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };
  return new Response(body, { headers: { ...HEADERS, ...streaming, ...headers } });
}

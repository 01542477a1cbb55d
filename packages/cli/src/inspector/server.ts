import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type Decision, type ErrorCode, type RunStatus, type RunStore, TurnloopError } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { INLINE_IMAGE } from '../timeline/content.ts';
import { Api } from './api.ts';

/** Room for the longest arguments that a call may have. */
const MAX_BODY_BYTES = 32_000_000;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_config: 400,
  invalid_decision: 400,
  run_not_found: 404,
  already_decided: 409,
  approval_expired: 409,
  cancelled: 409,
  session_moved_on: 409,
  run_busy: 409,
};

interface Reply {
  status?: number;
  type: string;
  body: string | Uint8Array;
}

const data = (value: unknown, status?: number): Reply => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
});
const refusal = (status: number, error: string): Reply => data({ error }, status);

const pageFor = (token: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>turnloop</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/style.css?token=${token}">
<script type="module" src="/main.js?token=${token}"></script>
<body></body>
</html>`;

const asset = (name: string): Uint8Array => readFileSync(new URL(`../page/${name}`, import.meta.url));

/**
 * Any site that the user visits can send requests to loopback. The Host stops a name that was rebound to it, the
 * Origin stops other pages, and the token stops all who were not given the address. The port is left free, for tunnels.
 */
function checkCaller({ headers: { host = '', origin } }: IncomingMessage, url: URL, token: string): Reply | undefined {
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host)) return refusal(403, 'Use the host 127.0.0.1 or localhost.');
  if (origin !== undefined && origin !== `http://${host}`) return refusal(403, 'Other origins are refused.');
  const given = url.searchParams.get('token') ?? '';
  if (timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'))) return undefined;
  return refusal(401, 'The token is missing or out of date. Open the address that "turnloop inspect" printed.');
}

async function decide(api: Api, request: IncomingMessage, runId: string, by: string): Promise<Reply> {
  if (!request.headers['content-type']?.startsWith('application/json'))
    return refusal(415, 'Send the decision as application/json.');
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return refusal(413, `A decision needs a Content-Length of at most ${MAX_BODY_BYTES} bytes.`);
  const decision = await json(request).catch(() => undefined);
  if (decision === undefined) return refusal(400, 'The decision is not JSON.');
  return data(await api.decide(runId, { ...(decision as Decision), by }));
}

async function answer(api: Api, request: IncomingMessage, url: URL, by: string): Promise<Reply> {
  const { run = '', status, before, cursor, id } = Object.fromEntries(url.searchParams);
  switch (`${request.method} ${url.pathname}`) {
    case 'GET /api/runs':
      return data(await api.list({ status: status as RunStatus | undefined, before }));
    case 'GET /api/inbox':
      return data(await api.inbox(before));
    case 'GET /api/run':
      return data(await api.changes(run, cursor));
    case 'GET /api/step': {
      const step = (await api.timeline(run)).steps[Number(id)];
      return step ? data(step) : refusal(404, 'The run has no such step.');
    }
    case 'GET /api/image': {
      const image = (await api.timeline(run)).images[Number(id)];
      if (!image) return refusal(404, 'The run has no such image.');
      const [prefix, type] = INLINE_IMAGE.exec(image)!;
      return { type: type!, body: Buffer.from(image.slice(prefix.length), 'base64') };
    }
    case 'POST /api/decision':
      return decide(api, request, run, by);
    default:
      return refusal(404, 'There is nothing at this address.');
  }
}

export interface InspectorOptions {
  store: RunStore;
  storeName: string;
  port: number;
  /** Whom the journal names for the decisions made on the page. */
  by: string;
}

export async function serveInspector(options: InspectorOptions): Promise<{ url: string; close(): Promise<void> }> {
  const { store, storeName, port, by } = options;
  const token = randomBytes(24).toString('hex');
  const api = new Api(store, storeName);
  const files = new Map<string, Reply>([
    ['GET /', { type: 'text/html; charset=utf-8', body: pageFor(token) }],
    ['GET /main.js', { type: 'text/javascript; charset=utf-8', body: asset('main.js') }],
    ['GET /style.css', { type: 'text/css; charset=utf-8', body: asset('style.css') }],
  ]);

  async function replyTo(request: IncomingMessage): Promise<Reply> {
    const url = URL.parse(request.url!, 'http://127.0.0.1');
    if (!url) return refusal(400, 'The address cannot be read.');
    try {
      const known = checkCaller(request, url, token) ?? files.get(`${request.method} ${url.pathname}`);
      return known ?? (await answer(api, request, url, by));
    } catch (error) {
      return refusal((error instanceof TurnloopError && STATUSES[error.code]) || 500, messageOf(error));
    }
  }

  const server = createServer((request, response) => {
    void replyTo(request).then(({ status = 200, type, body }) =>
      response.writeHead(status, { ...HEADERS, 'content-type': type }).end(body),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new Error(`The inspector cannot listen: ${messageOf(error)}. Choose another --port, or leave it out.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

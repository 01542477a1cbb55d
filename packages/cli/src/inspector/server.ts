import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type ErrorCode, Runner, type RunQuery, type RunStore, TurnloopError } from 'turnloop/core';
import { isObject, messageOf } from 'turnloop/internal';
import { readJson } from '../decisions/json.ts';
import { instantOf, queryOf } from '../filters.ts';
import { INLINE_IMAGE } from '../timeline/content.ts';
import { type Action, ACTIONS, type Target } from './actions.ts';
import { Api } from './api.ts';

/** Room for the longest arguments that a call may have. */
const MAX_BODY_BYTES = 32_000_000;

const HTML = 'text/html; charset=utf-8';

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
  invalid_input: 400,
  limit_exceeded: 413,
  run_not_found: 404,
  already_decided: 409,
  approval_expired: 409,
  cancelled: 409,
  session_moved_on: 409,
  run_busy: 409,
  run_ended: 409,
  key_missing: 403,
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
const refusal = (status: number, error: string, code?: ErrorCode): Reply => data({ error, code }, status);
const NOT_FOUND = refusal(404, 'There is nothing at this address.');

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

const OLD_TOKEN = 'The token is missing or out of date. Open the address that "turnloop inspect" printed.';
const OLD_TOKEN_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>turnloop</title>
<main>
<h1>This address does not open the inspector</h1>
<p>${OLD_TOKEN} Each launch prints a new one.</p>
</main>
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
  return url.pathname === '/' ? { status: 401, type: HTML, body: OLD_TOKEN_PAGE } : refusal(401, OLD_TOKEN);
}

async function write(action: Action, request: IncomingMessage, target: Target): Promise<Reply> {
  if (!request.headers['content-type']?.startsWith('application/json'))
    return refusal(415, 'Send the request as application/json.');
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return refusal(413, `A request needs a Content-Length of at most ${MAX_BODY_BYTES} bytes.`);
  const { value, problem } = readJson(await text(request));
  if (!isObject(value)) return refusal(400, `The request is ${problem ?? 'not an object'}.`);
  return data(await action(value, target));
}

async function read(api: Api, { pathname, searchParams }: URL): Promise<Reply> {
  const { run = '', before, since, period = 'day', cursor, id, ...filters } = Object.fromEntries(searchParams);
  const query = (): RunQuery => queryOf({ ...filters, metadata: searchParams.getAll('metadata') }, 'The filter ');
  switch (pathname) {
    case '/api/runs':
      return data(await api.list({ ...query(), before }, since ? instantOf('The filter since', since) : undefined));
    case '/api/trends':
      return data(await api.trends(query(), period));
    case '/api/questions':
      return data(await api.questions(run));
    case '/api/inbox':
      return data(await api.inbox(before));
    case '/api/run':
      return data(await api.changes(run, cursor));
    case '/api/step': {
      const step = (await api.timeline(run)).steps[Number(id)];
      return step ? data(step) : refusal(404, 'The run has no such step.');
    }
    case '/api/image': {
      const image = (await api.timeline(run)).images[Number(id)];
      if (!image) return refusal(404, 'The run has no such image.');
      const [prefix, type] = INLINE_IMAGE.exec(image)!;
      return { type: type!, body: Buffer.from(image.slice(prefix.length), 'base64') };
    }
    default:
      return NOT_FOUND;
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
  const { runs } = new Runner({ store });
  const api = new Api(store, runs, storeName);
  const files = new Map<string, Reply>([
    ['GET /', { type: HTML, body: pageFor(token) }],
    ['GET /main.js', { type: 'text/javascript; charset=utf-8', body: asset('main.js') }],
    ['GET /style.css', { type: 'text/css; charset=utf-8', body: asset('style.css') }],
  ]);

  async function replyTo(request: IncomingMessage): Promise<Reply> {
    const url = URL.parse(request.url!, 'http://127.0.0.1');
    if (!url) return refusal(400, 'The address cannot be read.');
    try {
      const known = checkCaller(request, url, token) ?? files.get(`${request.method} ${url.pathname}`);
      if (known) return known;
      if (request.method === 'GET') return await read(api, url);
      const action = request.method === 'POST' && ACTIONS.get(url.pathname);
      const { run: runId = '', id } = Object.fromEntries(url.searchParams);
      return action ? await write(action, request, { store, runs, runId, id, by }) : NOT_FOUND;
    } catch (error) {
      const code = error instanceof TurnloopError ? error.code : undefined;
      return refusal((code && STATUSES[code]) ?? 500, messageOf(error), code);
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

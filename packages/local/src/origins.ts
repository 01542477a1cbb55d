// Keeps a browser context within a list of origins. No one mechanism sees all that a page can request, so there are three:
// Playwright's routes for the first request, the browser's own interception for redirects and workers, and a content
// security policy for WebSockets.
import { configError, messageOf } from 'turnloop/internal';
import { quoted } from './text.ts';

// The parts of Playwright that are used, so that the other local tools need no Playwright types.
interface Frame {
  url(): string;
  goto(url: string): Promise<unknown>;
  evaluate(script: string): Promise<unknown>;
}
interface Route {
  request(): { url(): string };
  abort(reason: string): Promise<void>;
}
interface Session {
  send(method: string, params?: object): Promise<unknown>;
  on(event: 'Fetch.requestPaused', listener: (request: PausedRequest) => void): unknown;
  detach(): Promise<void>;
}
export interface BrowserContext {
  browser(): { browserType(): { name(): string }; newBrowserCDPSession(): Promise<Session> } | null;
  newCDPSession(page: unknown): Promise<Session>;
  pages(): { frames(): Frame[] }[];
  addInitScript(script: string): Promise<unknown>;
  route(test: (url: URL) => boolean, handler: (route: Route) => unknown): Promise<unknown>;
  routeWebSocket(
    test: (url: URL) => boolean,
    handler: (socket: { url(): string; close(): Promise<void> }) => unknown,
  ): Promise<unknown>;
  on(event: 'close', listener: () => unknown): unknown;
}
interface PausedRequest {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string };
  responseStatusCode?: number;
  responseStatusText?: string;
  responseHeaders?: { name: string; value: string }[];
}

/** What a page makes by itself, and what the browser shows for a failure. */
const LOCAL_SCHEME = /^(about|blob|data|chrome-error):/;

function readOrigin(text: string): string {
  const url = URL.parse(text.replace(/^ws/i, 'http'));
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && /^[\w.:[\]-]+$/.test(url.host))
    return url.origin;
  throw configError(
    `playwrightComputer: ${quoted(text)} is not an origin. Write it like "https://shop.example.com", without a path or a wildcard.`,
  );
}

const ignore = (): void => {};

async function contextIdOf(session: Session, targetId?: string): Promise<string | undefined> {
  const { targetInfo } = (await session.send('Target.getTargetInfo', { targetId })) as {
    targetInfo: { browserContextId?: string };
  };
  return targetInfo.browserContextId;
}

/** A policy stays in force when its element is gone, so the page keeps the markup that it was sent. */
const policyScript = (policy: string): string => `{
  const make = (tag) => document.createElementNS('http://www.w3.org/1999/xhtml', tag);
  const head = make('head');
  head.append(Object.assign(make('meta'), { httpEquiv: 'Content-Security-Policy', content: ${JSON.stringify(policy)} }));
  (document.documentElement ?? document).append(head);
  head.remove();
}`;

/**
 * The browser itself sends what `fetchLater` and speculation rules ask for, where no interception sees it, so pages go
 * without both. Rules hold until their element is removed. It is put back inert, for frameworks that count on it.
 */
const NO_UNSEEN_REQUESTS = `{
  delete globalThis.fetchLater;
  const disarm = () => {
    for (const script of [...document.scripts].filter(({ type }) => /^\\s*speculationrules\\s*$/i.test(type))) {
      const { parentNode, nextSibling } = script;
      script.remove();
      script.type = 'text/plain';
      parentNode.insertBefore(script, nextSibling);
    }
  };
  new MutationObserver(disarm).observe(document, { childList: true, subtree: true });
  disarm();
}`;

/** Rules can also come in a file that a page's `Speculation-Rules` header names. */
const isRulesFile = ({ name, value }: { name: string; value: string }): boolean =>
  /^content-type$/i.test(name) && /speculationrules\+json/i.test(value);

export class OriginGuard {
  readonly #context: BrowserContext;
  readonly #origins: ReadonlySet<string>;
  readonly #onBlocked: ((url: string) => void) | undefined;
  readonly #policy: string;
  readonly #ready: Promise<void>;

  constructor(context: BrowserContext, page: unknown, origins: readonly string[], onBlocked?: (url: string) => void) {
    this.#context = context;
    this.#origins = new Set(origins.map(readOrigin));
    this.#onBlocked = onBlocked;
    // HTTP is left to the interception, which reports what it blocks.
    const sockets = [...this.#origins].map((origin) => origin.replace(/^http/, 'ws'));
    this.#policy = ['connect-src http: https: data: blob:', ...sockets].join(' ');
    if (context.browser()?.browserType().name() !== 'chromium')
      throw configError(
        'playwrightComputer: "origins" needs Chromium, since other browsers hide redirects from Playwright.',
      );
    this.#ready = this.#install(page);
    // `settle` reports a failure.
    this.#ready.catch(ignore);
  }

  /** Waits until the confinement holds, and empties frames that came from elsewhere before that, or from history. */
  async settle(): Promise<void> {
    await this.#ready.catch((error: unknown) => {
      throw configError(`playwrightComputer could not confine the browser: ${messageOf(error)}`);
    });
    for (const frame of this.#frames()) if (!this.#permits(frame.url())) await this.#empty(frame);
  }

  async #empty(frame: Frame): Promise<void> {
    this.#report(frame.url());
    await frame.goto('about:blank').catch((error: unknown) => {
      if (this.#frames().includes(frame) && !this.#permits(frame.url())) throw error;
    });
  }

  #frames(): Frame[] {
    return this.#context.pages().flatMap((page) => page.frames());
  }

  #permits(url: string): boolean {
    if (url === '' || LOCAL_SCHEME.test(url)) return true;
    return this.#origins.has(URL.parse(url.replace(/^ws/, 'http'))?.origin ?? '');
  }

  #report(url: string): void {
    try {
      this.#onBlocked?.(url);
    } catch {
      // A listener's failure must not leave a request hanging.
    }
  }

  async #install(page: unknown): Promise<void> {
    const context = this.#context;
    const isOutside = (url: URL): boolean => !this.#permits(url.href);
    const [session, own] = await Promise.all([context.browser()!.newBrowserCDPSession(), context.newCDPSession(page)]);
    context.on('close', () => session.detach().catch(ignore));
    const contextId = await contextIdOf(own);
    // A request fails here only when its page has gone.
    session.on('Fetch.requestPaused', (paused) => void this.#intercept(session, contextId, paused).catch(ignore));
    const responses = [...this.#origins].map((origin) => ({ urlPattern: `${origin}/*`, requestStage: 'Response' }));
    await session.send('Fetch.enable', { patterns: [{ urlPattern: '*' }, ...responses] });
    // A page that is open already heeds the browser's interception only once its own has changed.
    await own.send('Fetch.enable', { patterns: [{ urlPattern: 'none:' }] });
    await own.detach();
    await context.route(isOutside, (route) => {
      this.#report(route.request().url());
      // Unlike other failures, this leaves the page as it is. The model has no address bar to come back with.
      return route.abort('aborted').catch(ignore);
    });
    await context.routeWebSocket(isOutside, (socket) => {
      this.#report(socket.url());
      return socket.close().catch(ignore);
    });
    const script = policyScript(this.#policy) + NO_UNSEEN_REQUESTS;
    await context.addInitScript(script);
    // A frame that has no address yet, or goes away meanwhile, gets the script with its next document.
    const loaded = this.#frames().filter((frame) => frame.url() !== '');
    await Promise.all(loaded.map((frame) => frame.evaluate(script).catch(ignore)));
  }

  /** Sees the requests of the whole browser. It can tell the context of a tab or a worker, but not of every frame. */
  async #intercept(session: Session, contextId: string | undefined, paused: PausedRequest): Promise<unknown> {
    const { requestId, request, responseStatusCode: status, responseHeaders: headers = [] } = paused;
    const isRedirect = status !== undefined && status >= 300 && status < 400;
    const locations = headers.filter(({ name }) => isRedirect && name.toLowerCase() === 'location');
    const urls = [request.url, ...locations.map(({ value }) => URL.parse(value, request.url)?.href ?? value)];
    const outside = urls.find((url) => !this.#permits(url));
    // A worker takes its policy from its script's response, which the browser files under "Other".
    const mayBeWorker = status !== undefined && !isRedirect && paused.resourceType === 'Other';
    // In a frame of an unknown context, the routes have seen the request, but nothing else sees the response.
    const isOurs = (): Promise<boolean> =>
      contextIdOf(session, paused.frameId).then(
        (id) => id === contextId,
        () => status !== undefined,
      );
    const isRefused = outside !== undefined || headers.some(isRulesFile);
    if ((!isRefused && !mayBeWorker) || !(await isOurs())) return session.send('Fetch.continueRequest', { requestId });
    if (outside !== undefined) this.#report(outside);
    if (isRefused) return session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    return session.send('Fetch.continueResponse', {
      requestId,
      responseCode: status,
      responsePhrase: paused.responseStatusText || 'OK',
      responseHeaders: [...headers, { name: 'Content-Security-Policy', value: this.#policy }],
    });
  }
}

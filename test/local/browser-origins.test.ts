import { once } from 'node:events';
import { createServer } from 'node:http';
import { playwrightComputer } from 'turnloop/local';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasChromium, launchChromium } from '../support/chromium.ts';

const eventually = (value) => expect.poll(value, { timeout: 15_000 });
const click = { type: 'click', button: 'left', x: 10, y: 10 };

/** A site that records its requests. `?to=` redirects, `?js=` is that script, and `?html=` is that page. */
async function site() {
  const hits = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://127.0.0.1');
    hits.push(pathname);
    response.setHeader('access-control-allow-origin', '*');
    if (query.has('to')) return response.writeHead(302, { location: query.get('to') }).end();
    if (pathname === '/file') response.setHeader('content-disposition', 'attachment');
    if (query.has('rulesAt')) response.setHeader('speculation-rules', JSON.stringify(query.get('rulesAt')));
    if (query.has('rules'))
      return response.writeHead(200, { 'content-type': 'application/speculationrules+json' }).end(query.get('rules'));
    response.setHeader('content-type', query.has('js') ? 'text/javascript' : 'text/html');
    return response.end(query.get('js') ?? query.get('html') ?? 'A page.');
  });
  server.on('upgrade', (request, socket) => {
    hits.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { hits, origin: `http://127.0.0.1:${server.address().port}` };
}

const link = (key, value) => `/via?${key}=${encodeURIComponent(value).replaceAll("'", '%27')}`;
const socket = (url) => `new WebSocket('${url.replace('http', 'ws')}')`;
const frame = (src) => `document.body.append(Object.assign(document.createElement('iframe'), { src: '${src}' }))`;
const inFrame = (script) => frame(link('html', `<script>${script}</script>`));
const download = (href) => `Object.assign(document.createElement('a'), { href: '${href}', download: 'a' }).click()`;

/** Each gives a script that makes the browser request a URL. */
const WAYS = {
  'a link': (url) => `location = '${url}'`,
  'a redirect': (url) => `location = '${link('to', url)}'`,
  'a second redirect': (url) => `location = '${link('to', link('to', url))}'`,
  'a fetch': (url) => `fetch('${url}')`,
  'a redirected fetch': (url) => `fetch('${link('to', url)}')`,
  'a redirected image': (url) => `new Image().src = '${link('to', url)}'`,
  'a beacon': (url) => `navigator.sendBeacon('${url}')`,
  'a frame': frame,
  'a redirected frame': (url) => frame(link('to', url)),
  'a redirected fetch in a frame': (url) => inFrame(`fetch('${link('to', url)}')`),
  'a pop-up': (url) => `open('${url}')`,
  'a redirected pop-up': (url) => `open('${link('to', url)}', '', 'noopener')`,
  'a download': download,
  'a redirected download': (url) => download(link('to', url)),
  'a WebSocket': socket,
  'a WebSocket in a frame': (url) => inFrame(socket(url)),
  'a WebSocket in a pop-up': (url) => `open('${link('html', `<script>${socket(url)}</script>`)}')`,
  'a WebSocket in a worker': (url) => `new Worker('${link('js', socket(url))}')`,
  'a WebSocket in a blob worker': (url) => `new Worker(URL.createObjectURL(new Blob(["${socket(url)}"])))`,
  'a fetch in a worker': (url) => `new Worker('${link('js', `fetch('${url}')`)}')`,
  'a fetch in a shared worker': (url) => `new SharedWorker('${link('js', `fetch('${url}')`)}')`,
  'a fetch in a service worker': (url) => `navigator.serviceWorker.register('${link('js', `fetch('${url}')`)}')`,
  'a WebSocket in a service worker': (url) => `navigator.serviceWorker.register('${link('js', socket(url))}')`,
};

const rules = (kind, url) => JSON.stringify({ [kind]: [{ urls: [url] }] });
const withRules = (kind, url) => link('html', `<script type="speculationrules">${rules(kind, url)}</script>`);

/** These requests come from the browser itself, and no interception sees them. */
const UNSEEN_WAYS = {
  'a prefetch': (url) => `location = '${withRules('prefetch', url)}'`,
  'a prerender': (url) => `location = '${withRules('prerender', url)}'`,
  'a redirected prefetch': (url) => `location = '${withRules('prefetch', link('to', url))}'`,
  'a prefetch that a script adds': (url) =>
    `document.head.append(Object.assign(document.createElement('script'), { type: 'speculationrules', text: '${rules('prefetch', url)}' }))`,
  'a prefetch that a header names': (url) => `location = '${link('rulesAt', link('rules', rules('prefetch', url)))}'`,
  fetchLater: (url) => `globalThis.fetchLater?.('${url}', { activateAfter: 0 })`,
};

describe.skipIf(!hasChromium)('origins', () => {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  async function open() {
    const [home, friend, stranger] = await Promise.all([site(), site(), site()]);
    const page = await browser.newPage();
    onTestFinished(() => page.context().close());
    await page.goto(home.origin);
    const blocked = [];
    const confine = () =>
      playwrightComputer(page, { origins: [home.origin, `${friend.origin}/`], onBlocked: (url) => blocked.push(url) });
    return { home, friend, stranger, page, blocked, confine };
  }

  test.each(Object.keys(WAYS))('%s reaches a listed origin and no other', async (way) => {
    const { friend, stranger, page, confine } = await open();
    const computer = confine();
    for (const { origin } of [stranger, friend]) {
      await page.evaluate(`void (onclick = () => { ${WAYS[way](`${origin}/file`)} })`);
      await computer.act(click);
      await computer.screenshot();
      // The next click is for the first tab again.
      if (origin === stranger.origin) for (const tab of page.context().pages().slice(1)) await tab.close();
    }
    await eventually(() => friend.hits).toContain('/file');
    expect(stranger.hits).toEqual([]);
  });

  test.each(Object.keys(UNSEEN_WAYS))('%s does not leave a confined page', async (way) => {
    const [confined, free] = [await open(), await open()];
    for (const [{ page, stranger }, computer] of [
      [confined, confined.confine()],
      [free, playwrightComputer(free.page)],
    ]) {
      await page.evaluate(`void (onclick = () => { ${UNSEEN_WAYS[way](`${stranger.origin}/a`)} })`);
      await computer.act(click);
      await computer.screenshot();
    }
    await eventually(() => free.stranger.hits).toContain('/a');
    expect(confined.stranger.hits).toEqual([]);
  });

  test('a blocked link is reported, and leaves the page as it was', async () => {
    const { home, stranger, page, blocked, confine } = await open();
    const computer = confine();
    for (const href of [`${stranger.origin}/a`, link('to', `${stranger.origin}/b`)]) {
      await page.setContent(`<a href="${href}" style="display: block">Go</a>`);
      await computer.act(click);
      await eventually(() => blocked.splice(0)).toEqual([expect.stringContaining(stranger.origin)]);
      expect(page.url()).toBe(`${home.origin}/`);
    }
  });

  test('a page that came from elsewhere is never shown, nor reached through the history', async () => {
    const { home, stranger, page, confine } = await open();
    await page.goto(stranger.origin);
    const computer = confine();
    await computer.screenshot();
    expect(page.url()).toBe('about:blank');
    await page.goto(home.origin);
    for (let step = 0; step < 2; step++) await computer.act({ ...click, button: 'back' }).catch(() => {});
    await computer.screenshot();
    expect(page.url()).not.toContain(stranger.origin);
  });

  test("the application's own routes do not open a way out", async () => {
    const { stranger, page, blocked, confine } = await open();
    await page.route('**', (route) => route.continue());
    await confine().screenshot();
    for (const url of [`${stranger.origin}/a`, link('to', `${stranger.origin}/b`)])
      expect(await page.evaluate(`fetch('${url}').then(() => 'reached', () => 'failed')`)).toBe('failed');
    expect([blocked.length, stranger.hits]).toEqual([2, []]);
  });

  test("the browser's other contexts stay free", async () => {
    const { home, stranger, confine } = await open();
    await confine().screenshot();
    const other = await browser.newPage();
    onTestFinished(() => other.context().close());
    await other.goto(home.origin + link('to', `${stranger.origin}/a`));
    await other.evaluate(`${frame('/b')}; ${socket(`${stranger.origin}/c`)}`);
    await eventually(() => stranger.hits).toEqual(expect.arrayContaining(['/a', '/b', '/c']));
  });

  test.each(['shop.test', 'https://shop.test/cart', 'https://*.shop.test', 'file:///'])(
    '%j is no origin',
    async (origin) => {
      const { page } = await open();
      expect(() => playwrightComputer(page, { origins: [origin] })).toThrow('is not an origin');
    },
  );
});

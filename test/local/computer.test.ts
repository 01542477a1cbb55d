import { once } from 'node:events';
import { createServer } from 'node:http';
import { Runner } from 'turnloop';
import { playwrightComputer } from 'turnloop/local';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasChromium, launchChromium } from '../support/chromium.ts';
import { serve } from '../support/serve.ts';
import { computerCall } from './support.ts';

const PAGE = `<!doctype html><meta charset="utf-8">
<style>body { margin: 0; width: 3000px; height: 3000px } a, textarea { display: block; width: 100px; height: 50px; box-sizing: border-box }</style>
<textarea></textarea><a href="/next">Next</a><a href="/tab" target="_blank">Tab</a>
<script>
  seen = [];
  for (const type of ['mousedown', 'mouseup', 'dblclick', 'mousemove', 'keydown'])
    addEventListener(type, (e) => seen.push([type, e.key ?? e.button, e.x, e.y, e.shiftKey && 'shift'].filter((it) => it || it === 0).join(' ')));
</script>`;

const click = (x, y, more = {}) => ({ type: 'click', button: 'left', x, y, ...more });
const press = (...keys) => ({ type: 'keypress', keys });
const eventually = (value) => expect.poll(value, { timeout: 30_000 });

describe.skipIf(!hasChromium)('playwrightComputer', () => {
  const site = createServer((_request, response) => response.setHeader('content-type', 'text/html').end(PAGE));
  let browser;
  beforeAll(async () => {
    await once(site.listen(0, '127.0.0.1'), 'listening');
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    site.close();
  });

  async function open() {
    const page = await browser.newPage({ viewport: { width: 400, height: 300 }, deviceScaleFactor: 2 });
    onTestFinished(() => page.context().close());
    await page.goto(`http://127.0.0.1:${site.address().port}/`);
    const computer = playwrightComputer(page);
    /** Plays one batch through a run, and gives the last thing that the model was sent. */
    const play = async (...actions) => {
      const { agent, sent } = await serve([computerCall(actions), 'Done.']);
      await Runner.run(agent().computerUse({ computer, needsApproval: false }).build(), 'Go.');
      return sent().input.at(-1);
    };
    const seen = async (pattern, on = page) => (await on.evaluate('seen')).filter((it) => pattern.test(it));
    return { page, play, seen };
  }

  test("a screenshot has the viewport's size, also on a dense display", async () => {
    const { output } = await (await open()).play({ type: 'wait' }, { type: 'screenshot' });
    const png = Buffer.from(output.image_url.replace('data:image/png;base64,', ''), 'base64');
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([400, 300]);
  });

  test('types, and presses keys together under the names that models use', async () => {
    const { page, play, seen } = await open();
    const type = (text) => ({ type: 'type', text });
    await play(click(10, 10), type('old'), press('CTRL', 'A'), type('Zoë 日本!'), press('BACKSPACE'), press('ENTER'));
    await play(press('B'), press('SHIFT+c'), press('+'), press('SPACE'), type('x'.repeat(5000)));
    expect(await page.inputValue('textarea')).toBe(`Zoë 日本\nbC+ ${'x'.repeat(5000)}`);
    await play(press('ESC'), press('ARROWLEFT'), press('page_down'), press('f2'));
    expect((await seen(/^key/)).slice(-4)).toEqual(
      ['Escape', 'ArrowLeft', 'PageDown', 'F2'].map((it) => `keydown ${it}`),
    );
  });

  test('clicks with each button, and holds modifiers for one action only', async () => {
    const { play, seen } = await open();
    await play(
      click(200, 10, { keys: ['SHIFT'] }),
      { type: 'double_click', x: 210, y: 20 },
      click(220, 30, { button: 'wheel' }),
      click(230, 40, { button: 'right' }),
    );
    expect(await seen(/^(mousedown|dblclick)/)).toEqual([
      'mousedown 0 200 10 shift',
      'mousedown 0 210 20',
      'mousedown 0 210 20',
      'dblclick 0 210 20',
      'mousedown 1 220 30',
      'mousedown 2 230 40',
    ]);
  });

  test('drags along a path, moves and scrolls', async () => {
    const { page, play, seen } = await open();
    const path = [200, 260, 320].map((x, index) => ({ x, y: index === 1 ? 260 : 200 }));
    await play({ type: 'drag', path }, { type: 'move', x: 150, y: 250 });
    expect(await seen(/down|up|260 260|150 250/)).toEqual([
      'mousedown 0 200 200',
      'mousemove 0 260 260',
      'mouseup 0 320 200',
      'mousemove 0 150 250',
    ]);
    await play({ type: 'scroll', x: 200, y: 200, scroll_x: 40, scroll_y: 500 });
    await eventually(() => page.evaluate('[scrollX, scrollY]')).toEqual([40, 500]);
  });

  test('goes back and forward', async () => {
    const { page, play } = await open();
    await play(click(10, 60));
    await page.waitForURL('**/next');
    await play(click(0, 0, { button: 'back' }));
    expect(page.url()).toMatch(/\d\/$/);
    await play(click(0, 0, { button: 'forward' }));
    expect(page.url()).toMatch(/next$/);
  });

  test('follows a new tab, and returns when it closes', async () => {
    const { page, play, seen } = await open();
    const [tab] = await Promise.all([page.waitForEvent('popup'), play(click(10, 110))]);
    await tab.waitForLoadState();
    await play(press('1'));
    expect(await seen(/^key/, tab)).toEqual(['keydown 1']);
    await tab.close();
    await play(press('2'));
    expect(await seen(/^key/)).toEqual(['keydown 2']);
    await page.close();
    expect((await play(press('3'))).content).toContain('The browser page is closed.');
  });

  test('a screenshot that a navigation spoils is taken again', async () => {
    const { page, play } = await open();
    const spoiled = new Error('page.screenshot: Protocol error (Page.captureScreenshot): Unable to capture screenshot');
    const screenshot = vi.spyOn(page, 'screenshot').mockRejectedValueOnce(spoiled);
    expect((await play(click(10, 60))).type).toBe('computer_call_output');
    expect(screenshot).toHaveBeenCalledTimes(2);
  });

  test('an unknown key is reported, and leaves no key held', async () => {
    const { play, seen } = await open();
    expect((await play(press('SHIFT', 'HYPERSPACE'))).content).toContain('Unknown key: "HYPERSPACE"');
    await play(click(200, 10));
    expect(await seen(/^mousedown/)).toEqual(['mousedown 0 200 10']);
  });
});

test('anything but a page is refused', () => {
  expect(() => playwrightComputer(Promise.resolve())).toThrow('await browser.newPage()');
});

import { setTimeout as sleep } from 'node:timers/promises';
import { type Computer, type ComputerAction, type ToolContext, ToolError } from 'turnloop/core';
import { checkOptions, configError, is, isObject, messageOf } from 'turnloop/internal';
import { type BrowserContext, OriginGuard } from './origins.ts';

/** The part of Playwright's `Page` that is used, so that the other local tools need no Playwright types. */
export interface BrowserPage {
  mouse: {
    move(x: number, y: number, options?: { steps?: number }): Promise<void>;
    click(x: number, y: number, options?: { button?: 'left' | 'right' | 'middle' }): Promise<void>;
    dblclick(x: number, y: number): Promise<void>;
    down(): Promise<void>;
    up(): Promise<void>;
    wheel(deltaX: number, deltaY: number): Promise<void>;
  };
  keyboard: Record<'down' | 'up' | 'type' | 'insertText', (text: string) => Promise<void>>;
  /** Only `origins` needs it. */
  context?(): unknown;
  goBack(): Promise<unknown>;
  goForward(): Promise<unknown>;
  isClosed(): boolean;
  on(event: 'popup', listener: (page: BrowserPage) => void): unknown;
  screenshot(options: { type: 'png'; scale: 'css' }): Promise<Uint8Array>;
  waitForLoadState(state: 'load', options: { timeout: number }): Promise<void>;
}

export interface PlaywrightComputerOptions {
  /** The only origins, such as `https://shop.example.com`, that the page's context may request. It needs Chromium. */
  origins?: readonly string[];
  /** Hears of each address that `origins` kept the browser from. */
  onBlocked?: (url: string) => void;
}

const WAIT_MS = 1000;
/** Time for a scroll to land, or a navigation to begin, before the screenshot. */
const SETTLE_MS = 100;
const LOAD_MS = 5000;
const SCREENSHOT_TRIES = 5;
/** Longer text is inserted at once, since typing takes a round trip for each key. */
const MAX_TYPED = 1000;

/** Playwright's name for each key, and the other names that models use for it. */
const KEY_NAMES: Record<string, string[]> = {
  Alt: ['option'],
  ArrowDown: ['down'],
  ArrowLeft: ['left'],
  ArrowRight: ['right'],
  ArrowUp: ['up'],
  Backspace: [],
  CapsLock: [],
  ContextMenu: ['menu'],
  Control: ['ctrl'],
  Delete: ['del'],
  End: [],
  Enter: ['return'],
  Escape: ['esc'],
  Home: [],
  Insert: ['ins'],
  Meta: ['cmd', 'command', 'super', 'win'],
  PageDown: ['pgdn'],
  PageUp: ['pgup'],
  Shift: [],
  Space: ['spacebar'],
  Tab: [],
};

function keyOf(name: string, isShifted: boolean): string {
  // Models name letter keys in capitals, as a keyboard does. Only Shift makes them capitals.
  if (name.length === 1) return isShifted ? name.toUpperCase() : name.toLowerCase();
  const plain = name.toLowerCase().replace(/[_ -]/g, '');
  if (/^f\d+$/.test(plain)) return plain.toUpperCase();
  const known = Object.entries(KEY_NAMES).find(
    ([key, others]) => key.toLowerCase() === plain || others.includes(plain),
  );
  return known?.[0] ?? name;
}

/** Holds keys down during an action, and lets go of them whatever happens. */
async function holding(page: BrowserPage, names: readonly string[], action: () => Promise<unknown>): Promise<void> {
  const held: string[] = [];
  try {
    for (const name of names.flatMap((chord) => chord.split(/(?<=\w)\+(?=.)/))) {
      const key = keyOf(name, held.includes('Shift'));
      await page.keyboard.down(key);
      held.push(key);
    }
    await action();
  } finally {
    for (const key of held.reverse()) await page.keyboard.up(key);
  }
}

async function perform(page: BrowserPage, action: ComputerAction, signal: AbortSignal | undefined): Promise<unknown> {
  const { mouse, keyboard } = page;
  switch (action.type) {
    case 'click':
      if (action.button === 'back') return page.goBack();
      if (action.button === 'forward') return page.goForward();
      return mouse.click(action.x, action.y, { button: action.button === 'wheel' ? 'middle' : action.button });
    case 'double_click':
      return mouse.dblclick(action.x, action.y);
    case 'move':
      return mouse.move(action.x, action.y);
    case 'scroll':
      await mouse.move(action.x, action.y);
      await mouse.wheel(action.scroll_x, action.scroll_y);
      return sleep(SETTLE_MS);
    case 'drag':
      await mouse.move(action.path[0]!.x, action.path[0]!.y);
      await mouse.down();
      try {
        // Pages recognise a drag only after several moves.
        for (const { x, y } of action.path.slice(1)) await mouse.move(x, y, { steps: 3 });
      } finally {
        await mouse.up();
      }
      return undefined;
    case 'type':
      return action.text.length > MAX_TYPED ? keyboard.insertText(action.text) : keyboard.type(action.text);
    case 'wait':
      return sleep(WAIT_MS, undefined, { signal });
    case 'keypress':
    case 'screenshot':
      return undefined;
  }
}

/**
 * A computer for `computerTool` that uses a Playwright page. It follows the page into any tab that it opens.
 *
 * @example
 * const computer = playwrightComputer(page, { origins: ['https://shop.example.com'] });
 * const shopper = Agent.builder('shopper').model('gpt-5.5').computerUse({ computer }).build();
 */
export function playwrightComputer(page: BrowserPage, options: PlaywrightComputerOptions = {}): Computer {
  if (!isObject(page) || !isObject(page.mouse) || (options?.origins && !page.context))
    throw configError('playwrightComputer takes a Playwright page, such as the result of await browser.newPage().');
  const { origins, onBlocked } = checkOptions(
    'playwrightComputer',
    options,
    { origins: is.strings, onBlocked: is.function },
    options?.onBlocked ? ['origins'] : [],
  );
  const guard = origins && new OriginGuard(page.context!() as BrowserContext, page, origins, onBlocked);
  let tabs: BrowserPage[] = [];
  const follow = (tab: BrowserPage): void => {
    tabs = [...tabs.filter((it) => !it.isClosed()), tab];
    tab.on('popup', follow);
  };
  follow(page);

  function frontTab(): BrowserPage {
    const tab = tabs.findLast((it) => !it.isClosed());
    if (tab) return tab;
    throw new ToolError('The browser page is closed.');
  }

  async function screenshot(triesLeft: number): Promise<Uint8Array> {
    await sleep(SETTLE_MS);
    const tab = frontTab();
    // A page that never finishes loading is shown as it is.
    await tab.waitForLoadState('load', { timeout: LOAD_MS }).catch(() => {});
    await guard?.settle();
    try {
      // One pixel for each CSS pixel, so that the model's coordinates are the mouse's on any display.
      return await tab.screenshot({ type: 'png', scale: 'css' });
    } catch (error) {
      // A tab that was opened for a download closes by itself.
      if (tab.isClosed()) return screenshot(triesLeft);
      // Chromium cannot capture a page at the moment when the next one replaces it.
      if (triesLeft > 1 && /Unable to capture screenshot/.test(messageOf(error))) return screenshot(triesLeft - 1);
      throw error;
    }
  }

  return {
    async act(action, ctx?: ToolContext) {
      const tab = frontTab();
      await guard?.settle();
      try {
        await holding(tab, ('keys' in action && action.keys) || [], () => perform(tab, action, ctx?.signal));
      } catch (error) {
        // A button that closes its own tab has done its job.
        if (tab.isClosed()) return;
        const unknownKey = /Unknown key: .*/.exec(messageOf(error))?.[0];
        throw unknownKey ? new ToolError(`${unknownKey}. Use "type" for text.`, { cause: error }) : error;
      }
    },
    screenshot: () => screenshot(SCREENSHOT_TRIES),
  };
}

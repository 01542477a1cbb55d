import type { ParsedArguments } from '../../schema/types.ts';
import { configError, ToolError } from '../../util/errors.ts';
import { isObject, type MaybePromise } from '../../util/json.ts';
import { checkOptions, is, rule } from '../../util/options.ts';
import { dataUrl } from '../../wire/output.ts';
import type { ToolContext } from '../context.ts';
import { type LocalTool, TOOL_RULES, type ToolOptions, toolOptions } from '../tool.ts';

export interface ScreenPoint {
  x: number;
  y: number;
}
/** Modifier keys to hold during a pointer action. */
export interface HeldKeys {
  keys?: string[] | null;
}

export type ComputerAction =
  | ({ type: 'click'; button: 'left' | 'right' | 'wheel' | 'back' | 'forward' } & ScreenPoint & HeldKeys)
  | ({ type: 'double_click' | 'move' } & ScreenPoint & HeldKeys)
  | ({ type: 'drag'; path: ScreenPoint[] } & HeldKeys)
  | ({ type: 'scroll'; scroll_x: number; scroll_y: number } & ScreenPoint & HeldKeys)
  | { type: 'keypress'; keys: string[] }
  | { type: 'type'; text: string }
  | { type: 'wait' | 'screenshot' };

export interface Computer<Context = unknown> {
  act(action: ComputerAction, ctx: ToolContext<Context>): MaybePromise<void>;
  /** The screen as a PNG, in bytes, base64 or a data URL. */
  screenshot(ctx: ToolContext<Context>): MaybePromise<Uint8Array | string>;
}

export interface ComputerToolOptions<Context = unknown> extends ToolOptions<ComputerAction[], Context> {
  computer: Computer<Context>;
  /** Uses the preview form of the tool, for the `computer-use-preview` model. */
  preview?: { width: number; height: number; environment: 'browser' | 'linux' | 'ubuntu' | 'mac' | 'windows' };
}

const RULES = {
  ...TOOL_RULES,
  preview: is.object,
  computer: rule(
    'an object with act(action, ctx) and screenshot(ctx) methods',
    (it) => isObject(it) && typeof it.act === 'function' && typeof it.screenshot === 'function',
  ),
};
const PREVIEW_RULES = {
  width: is.integer(1),
  height: is.integer(1),
  environment: is.oneOf('browser', 'linux', 'ubuntu', 'mac', 'windows'),
};

const BUTTONS: unknown[] = ['left', 'right', 'wheel', 'back', 'forward'];
const MAX_ACTIONS = 1000;

const isPoint = (it: unknown): boolean => isObject(it) && Number.isFinite(it.x) && Number.isFinite(it.y);

function isAction(action: unknown): boolean {
  if (!isObject(action) || (action.keys != null && !is.strings(action.keys))) return false;
  switch (action.type) {
    case 'click':
      return isPoint(action) && BUTTONS.includes(action.button);
    case 'double_click':
    case 'move':
      return isPoint(action);
    case 'scroll':
      return isPoint(action) && isPoint({ x: action.scroll_x, y: action.scroll_y });
    case 'drag':
      return Array.isArray(action.path) && action.path.length > 0 && action.path.every(isPoint);
    case 'keypress':
      return action.keys != null;
    case 'type':
      return typeof action.text === 'string';
    default:
      return action.type === 'wait' || action.type === 'screenshot';
  }
}

function parseActions(json: unknown): ParsedArguments {
  if (!Array.isArray(json) || json.length > MAX_ACTIONS)
    return { problem: `expected a list of at most ${MAX_ACTIONS} actions` };
  const bad = json.findIndex((action) => !isAction(action));
  return bad < 0 ? { json, value: json } : { problem: `action ${bad + 1} is unknown or incomplete, so none ran` };
}

async function perform(computer: Computer, actions: ComputerAction[], ctx: ToolContext): Promise<string> {
  for (const [index, action] of actions.entries()) {
    ctx.signal.throwIfAborted();
    try {
      await computer.act(action, ctx);
    } catch (error) {
      if (!(error instanceof ToolError) || actions.length === 1) throw error;
      // Without this, the model would repeat the actions that worked.
      const where = `Action ${index + 1} of ${actions.length} failed, and only those before it ran.`;
      throw new ToolError(`${where} ${error.message}`, { cause: error });
    }
  }
  const image = await computer.screenshot(ctx);
  return typeof image === 'string' && image.startsWith('data:') ? image : dataUrl(image, 'image/png');
}

/** Lets the model use a screen, keyboard and mouse. It asks for approval unless told otherwise. */
export function computerTool<Context = unknown>(config: ComputerToolOptions<Context>): LocalTool<Context> {
  const options = toolOptions('computerTool', config, RULES, ['computer']);
  const { computer, preview } = config as ComputerToolOptions;
  if (preview) checkOptions('The preview of computerTool', preview, PREVIEW_RULES, Object.keys(PREVIEW_RULES));
  if (options.maxOutputLength) throw configError('computerTool gives screenshots, not text. Remove "maxOutputLength".');
  options.needsApproval ??= true;
  const definition = preview
    ? {
        type: 'computer_use_preview',
        environment: preview.environment,
        display_width: preview.width,
        display_height: preview.height,
      }
    : { type: 'computer' };
  return {
    kind: 'local',
    callType: 'computer_call',
    name: 'computer',
    description: 'Uses a screen, keyboard and mouse.',
    options,
    settings: preview && { truncation: 'auto' },
    definition: () => definition,
    parse: parseActions,
    run: (actions, ctx) => perform(computer, actions as ComputerAction[], ctx),
  };
}

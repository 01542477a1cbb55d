// What callers pass as input, as items.
import { TurnloopError } from '../util/errors.ts';
import { isObject, isTooDeep, mapStrings, toJson } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { type ContentPart, isMessage, type Item, type RunInput } from './items.ts';
import { exactJson } from './output.ts';
import { isItem } from './shapes.ts';

function refuseInput(problem: string): never {
  throw new TurnloopError('invalid_input', `${problem} Pass text, or items such as {role: 'user', content: '…'}.`);
}

const isForeignPart = ({ type }: ContentPart): boolean =>
  ['text', 'image', 'image_url', 'file', 'audio'].includes(type);

/** `@openai/agents` keeps these in forms that cannot be turned back into the provider's own. */
const AGENTS_SDK_ONLY: unknown[] = ['hosted_tool_call', 'computer_call_result', 'unknown'];

function fromAgentsPart(part: ContentPart, isFromResponse: boolean): ContentPart {
  const { image, file, providerData, ...others } = part;
  const rest = { ...(isObject(providerData) && providerData), ...others };
  const source = part.type === 'input_image' ? image : part.type === 'input_file' ? file : undefined;
  // OpenAI refuses a message that has its id but not these.
  if (part.type === 'output_text' && isFromResponse && !part.annotations)
    return { annotations: [], logprobs: [], ...rest };
  if (source === undefined) return 'providerData' in part ? rest : part;
  if (isObject(source) && typeof source.id === 'string') return { ...rest, file_id: source.id };
  const url = isObject(source) ? source.url : source;
  if (part.type === 'input_image') return { detail: 'auto', ...rest, image_url: url };
  return { ...rest, [String(url).startsWith('http') ? 'file_url' : 'file_data']: url };
}

/** `@openai/agents` writes `callId`, `function_call_result`, and `image` for `image_url`. Those are converted. */
function fromAgentsSdk(given: Item, index: number): Item {
  const { callId, providerData: _data, ...item } = given;
  const isFunction = item.type === 'function_call' || item.type === 'function_call_result';
  const isItsReasoning =
    item.type === 'reasoning' &&
    !item.summary &&
    ('providerData' in given ||
      'rawContent' in given ||
      (Array.isArray(item.content) && item.content.every(({ type }) => type === 'input_text')));
  if ('rawItem' in item)
    refuseInput(`Input item ${index} is a "${item.type}" from the newItems of @openai/agents. Pass its rawItem.`);
  if (
    AGENTS_SDK_ONLY.includes(item.type) ||
    (isItsReasoning && !item.provider_data) ||
    (callId !== undefined && !isFunction)
  )
    refuseInput(`Input item ${index} is a "${item.type}" in the form of @openai/agents. Leave it out.`);
  if (Array.isArray(item.content))
    item.content = item.content.map((part) => fromAgentsPart(part, Boolean(item.id ?? item.status)));
  if (callId !== undefined) item.call_id = callId as string;
  if (item.type !== 'function_call_result') return item;
  const result = isObject(item.output) && item.output.type === 'text' ? item.output.text : item.output;
  if (typeof result !== 'string' && !(Array.isArray(result) && result.every(isObject)))
    refuseInput(`Input item ${index} is a "function_call_result" of @openai/agents whose output is not text or parts.`);
  const output =
    typeof result === 'string' ? result : (result as ContentPart[]).map((part) => fromAgentsPart(part, false));
  return { type: 'function_call_output', call_id: item.call_id, output };
}

export function toItems(input: RunInput): Item[] {
  if (typeof input === 'string') return [{ role: 'user', content: input.toWellFormed() }];
  if (!Array.isArray(input)) refuseInput('The input is neither text nor an array.');
  if (isTooDeep(input)) refuseInput(`The input is circular, or nested more than ${LIMITS.jsonDepth} levels deep.`);
  const items = input.map((item: Item, index) => {
    const valid = isObject(item) && (isMessage(item) ? item.role && item.content != null : item.type);
    if (!valid) refuseInput(`Input item ${index} has no "type", or is a message without "role" and "content".`);
    if (!isItem(item)) refuseInput(`Input item ${index} has an "id", "name", "content" or "tools" of the wrong type.`);
    if (item.role === 'tool' || item.tool_calls || (Array.isArray(item.content) && item.content.some(isForeignPart)))
      refuseInput(
        `Input item ${index} is in the form of another API. Parts are "input_text", imagePart() or filePart(), and a tool's result is a "function_call_output".`,
      );
    return fromAgentsSdk(item, index);
  });
  return mapStrings(toJson(items), (text) => text.toWellFormed());
}

/** The text of an input that is one message of plain text. */
export function plainText([only, ...others]: readonly Item[]): string | undefined {
  const isPlain = only && others.length === 0 && isMessage(only) && only.role === 'user';
  return isPlain && typeof only.content === 'string' ? only.content : undefined;
}

/** A workflow's input is any JSON value. It is saved as a message with its JSON, so that guardrails can read it. */
export function valueToItems(value: unknown): Item[] {
  const refuse = (problem: string): TurnloopError =>
    new TurnloopError(
      'invalid_input',
      `A workflow's input must be JSON, and this one is not: ${problem}. Pass plain objects, arrays, text and numbers.`,
    );
  return [{ role: 'user', content: exactJson(value, refuse), workflow_input: true }];
}

export const isValueInput = (items: readonly Item[]): boolean => items[0]?.workflow_input === true;

export function itemsToValue(items: readonly Item[]): unknown {
  const text = plainText(items);
  if (text === undefined) return items.length > 0 ? items : undefined;
  if (!isValueInput(items)) return text;
  return text === '' ? undefined : JSON.parse(text);
}

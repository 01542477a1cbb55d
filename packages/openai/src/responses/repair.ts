import { type Item, ProviderError } from 'turnloop/core';
import { kindOf, pairId } from 'turnloop/internal';
import { isCallOutput } from 'turnloop/model-kit';

const CALL_TYPES: [RegExp, string][] = [
  [/custom/i, 'custom_tool_call'],
  [/shell/i, 'shell_call'],
  [/patch/i, 'apply_patch_call'],
  [/computer/i, 'computer_call'],
  [/search/i, 'tool_search_call'],
];

const INTERRUPTED = { problem: 'This call was interrupted. It may or may not have taken effect.' };
const NEVER_ASKED = { problem: 'This call was interrupted before anyone could approve it, and did not run.' };

/** Denials for the approval requests that a refusal lists as unanswered. */
function denials(message: string, input: readonly Item[]): Item[] {
  const listed = /approval requests do not have an approval:(.*)/is.exec(message)?.[1]?.match(/mcpr_[\w-]+/g) ?? [];
  const answered = new Set(input.map((item) => item.approval_request_id));
  return listed
    .filter((id) => !answered.has(id))
    .map((id): Item => ({ type: 'mcp_approval_request', id }))
    .flatMap((request) => kindOf(request).answer(request, NEVER_ASKED));
}

/**
 * After an abort, a history on the server may hold a call that we never saw, or lack one that we did. Only its refusal
 * tells which. This gives the input that mends the difference, if that is what the refusal is about.
 */
export function repairedInput(input: readonly Item[], error: unknown): Item[] | undefined {
  if (!(error instanceof ProviderError) || error.status !== 400) return undefined;
  const denied = denials(error.message, input);
  if (denied.length > 0) return [...denied, ...input];
  const [, missing, words = '', id] =
    /No tool (output|call) found for ([a-z_ ]*?)(?: with call_id)? '?([\w-]+)'?\.?$/i.exec(error.message) ?? [];
  const isItsOutput = (item: Item): boolean => isCallOutput(item) && pairId(item) === id;
  if (missing === 'call' && input.some(isItsOutput)) return input.filter((item) => !isItsOutput(item));
  if (missing !== 'output' || input.some(isItsOutput)) return undefined;
  const call = { type: CALL_TYPES.find(([pattern]) => pattern.test(words))?.[1] ?? 'function_call', call_id: id };
  const [output] = kindOf(call).answer(call, INTERRUPTED);
  return [output!, ...input];
}

/** Only the server knows that an item came with reasoning, once a caller has filtered that out of a history. */
export const lacksReasoning = (error: unknown): boolean =>
  error instanceof ProviderError && error.status === 400 && /without its required 'reasoning' item/.test(error.message);

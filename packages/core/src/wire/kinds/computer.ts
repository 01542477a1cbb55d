import type { Item } from '../items.ts';
import { toText } from '../output.ts';
import { type CallKind, notes, type SafetyCheck } from './kind.ts';

const checksOf = (call: Item): SafetyCheck[] => (call.pending_safety_checks as SafetyCheck[] | null) ?? [];

/** One transparent pixel. The wire wants a screenshot even for a call that did not run. */
const NO_SCREENSHOT =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=';

export const computerCalls: CallKind = {
  callType: 'computer_call',
  outputType: 'computer_call_output',
  isOrdered: true,
  safetyChecks: {
    of: checksOf,
    acknowledge: (output, call) => Object.assign(output, { acknowledged_safety_checks: checksOf(call) }),
  },
  target: () => ({ name: 'computer' }),
  arguments: (call) =>
    structuredClone(Array.isArray(call.actions) && call.actions.length > 0 ? call.actions : [call.action]),
  answer(call, outcome): Item[] {
    const text = outcome.problem ?? toText(outcome.value);
    const isScreenshot = outcome.problem === undefined && text.startsWith('data:image/');
    const output = { type: 'computer_screenshot', image_url: isScreenshot ? text : NO_SCREENSHOT };
    const explanation = isScreenshot ? undefined : `The last screenshot is blank because none was taken. ${text}`;
    return [{ type: 'computer_call_output', call_id: call.call_id, output }, ...notes(outcome.note, explanation)];
  },
};

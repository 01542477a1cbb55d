// The shape of each saved entry. Entries that come from outside are checked against it before they are folded.
import { isObject } from '../json.ts';
import type { Entry } from './entries.ts';

type Test = (value: unknown) => boolean;
type Shape = Record<string, Test>;

const text: Test = (value) => typeof value === 'string';
const maybe =
  (test: Test): Test =>
  (value) =>
    value === undefined || value === null || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const oneOf =
  (...allowed: unknown[]): Test =>
  (value) =>
    allowed.includes(value);
const fits =
  (shape: Shape): Test =>
  (value) =>
    isObject(value) && wrongField(value, shape) === undefined;

function wrongField(value: Record<string, unknown>, shape: Shape): string | undefined {
  for (const field in shape) if (!shape[field]!(value[field])) return field;
  return undefined;
}

const number = Number.isFinite;
const optionalText = maybe(text);
const texts = maybe(listOf(text));
const definition: Test = (value) => isObject(value) && maybe(listOf(definition))(value.tools);
const parts = listOf(fits({ annotations: maybe(listOf(isObject)) }));
const item = fits({
  type: optionalText,
  id: optionalText,
  name: optionalText,
  content: maybe((value) => text(value) || parts(value)),
  tools: maybe(listOf(definition)),
});
const items = listOf(item);
/** What comes from a caller or a provider is checked too, so that nothing is saved that would not open again. */
export const isItem: Test = item;
const edit = listOf((part) => listOf(number)(part) || item(part));
const usage = fits({ inputTokens: number, outputTokens: number });
const limits: Shape = {
  maxTurns: maybe(number),
  budget: maybe(
    fits({ tokens: maybe(number), toolCalls: maybe(number), cost: maybe(number), prices: maybe(isObject) }),
  ),
};

const SHAPES: Record<Entry['type'], Shape> = {
  run_started: { runId: text, agent: text, input: items, session: optionalText, after: optionalText, ...limits },
  run_resumed: {},
  run_paused: {},
  run_failed: { code: text, message: text },
  run_cancelled: {},
  limits_set: limits,
  agent_started: { thread: text, agent: text, input: items },
  guardrail_checked: { name: text },
  input_accepted: { replacement: maybe(items) },
  configured: { instructions: optionalText, tools: texts },
  request_started: {},
  request_refused: {},
  response_pending: { id: optionalText, origin: text },
  attempt_discarded: { model: text, usage },
  model_responded: { model: optionalText, items, usage, calls: texts, handoffs: texts },
  interrupted: {
    interruption: fits({ id: text, agent: text, kind: oneOf('approval', 'safety_check', 'unknown_outcome', 'budget') }),
  },
  decided: {
    decision: fits({ id: text, decision: oneOf('approve', 'reject', 'respond'), always: maybe(oneOf(true, false)) }),
  },
  call_started: { call: text, sideEffects: oneOf(undefined, 'none', 'idempotent', 'unsafe') },
  call_withdrawn: { call: text },
  call_finished: {
    call: text,
    items: (value) => items(value) && (value as unknown[]).length > 0,
    handoff: optionalText,
  },
  handed_off: { history: maybe(edit) },
  summary_written: { model: text, usage },
  compacted: { summary: item, history: edit, position: maybe(number) },
  answered: {},
};

export function checkShape(entry: unknown): void {
  if (!isObject(entry) || typeof entry.type !== 'string' || !number(entry.at))
    throw new Error('it has no type or no time');
  if (!Object.hasOwn(SHAPES, entry.type))
    throw new Error(`its type "${entry.type}" is unknown, unless a newer turnloop wrote it`);
  const field = wrongField(entry, SHAPES[entry.type as Entry['type']]);
  if (field) throw new Error(`its "${field}" is missing or malformed`);
}

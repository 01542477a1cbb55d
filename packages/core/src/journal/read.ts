// Reads saved entries, which may be old, damaged or from a later release.
import { TurnloopError } from '../util/errors.ts';
import { isObject, own } from '../util/json.ts';
import { headOf } from '../util/text.ts';
import { isCall } from '../wire/calls.ts';
import type { Item } from '../wire/items.ts';
import { fits, isItem, isText, listOf, maybe, oneOf, optionalText, type Shape, wrongField } from '../wire/shapes.ts';
import { type Entry, FORMAT_VERSION } from './entries.ts';

const text = isText;
const number = Number.isFinite;
const texts = maybe(listOf(text));
const item = isItem;
const items = listOf(item);
const edit = listOf((part) => listOf(number)(part) || item(part));
const usage = fits({ inputTokens: number, outputTokens: number });
const limits: Shape = {
  maxTurns: maybe(number),
  budget: maybe(
    fits({ tokens: maybe(number), toolCalls: maybe(number), cost: maybe(number), prices: maybe(isObject) }),
  ),
};

const SHAPES: Record<Entry['type'], Shape> = {
  run_started: {
    runId: text,
    agent: text,
    input: items,
    session: optionalText,
    after: optionalText,
    messages: texts,
    ...limits,
  },
  run_resumed: {},
  run_paused: {},
  run_failed: { code: text, message: text, calls: texts },
  run_released: {},
  run_cancelled: { undecided: texts },
  base_saved: {
    base: fits({
      history: items,
      authors: Array.isArray,
      loaded: listOf(isObject),
      undecided: listOf(isObject),
      announced: listOf(text),
    }),
  },
  agent_kept: { agent: text },
  message_received: { id: text, items },
  message_dropped: { id: text },
  correction_added: { text },
  outcome_settled: { id: text, text },
  held_joined: {},
  script_started: { inputWithDefaults: maybe(items) },
  step_requested: { call: text, name: text, kind: text, item: (it) => item(it) && isCall(it as Item) },
  announced: { ids: listOf(text) },
  call_waiting: { call: text, key: optionalText, until: maybe(number) },
  limits_set: limits,
  agent_started: { thread: text, agent: text, input: items },
  guardrail_checked: { name: text },
  input_accepted: { replacement: maybe(items), posts: texts },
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
  history_edited: { history: edit },
  handed_off: { history: maybe(edit) },
  summary_written: { model: text, usage },
  compacted: { summary: item, history: edit, position: maybe(number) },
  answered: {},
};

const newerFormat = (what: string): TurnloopError =>
  new TurnloopError('newer_format', `This run ${what}, which is newer than this turnloop reads. Upgrade turnloop.`);

export const sealedError = (): TurnloopError =>
  new TurnloopError('key_missing', 'This run is encrypted. Open its store with encrypted(store, { keyFor }).');

export function checkVersion(version: unknown): void {
  if (typeof version === 'number' && version > FORMAT_VERSION)
    throw newerFormat(`was saved in format version ${version}`);
}

/** Version 1 closed every question when a run was cancelled. The fold sees only entries in today's form. */
const upgrade = (entry: Entry): Entry =>
  entry.type === 'run_cancelled' && !entry.undecided ? { ...entry, undecided: [] } : entry;

/** A saved entry, checked and brought up to date. */
export function readEntry(entry: unknown): Entry {
  if (!isObject(entry) || typeof entry.type !== 'string' || !number(entry.at))
    throw new Error('it has no type or no time');
  if (entry.type === 'run_started') checkVersion(entry.version);
  if ('sealed' in entry) throw sealedError();
  const shape = own<Shape>(SHAPES, entry.type);
  if (!shape) throw newerFormat(`has an entry of the type ${JSON.stringify(headOf(entry.type, 50))}`);
  const field = wrongField(entry, shape);
  if (field) throw new Error(`its "${field}" is missing or malformed`);
  return upgrade(entry as Entry);
}

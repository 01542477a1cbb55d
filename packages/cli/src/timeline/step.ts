import type { RunSummary } from 'turnloop/core';
import { head } from '../text.ts';

export interface Field {
  label: string;
  text: string;
  format: 'prose' | 'code' | 'diff';
  /** How many characters were left off the end. */
  omitted?: number;
}

/** One line of a timeline. The terminal and the page draw the same steps. */
export interface Step {
  /** Its place in the run's list of steps. */
  id: number;
  /** The call that it belongs under: a question about the call, or the work of the agent nested in it. */
  parent?: number | undefined;
  at: number;
  kind:
    | 'input'
    | 'turn'
    | 'message'
    | 'reasoning'
    | 'search'
    | 'call'
    | 'guardrail'
    | 'question'
    | 'decision'
    | 'wait'
    | 'handoff'
    | 'agent'
    | 'note';
  title: string;
  state?: string | undefined;
  durationMs?: number | undefined;
  /** When its work or its wait began and, once it is over, ended. */
  span?: { from: number; to?: number } | undefined;
  /** For a decision, the question whose wait it ends. */
  answers?: number;
  tokens?: { input: number; output: number };
  fields: Field[];
  /** Places in the run's list of images. */
  images: number[];
}

export type Tone = 'good' | 'bad' | 'waiting' | 'active' | 'plain';

const TONES: [Tone, RegExp][] = [
  ['good', /^(completed|approved|responded|allow)$/],
  ['bad', /^(failed|rejected|timed out|block|reject|withheld|unfinished|stalled|expired|not saved)$/],
  ['waiting', /^(interrupted|waiting|replace|covered|new message|outcome unknown)$/],
  ['active', /^(running|ready)$/],
];

/** The colour of a run's status or a step's state. */
export const toneOf = (state: string): Tone => TONES.find(([, states]) => states.test(state))?.[0] ?? 'plain';

/** A run's status, but `stalled` where it is `running` and no process has it. */
export const stateOf = ({ status, stalled }: Pick<RunSummary, 'status' | 'stalled'>): string =>
  stalled ? 'stalled' : status;

export const lineTone = (line: string): Tone =>
  line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : line.startsWith('@@') ? 'active' : 'plain';

/** How much of a field is shown until the rest is asked for. A message is the field that has no label. */
const BRIEF_LENGTH = 1_000;
const BRIEF_MESSAGE_LENGTH = 10_000;

export function briefField(field: Field): Field {
  const length = field.label ? BRIEF_LENGTH : BRIEF_MESSAGE_LENGTH;
  if (field.text.length <= length) return field;
  const text = head(field.text, length);
  return { ...field, text, omitted: field.text.length - text.length };
}

export const brief = (step: Step): Step => ({ ...step, fields: step.fields.map(briefField) });

/** Steps in reading order, each with its depth. The steps of calls that ran side by side are no longer mixed. */
export function outline(steps: readonly Step[]): [step: Step, depth: number][] {
  const children = Map.groupBy(steps, (step) => step.parent);
  const below = (parent: number | undefined, depth: number): [Step, number][] =>
    (children.get(parent) ?? []).flatMap((step): [Step, number][] => [[step, depth], ...below(step.id, depth + 1)]);
  return below(undefined, 0);
}

import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count, duration, localTime, oneLine } from '../../text.ts';
import type { Step } from '../../timeline/step.ts';
import { addressOf, ask } from '../client.ts';
import { Badge, FieldView, Problem } from '../parts.tsx';

/** Paths on a grid of 16. */
const ICONS: Record<Step['kind'], string> = {
  input: 'M8 8a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5ZM3 13.5c1-4 9-4 10 0',
  turn: 'M13 8a5 5 0 1 1-1.7-3.8M12 2v3H9',
  message: 'M2.5 3.5h11v7.5H7l-3 2.5V11H2.5Z',
  reasoning: 'M6.5 13.5h3M6 11c-4-3.5-2-8.5 2-8.5s6 5 2 8.5Z',
  search: 'M7 11a4 4 0 1 0 0-8 4 4 0 0 0 0 8Zm3-1 3.5 3.5',
  call: 'M5.5 4.5 2 8l3.5 3.5m5-7L14 8l-3.5 3.5',
  guardrail: 'M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4Z',
  question: 'M6 4v8m4-8v8',
  decision: 'M3 13l1-3.5L10.5 3 13 5.5 6.5 12Z',
  wait: 'M8 13.5a5.5 5.5 0 1 0 0-11 5.5 5.5 0 0 0 0 11ZM8 5v3l2 1.5',
  handoff: 'M2.5 8h11M9.5 4l4 4-4 4',
  agent: 'M4 2.5V10h9m-3-3 3 3-3 3',
  note: 'M8 7.5V12M8 4.5v.01',
};

const LEADS: Partial<Record<Step['kind'], string>> = {
  turn: 'Turn ',
  reasoning: 'Reasoning of ',
  guardrail: 'Guardrail ',
  handoff: 'Handoff ',
  agent: 'Nested agent ',
};

export const titleOf = ({ kind, title }: Step): string => (LEADS[kind] ?? '') + oneLine(title);

interface Props {
  runId: string;
  step: Step;
  depth: number;
  /** The run spans several days, so a time alone would mislead. */
  showsDate: boolean;
}

function Row({ runId, step, depth, showsDate }: Props): VNode {
  const [loaded, setLoaded] = useState<{ of: Step; whole?: Step; problem?: string }>();
  const { whole = step, problem } = loaded?.of === step ? loaded : {};
  const { id, kind, title, state, durationMs, tokens, at, fields, images } = whole;
  const omitted = fields.reduce((sum, field) => sum + (field.omitted ?? 0), 0);
  const loadWhole = (): void =>
    void ask<Step>('step', { run: runId, id: String(id) }).then(
      (answer) => setLoaded({ of: step, whole: answer }),
      (error: Error) => setLoaded({ of: step, problem: error.message }),
    );
  return (
    <li class={`step ${kind}`} style={{ '--depth': depth }} tabIndex={-1}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[kind]} />
      </svg>
      <div class="heading">
        <span class="title">{titleOf(whole)}</span>
        {state && <Badge state={state} />}
        <span class="facts">
          {tokens && <span>{`${tokens.input.toLocaleString()} in · ${tokens.output.toLocaleString()} out`}</span>}
          {durationMs !== undefined && <span>{duration(durationMs)}</span>}
          <time title={localTime(at)}>{localTime(at).slice(showsDate ? 0 : 11)}</time>
        </span>
      </div>
      {fields.map((field) => (
        <FieldView field={field} />
      ))}
      {omitted > 0 && (
        <button class="link" onClick={loadWhole}>
          Show {count(omitted, 'more character')}
        </button>
      )}
      <Problem text={problem} />
      {images.map((image) => {
        const address = addressOf('image', { run: runId, id: String(image) });
        return (
          <a href={address} target="_blank">
            <img src={address} loading="lazy" alt={`Image from ${oneLine(title)}`} />
          </a>
        );
      })}
    </li>
  );
}

/** A step that has not changed is not drawn again. */
export const StepView = (props: Props): VNode => useMemo(() => <Row {...props} />, [props.step, props.showsDate]);

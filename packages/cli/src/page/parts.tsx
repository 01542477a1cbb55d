// Small pieces. Content only ever becomes a text node: nothing on this page is parsed as markup.
import type { VNode } from 'preact';
import { oneLine, RESUME_CALL, visible } from '../text.ts';
import { type Field, lineTone, toneOf } from '../timeline/step.ts';

export const Badge = ({ state }: { state: string }): VNode => <span class={`badge ${toneOf(state)}`}>{state}</span>;

export const Problem = ({ text }: { text: string | undefined }): VNode | null =>
  text ? (
    <p class="problem" role="alert">
      {visible(text)}
    </p>
  ) : null;

export function FieldView({ field: { label, text, format, omitted } }: { field: Field }): VNode {
  const shown = visible(text) + (omitted ? '…' : '');
  return (
    <div class={`field ${format}`}>
      {label && <span class="label">{oneLine(label)}</span>}
      <div class="value">
        {format === 'diff' ? shown.split('\n').map((line) => <div class={lineTone(line)}>{line || ' '}</div>) : shown}
      </div>
    </div>
  );
}

export const HowToResume = ({ title }: { title: string }): VNode => (
  <section class="card resume" role="status">
    <h3>{title}</h3>
    <p>This page saves decisions, but runs no tools. A decided run goes on when your application calls:</p>
    <code>{RESUME_CALL}</code>
  </section>
);

interface PagerProps {
  /** The run that each earlier page ended with. */
  trail: string[];
  page: { runs: { runId: string }[]; hasMore: boolean } | undefined;
  onChange: (trail: string[]) => void;
}

export const Pager = ({ trail, page, onChange }: PagerProps): VNode | null =>
  trail.length > 0 || page?.hasMore ? (
    <div class="pager">
      <button disabled={trail.length === 0} onClick={() => onChange(trail.slice(0, -1))}>
        Newer
      </button>
      <span>Page {trail.length + 1}</span>
      <button disabled={!page?.hasMore} onClick={() => onChange([...trail, page!.runs.at(-1)!.runId])}>
        Older
      </button>
    </div>
  ) : null;

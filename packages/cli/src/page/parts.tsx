// Small pieces. Content only ever becomes a text node: nothing on this page is parsed as markup.
import type { VNode } from 'preact';
import { oneLine, RESUME_CALL, visible } from '../text.ts';
import { type Field, lineTone, toneOf } from '../timeline/step.ts';
import { linkWith } from './route.ts';

export const Badge = ({ state }: { state: string }): VNode => <span class={`badge ${toneOf(state)}`}>{state}</span>;

export const Problem = ({ text }: { text: string | undefined }): VNode | null =>
  text ? (
    <p class="problem" role="alert">
      {visible(text)}
    </p>
  ) : null;

/** It floats, so that its coming and going moves no button. */
export const Toast = ({ text }: { text: string | undefined }): VNode => (
  <div class="toast">
    <Problem text={text} />
  </div>
);

/** Links that choose one of several views. */
export const Tabs = ({ name, chosen, tabs }: { name: string; chosen: string; tabs: Record<string, string> }): VNode => (
  <div class="tabs">
    {Object.entries(tabs).map(([value, label]) => (
      <a href={linkWith({ [name]: value })} aria-current={value === chosen ? 'true' : undefined}>
        {label}
      </a>
    ))}
  </div>
);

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
    <h2>{title}</h2>
    <p>
      This page saves decisions, but runs no tools. A decided run goes on when a worker takes it up, or when your
      application calls:
    </p>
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

/** The second half of a double click may land on a button that has only just appeared there. */
export const onSingleClick =
  (act: () => void) =>
  (click: MouseEvent): void => {
    if (click.detail <= 1) act();
  };

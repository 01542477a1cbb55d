import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { localDate } from '../../text.ts';
import { outline, type Step } from '../../timeline/step.ts';
import type { Overview } from '../../timeline/timeline.ts';
import { StepView } from './step-view.tsx';

/** A long run opens at its latest steps. */
const FIRST_SHOWN = 300;
const MORE_SHOWN = 1_000;

export function Steps({ overview, steps }: { overview: Overview; steps: Step[] }): VNode {
  const rows = useMemo(() => outline(steps), [steps]);
  const [hidden, setHidden] = useState(Math.max(0, rows.length - FIRST_SHOWN));
  const scroller = useRef<HTMLDivElement>(null);
  // The view follows new steps for as long as the reader stays at the end.
  const isAtEnd = useRef(hidden > 0 || overview.status === 'running');
  const measure = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = scroller.current!;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 40;
  };
  useLayoutEffect(() => {
    if (isAtEnd.current) scroller.current!.scrollTop = scroller.current!.scrollHeight;
    measure();
  }, [steps]);

  // Earlier steps go in above the reader, who stays at the step that was first.
  const anchor = useRef<{ step: HTMLElement; top: number }>(undefined);
  function showEarlier(): void {
    const step = scroller.current!.querySelector<HTMLElement>('.step')!;
    anchor.current = { step, top: step.getBoundingClientRect().top };
    setHidden(Math.max(0, hidden - MORE_SHOWN));
  }
  useLayoutEffect(() => {
    if (!anchor.current) return;
    const { step, top } = anchor.current;
    scroller.current!.scrollTop += step.getBoundingClientRect().top - top;
    step.focus({ preventScroll: true });
  }, [hidden]);

  const showsDate = localDate(overview.createdAt) !== localDate(overview.updatedAt);
  return (
    <div class="scroller" ref={scroller} onScroll={measure} tabIndex={0}>
      {hidden > 0 && (
        <button class="earlier" onClick={showEarlier}>
          Show earlier steps ({hidden.toLocaleString()} more)
        </button>
      )}
      <ol class="timeline" aria-label="Timeline">
        {rows.slice(hidden).map(([step, depth]) => (
          <StepView key={step.id} runId={overview.runId} step={step} depth={depth} showsDate={showsDate} />
        ))}
      </ol>
    </div>
  );
}

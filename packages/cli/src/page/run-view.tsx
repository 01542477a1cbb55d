import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RunChanges } from '../inspector/api.ts';
import { count, duration, localTime, oneLine } from '../text.ts';
import { outline, type Step } from '../timeline/step.ts';
import type { Overview } from '../timeline/timeline.ts';
import { ask, useLive } from './client.ts';
import { Badge, HowToResume, Problem } from './parts.tsx';
import { QuestionCard } from './question-card.tsx';
import { StepView } from './step-view.tsx';

/** A long run opens at its latest steps. */
const FIRST_SHOWN = 300;
const MORE_SHOWN = 1_000;

interface Run {
  cursor: string;
  overview: Overview;
  steps: Step[];
}

async function catchUp(runId: string, last: Run | undefined): Promise<Run> {
  const { cursor, isWhole, overview, steps } = await ask<RunChanges>('run', { run: runId, cursor: last?.cursor });
  if (!overview) return last!;
  const all = isWhole ? [] : [...last!.steps];
  for (const step of steps) all[step.id] = step;
  return { cursor, overview, steps: all };
}

function Steps({ run: { overview, steps } }: { run: Run }): VNode {
  const rows = outline(steps);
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
  return (
    <div class="scroller" ref={scroller} onScroll={measure}>
      {hidden > 0 && (
        <button class="earlier" onClick={() => setHidden(Math.max(0, hidden - MORE_SHOWN))}>
          Show earlier steps ({hidden.toLocaleString()} more)
        </button>
      )}
      <ol class="timeline" aria-label="Timeline">
        {rows.slice(hidden).map(([step, depth]) => (
          <StepView key={step.id} runId={overview.runId} step={step} depth={depth} />
        ))}
      </ol>
    </div>
  );
}

function Details({ overview }: { overview: Overview }): VNode {
  const { createdAt, updatedAt, usage, session, metadata = {} } = overview;
  const facts = [
    ['Started', localTime(createdAt)],
    ['Elapsed', duration(updatedAt - createdAt)],
    ['Input tokens', `${usage.inputTokens.toLocaleString()} (${usage.cachedInputTokens.toLocaleString()} cached)`],
    ['Output tokens', `${usage.outputTokens.toLocaleString()} (${usage.reasoningTokens.toLocaleString()} reasoning)`],
    ...(session ? [['Session', session]] : []),
    ...Object.entries(metadata),
  ];
  return <dl class="card">{facts.map(([name, value]) => [<dt>{oneLine(name!)}</dt>, <dd>{oneLine(value!)}</dd>])}</dl>;
}

export function RunView({ runId }: { runId: string }): VNode {
  const { value: run, error } = useLive<Run>((last) => catchUp(runId, last), runId);
  if (!run) return <main class="empty">{error ? <Problem text={error} /> : 'Loading…'}</main>;
  const { agent, status, usage, toolCalls, interruptions, createdAt } = run.overview;
  return (
    <main class="run">
      <header>
        <h1>{oneLine(agent)}</h1>
        <Badge state={status} />
        <code>{oneLine(runId)}</code>
        <span class="facts">
          <span>{count(usage.requests, 'request')}</span>
          <span>{count(toolCalls, 'tool call')}</span>
          <span>{count(usage.totalTokens, 'token')}</span>
        </span>
      </header>
      <Steps key={createdAt} run={run} />
      <aside>
        <Problem text={error} />
        {interruptions.map((question) => (
          <QuestionCard key={question.id} runId={runId} question={question} />
        ))}
        {status === 'ready' && <HowToResume title="Ready to go on" />}
        <Details overview={run.overview} />
      </aside>
    </main>
  );
}

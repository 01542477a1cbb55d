import type { VNode } from 'preact';
import type { RunChanges } from '../../inspector/api.ts';
import type { Unread } from '../../posts.ts';
import { count, duration, localTime, money, oneLine, visible } from '../../text.ts';
import { waitText } from '../../timeline/question.ts';
import { stateOf, type Step } from '../../timeline/step.ts';
import type { Overview } from '../../timeline/timeline.ts';
import { troubleOf } from '../../timeline/trouble.ts';
import { type Card, questionsOf, updateCards } from '../cards/board.ts';
import { Cards } from '../cards/cards.tsx';
import { ask, useLive } from '../client.ts';
import { Badge, FieldView, HowToResume, Problem, Tabs, Toast } from '../parts.tsx';
import { Actions } from './actions.tsx';
import { Steps } from './steps.tsx';
import { Waterfall } from './waterfall.tsx';

const VIEWS = { '': 'Timeline', waterfall: 'Waterfall' };

interface Run {
  cursor: string;
  overview: Overview;
  steps: Step[];
  cards: Card[];
  unread: Unread[];
}

async function catchUp(runId: string, last: Run | undefined): Promise<Run> {
  const {
    cursor,
    isWhole,
    overview = last!.overview,
    steps: changed,
    unread = last!.unread,
  } = await ask<RunChanges>('run', { run: runId, cursor: last?.cursor });
  const steps = isWhole ? [] : changed.length > 0 ? [...last!.steps] : last!.steps;
  for (const step of changed) steps[step.id] = step;
  const asking = overview.interruptions.length > 0 ? await questionsOf(runId) : undefined;
  return { cursor, overview, steps, unread, cards: await updateCards(last?.cards, asking ? [asking] : []) };
}

function Details({ overview }: { overview: Overview }): VNode {
  const { createdAt, updatedAt, usage, cost, agent, lastAgent = agent, session, metadata = {} } = overview;
  const facts = [
    ['Started', localTime(createdAt)],
    ['Elapsed', duration(updatedAt - createdAt)],
    ['Input tokens', `${usage.inputTokens.toLocaleString()} (${usage.cachedInputTokens.toLocaleString()} cached)`],
    ['Output tokens', `${usage.outputTokens.toLocaleString()} (${usage.reasoningTokens.toLocaleString()} reasoning)`],
    ['Cost', cost !== undefined ? money(cost) : usage.requests > 0 ? 'unknown' : 'none'],
    ...(lastAgent === agent ? [] : [['Last agent', lastAgent]]),
    ...(session ? [['Session', session]] : []),
    ...Object.entries(metadata),
  ];
  return <dl class="card">{facts.map(([name, value]) => [<dt>{oneLine(name!)}</dt>, <dd>{oneLine(value!)}</dd>])}</dl>;
}

function Notices({ run: { overview, steps } }: { run: Run }): VNode {
  const trouble = troubleOf(overview, steps);
  const { waits = [] } = overview;
  return (
    <>
      {trouble && (
        <section class="notice bad" role="alert">
          <h2>{trouble.title}</h2>
          <p>{visible(trouble.detail)}</p>
        </section>
      )}
      {waits.length > 0 && (
        <section class="notice waiting">
          {waits.map((wait) => (
            <p>Waiting for {waitText(wait)}.</p>
          ))}
        </section>
      )}
    </>
  );
}

export function RunView({ runId, view }: { runId: string; view: string }): VNode {
  const { value: run, error } = useLive<Run>((last) => catchUp(runId, last), runId);
  if (!run) return <div class="empty">{error ? <Problem text={error} /> : 'Loading…'}</div>;
  const { overview, steps, cards } = run;
  const { agent, status, usage, toolCalls, cost, createdAt, updatedAt } = overview;
  const isLive = !overview.stalled && (status === 'running' || status === 'interrupted');
  return (
    <div class="pane run">
      <header>
        <h1>{oneLine(agent)}</h1>
        <Badge state={stateOf(overview)} />
        <code>{oneLine(runId)}</code>
        <span class="facts">
          <span>{count(usage.requests, 'request')}</span>
          <span>{count(toolCalls, 'tool call')}</span>
          <span>{count(usage.totalTokens, 'token')}</span>
          {cost !== undefined && <span>cost {money(cost)}</span>}
        </span>
      </header>
      <aside>
        <Cards cards={cards} />
        <div class="about">
          {status === 'ready' && <HowToResume title="Ready to go on" />}
          {run.unread.map(({ title, at, fields }) => (
            <section class="card unread">
              <p class="eyebrow">
                <span>{oneLine(title)}</span>
                <time class="facts">{localTime(at).slice(5)}</time>
              </p>
              {fields.map((field) => (
                <FieldView field={field} />
              ))}
            </section>
          ))}
          <Actions run={overview} />
          <Details overview={overview} />
        </div>
      </aside>
      <div class="story">
        <Notices run={run} />
        <Tabs name="view" chosen={view} tabs={VIEWS} />
        {view === 'waterfall' ? (
          <Waterfall steps={steps} now={isLive ? Date.now() : updatedAt} />
        ) : (
          <Steps key={createdAt} overview={overview} steps={steps} />
        )}
      </div>
      <Toast text={error} />
    </div>
  );
}

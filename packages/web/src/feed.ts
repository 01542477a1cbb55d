// One run as a browser's events: what is saved, then what happens, then how it ended.
import { type Interruption, type RunState, type RunStreamEvent, type StreamedRun, TurnloopError } from 'turnloop/core';
import { apply, eventsOf, fold, pendingOf } from 'turnloop/internal';
import { approvalOf, Projection, type RunEnd, type WebEvent } from './events.ts';
import { type HandlerOptions, report } from './options.ts';
import { asRefusal, type Refusal, refusalFor } from './refusal.ts';

export interface Viewer {
  options: HandlerOptions;
  mayDecide: (interruption: Interruption) => boolean;
  /** Aborted when the browser has gone. */
  left: AbortSignal;
}

export interface Source {
  runId: string;
  /** The journal before this request did anything. A new run has none. */
  saved: RunState | undefined;
  /** Present when this request drives the run. */
  live?: StreamedRun<unknown>;
}

function savedEvents(state: RunState | undefined): RunStreamEvent[] {
  if (!state) return [];
  const view = fold(state.entries.slice(0, 1));
  return state.entries.slice(1).flatMap((entry) => {
    apply(view, entry);
    return eventsOf(view, entry);
  });
}

const failed = ({ code, message }: Refusal): RunEnd =>
  code === 'cancelled'
    ? { type: 'end', status: 'cancelled', approvals: [] }
    : { type: 'end', status: 'failed', approvals: [], error: { code, message } };

/** Nothing for a run that is still going. */
function endOf(state: RunState, { mayDecide }: Viewer): RunEnd | undefined {
  const view = fold(state.entries);
  const { status, ending } = view;
  if (status === 'running' || status === 'ready') return undefined;
  if (ending?.type === 'run_failed') return failed(refusalFor(ending.code));
  const open = pendingOf(view);
  return { type: 'end', status, approvals: open.filter((it) => mayDecide(it)).map(approvalOf) };
}

/** All that a saved run has to show, without waiting for more. */
export function snapshot(state: RunState, viewer: Viewer): WebEvent[] {
  const projection = new Projection(viewer.options.showTools);
  return [...savedEvents(state).map((event) => projection.of(event)), endOf(state, viewer)].filter((it) => !!it);
}

/** Leaving a run's events would abort it. They are read to the end instead, so that the browser can come back. */
function outliving(live: StreamedRun<unknown>, left: AbortSignal): AsyncIterable<RunStreamEvent> {
  const events = live[Symbol.asyncIterator]();
  const drain = async (): Promise<void> => {
    while (!(await events.next()).done);
  };
  // The run's error is reported where the run is started.
  const onLeft = (): void => void drain().catch(() => {});
  if (left.aborted) onLeft();
  else left.addEventListener('abort', onLeft, { once: true });
  return { [Symbol.asyncIterator]: () => ({ next: () => events.next() }) };
}

export function feed({ runId, saved, live }: Source, viewer: Viewer): AsyncGenerator<WebEvent> {
  const { options, left } = viewer;
  const { runs } = options.runner;
  const projection = new Projection(options.showTools);
  const liveEvents = live && outliving(live, left);

  async function* project(events: Iterable<RunStreamEvent> | AsyncIterable<RunStreamEvent>): AsyncGenerator<WebEvent> {
    for await (const event of events) {
      if (left.aborted) return;
      const shown = projection.of(event);
      if (shown) yield shown;
    }
  }

  async function* all(): AsyncGenerator<WebEvent> {
    yield { type: 'run', runId };
    try {
      yield* project(savedEvents(saved));
      if (liveEvents) yield* project(liveEvents);
      for (let state = live ? (await live.result).state : saved!; !left.aborted; state = await runs.state(runId)) {
        if (state !== saved) yield* project(savedEvents(state).slice(projection.cursor));
        const end = endOf(state, viewer);
        if (end) return yield end;
        yield* project(runs.follow(runId, { cursor: projection.cursor, signal: left }));
      }
    } catch (error) {
      if (!(live && error instanceof TurnloopError)) report(options, error);
      yield failed(asRefusal(error));
    }
  }
  return all();
}

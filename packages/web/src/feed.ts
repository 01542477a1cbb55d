// One run as a browser's events: what is saved, then what happens, then how it ended.
import {
  type Interruption,
  type RunState,
  type RunStreamEvent,
  type RunSummary,
  type StreamedRun,
  TurnloopError,
} from 'turnloop/core';
import { endingOf, failed } from './ending.ts';
import { Projection, type WebEvent } from './events.ts';
import { type HandlerOptions, report } from './options.ts';
import { untilChanged, untilStalled } from './polling.ts';
import { asRefusal, Refusal } from './refusal.ts';
import { needsRetry, startOf } from './saved.ts';

const STALLED = new Refusal(503, 'stalled', 'The reply was cut off. Try again.');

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

const projectionFor = (state: RunState | undefined, { options }: Viewer): Projection =>
  new Projection(options.showTools, state && startOf(state).messages);

/** All that a saved run has to show, without waiting for more. */
export function snapshot(state: RunState, summary: RunSummary, viewer: Viewer): WebEvent[] {
  const projection = projectionFor(state, viewer);
  const events = state.events.flatMap((event) => projection.of(event) ?? []);
  return isAtRest(state, summary) ? [...events, ...endingOf(state, projection, viewer.mayDecide)] : events;
}

/** A decision or a message that wakes a run is in its summary before it is in its journal. */
function isAtRest(state: RunState, summary?: RunSummary): boolean {
  const { status } = state;
  if (status === 'completed' || status === 'cancelled') return true;
  if (status === 'running' || status === 'ready' || (summary && summary.status !== status)) return false;
  return status === 'interrupted' || needsRetry(state);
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
  const { options, left, mayDecide } = viewer;
  const { runs } = options.runner;
  const projection = projectionFor(saved, viewer);
  const liveEvents = live && outliving(live, left);

  async function* project(events: Iterable<RunStreamEvent> | AsyncIterable<RunStreamEvent>): AsyncGenerator<WebEvent> {
    for await (const event of events) {
      if (left.aborted) return;
      const shown = projection.of(event);
      if (shown) yield shown;
    }
  }

  /** Follows a run that another process has. Gives false if that process has died and none has taken over. */
  async function* follow(): AsyncGenerator<WebEvent, boolean> {
    const done = new AbortController();
    const signal = AbortSignal.any([left, done.signal]);
    const stalling = options.worker ? undefined : untilStalled(runs, runId, signal).finally(() => done.abort());
    stalling?.catch(() => {});
    try {
      yield* project(runs.follow(runId, { cursor: projection.cursor, signal }));
    } finally {
      done.abort();
    }
    return !(await stalling);
  }

  async function* all(): AsyncGenerator<WebEvent> {
    yield { type: 'run', runId };
    try {
      yield* project(saved?.events ?? []);
      if (liveEvents) yield* project(liveEvents);
      let isAlive = true;
      for (let state = live ? (await live.result).state : saved!; !left.aborted; state = await runs.state(runId)) {
        if (state !== saved) yield* project(state.events.slice(projection.cursor));
        const summary = live ? undefined : await runs.get(runId);
        if (isAtRest(state, summary)) return yield* endingOf(state, projection, mayDecide);
        if (!isAlive && summary?.stalled) return yield* endingOf(state, projection, mayDecide, STALLED);
        if (['running', 'ready'].includes(state.status)) isAlive = yield* follow();
        else await untilChanged(runs, state, left);
      }
    } catch (error) {
      if (!(live && error instanceof TurnloopError)) report(options, error);
      // A call that was cut off must not vanish with its run.
      const state = error instanceof TurnloopError ? error.state : undefined;
      if (!state) return yield failed(asRefusal(error));
      yield* project(state.events.slice(projection.cursor));
      yield* endingOf(state, projection, mayDecide, asRefusal(error));
    }
  }
  return all();
}

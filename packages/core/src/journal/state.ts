import { TurnloopError } from '../util/errors.ts';
import { copyJson, isObject, isTooDeep } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { type Entry, type EntryOf, FORMAT_VERSION, type Interruption } from './entries.ts';
import { eventsOf, type JournalEvent } from './events.ts';
import { applySaved, fold } from './fold.ts';
import { checkVersion } from './read.ts';
import { pendingOf, type RunStatus, type RunView } from './view.ts';

declare module '../util/errors.ts' {
  interface TurnloopError {
    /** Set once the run has begun. Pass it to `resume` to continue from the finished work. */
    state?: RunState;
  }
}

/** Loading a state folds it to check it. Its first resume takes that view over instead of folding again. */
const checkedViews = new WeakMap<RunState, RunView>();

export function viewToResume(state: RunState): RunView {
  const view = checkedViews.get(state) ?? fold(state.entries);
  checkedViews.delete(state);
  return view;
}

export const startOf = (entries: readonly Entry[]): EntryOf<'run_started'> => entries[0] as EntryOf<'run_started'>;

const FORMAT = 'turnloop.run';

/** A run's journal at one moment. `String(state)` saves it, and `RunState.fromString` loads it. */
export class RunState {
  readonly #entries: readonly Entry[];

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  static fromString(text: string): RunState {
    const refuse = (problem: string): never => {
      throw new TurnloopError(
        'invalid_state',
        `This is not a valid saved run: ${problem}. Pass the whole text of String(result.state).`,
      );
    };
    if (typeof text !== 'string') refuse('it is not text');
    if (text.length > LIMITS.stateLength) {
      throw new TurnloopError(
        'limit_exceeded',
        `A saved run can have at most ${LIMITS.stateLength} characters. Keep it in a store.`,
      );
    }
    let saved: unknown;
    try {
      saved = JSON.parse(text.trim());
    } catch {
      refuse('it is not JSON, or it was cut short');
    }
    if (!isObject(saved) || saved.format !== FORMAT) return refuse(`it lacks the mark "${FORMAT}"`);
    checkVersion(saved.version);
    if ((saved.version !== 1 && saved.version !== FORMAT_VERSION) || !Array.isArray(saved.entries))
      return refuse('its version or entries are missing');
    if (isTooDeep(saved, LIMITS.jsonDepth * 2)) refuse(`it is nested more than ${LIMITS.jsonDepth * 2} levels deep`);
    const state = new RunState(saved.entries);
    checkedViews.set(state, fold(saved.entries));
    return state;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get runId(): string {
    return startOf(this.#entries).runId;
  }

  get status(): RunStatus {
    return (checkedViews.get(this) ?? fold(this.#entries)).status;
  }

  get interruptions(): Interruption[] {
    return structuredClone(pendingOf(checkedViews.get(this) ?? fold(this.#entries)));
  }

  /** The events that `runs.follow` gives, up to this moment. Each use computes them anew. */
  get events(): JournalEvent[] {
    const view = fold(this.#entries.slice(0, 1));
    return this.#entries.slice(1).flatMap((entry) => {
      applySaved(view, entry);
      return copyJson(eventsOf(view, entry));
    });
  }

  toJSON(): { format: string; version: number; entries: readonly Entry[] } {
    return { format: FORMAT, version: startOf(this.#entries).version, entries: this.#entries };
  }

  toString(): string {
    return JSON.stringify(this);
  }
}

import { TurnloopError } from '../errors.ts';
import { isObject, isTooDeep } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { type Entry, type EntryOf, FORMAT_VERSION, type Interruption } from './entries.ts';
import { checkVersion, fold } from './fold.ts';
import { pendingOf, type RunStatus } from './view.ts';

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
    if (saved.version !== FORMAT_VERSION || !Array.isArray(saved.entries))
      return refuse('its version or entries are missing');
    if (isTooDeep(saved, LIMITS.jsonDepth * 2)) refuse(`it is nested more than ${LIMITS.jsonDepth * 2} levels deep`);
    fold(saved.entries);
    return new RunState(saved.entries);
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get runId(): string {
    return (this.#entries[0] as EntryOf<'run_started'>).runId;
  }

  get status(): RunStatus {
    return fold(this.#entries).status;
  }

  get interruptions(): Interruption[] {
    return structuredClone(pendingOf(fold(this.#entries)));
  }

  toJSON(): { format: string; version: number; entries: readonly Entry[] } {
    return { format: FORMAT, version: FORMAT_VERSION, entries: this.#entries };
  }

  toString(): string {
    return JSON.stringify(this);
  }
}

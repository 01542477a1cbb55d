import { TurnloopError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import type { RunStreamEvent } from './events.ts';

/** The model's stream is not read while a reader has this many events waiting. */
const HIGH_WATER = 256;

/** Picks what one reader wants of the events. Throwing ends that reader, and not the run. */
export type Selector<T> = (event: RunStreamEvent) => T | undefined;

type Ending = { error?: unknown };

class Reader<T> implements AsyncIterableIterator<T> {
  readonly #channel: Channel;
  readonly #select: Selector<T>;
  #queue: T[] = [];
  #head = 0;
  #ending: Ending | undefined;
  #waiting: (() => void)[] = [];

  constructor(channel: Channel, select: Selector<T>) {
    this.#channel = channel;
    this.#select = select;
  }

  get isBehind(): boolean {
    return !this.#ending && this.#queue.length - this.#head >= HIGH_WATER;
  }

  push(event: RunStreamEvent): void {
    if (this.#ending) return;
    try {
      const value = this.#select(event);
      if (value === undefined) return;
      this.#queue.push(value);
      if (this.#waiting.length > 0) this.#wake();
    } catch (error) {
      this.end({ error });
    }
  }

  end(ending: Ending): void {
    this.#ending ??= ending;
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }

  next(): Promise<IteratorResult<T>> {
    if (this.#head === this.#queue.length) return this.#nextToCome();
    const value = this.#queue[this.#head++]!;
    if (this.#head === this.#queue.length || (this.#head >= HIGH_WATER && this.#head * 2 >= this.#queue.length))
      this.#dropRead();
    return Promise.resolve({ value, done: false });
  }

  #dropRead(): void {
    this.#queue = this.#queue.slice(this.#head);
    this.#head = 0;
    if (this.#queue.length === 0) this.#channel.caughtUp();
  }

  #nextToCome(): Promise<IteratorResult<T>> {
    const ending = this.#ending;
    if (!ending) return new Promise<void>((resolve) => this.#waiting.push(resolve)).then(() => this.next());
    this.#ending = {};
    return 'error' in ending ? Promise.reject(ending.error) : Promise.resolve({ value: undefined, done: true });
  }

  async return(): Promise<IteratorResult<T>> {
    const wasReading = !this.#ending;
    this.#queue = [];
    this.#head = 0;
    this.#ending = {};
    this.#wake();
    if (wasReading) await this.#channel.leave(this);
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

/** Carries a run's events to its readers. Each reader holds only what it selects, and the slowest sets the pace. */
export class Channel {
  #onAbandoned: (() => Promise<unknown>) | undefined;
  #readers: readonly Reader<unknown>[] = [];
  /** Events from before the first reader. */
  #backlog: RunStreamEvent[] | 'taken' | 'overflowed' = [];
  #ending: Ending | undefined;
  #mayGoUnread = false;
  #paused: { promise: Promise<void>; resume: () => void } | undefined;

  read<T>(select: Selector<T>): AsyncIterableIterator<T> {
    const reader = new Reader(this, select);
    const backlog = this.#backlog;
    if (backlog === 'overflowed' || backlog === 'taken') {
      const why =
        backlog === 'taken' ? 'another reader has taken its events' : `over ${LIMITS.unreadEvents} events went unread`;
      reader.end({
        error: new TurnloopError(
          'stream_unreadable',
          `This stream cannot be read from its start: ${why}. Start every reader at once.`,
        ),
      });
      return reader;
    }
    for (const event of backlog) reader.push(event);
    if (backlog.length > 0) this.#backlog = 'taken';
    if (this.#ending) reader.end(this.#ending);
    this.#readers = [...this.#readers, reader];
    this.caughtUp();
    return reader;
  }

  /** A caller who only awaits the result must not be kept waiting for a reader. */
  allowUnread(): void {
    this.#mayGoUnread = true;
    this.caughtUp();
  }

  push(event: RunStreamEvent): void {
    if (this.#ending) return;
    if (this.#readers.length > 0) this.#backlog = 'taken';
    else if (Array.isArray(this.#backlog) && this.#backlog.push(event) > LIMITS.unreadEvents)
      this.#backlog = 'overflowed';
    for (let at = 0; at < this.#readers.length; at++) this.#readers[at]!.push(event);
  }

  #isBehind(): boolean {
    if (this.#readers.some((reader) => reader.isBehind)) return true;
    return !this.#mayGoUnread && !this.#ending && Array.isArray(this.#backlog) && this.#backlog.length >= HIGH_WATER;
  }

  ready(): Promise<void> | undefined {
    if (!this.#paused && this.#isBehind()) {
      let resume!: () => void;
      this.#paused = { promise: new Promise((resolve) => (resume = resolve)), resume };
    }
    return this.#paused?.promise;
  }

  caughtUp(): void {
    if (!this.#paused || this.#isBehind()) return;
    this.#paused.resume();
    this.#paused = undefined;
  }

  /** `callback` is awaited when the last reader leaves early. */
  whenAbandoned(callback: () => Promise<unknown>): void {
    this.#onAbandoned = callback;
  }

  async leave(reader: Reader<unknown>): Promise<void> {
    this.#readers = this.#readers.filter((other) => other !== reader);
    this.caughtUp();
    if (this.#readers.length === 0) await this.#onAbandoned?.();
  }

  end(ending: Ending): void {
    this.#ending = ending;
    for (const reader of this.#readers) reader.end(ending);
    this.caughtUp();
  }
}

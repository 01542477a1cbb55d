// Simulated time. One timer fires at a time, and time moves only when nothing else can, so a slow machine changes nothing.
import { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { type Draw, seeded } from './random.ts';

/** A process as the clock knows it. Its timers wait while it is frozen, and never fire once it is dead. */
export interface TimerOwner {
  name: string;
  frozenUntil: number;
  isDead: boolean;
}

/** Why code is running: for a caller who waits for the result, or for a worker or `resumeReady`, which nobody watches. */
export type Role = 'caller' | 'worker' | 'poller';

export interface Actor {
  owner: TimerOwner;
  role: Role;
  /** Each step of a plot draws from its own sequence, so that leaving one out changes little for the others. */
  draw: Draw;
  /** For a caller of `run` or `resume`: the idempotency keys of the payments that have returned to it. */
  returned?: string[];
}

interface Timer {
  at: number;
  actor: Actor;
  callback: (() => void) | undefined;
  everyMs: number | undefined;
  unref(): Timer;
}

const START = Date.UTC(2030, 0, 1);
/** The people and services around the application. They never freeze or die. */
export const OUTSIDE: TimerOwner = { name: 'outside', frozenUntil: 0, isDead: false };
/** Code that is not simulated, such as the store's own. */
const REAL: Actor = { owner: OUTSIDE, role: 'caller', draw: Math.random };
const realTurn = timers.setImmediate;

const actors = new AsyncLocalStorage<Actor>();
export const currentActor = (): Actor => actors.getStore() ?? REAL;
export const actAs = <T>(actor: Partial<Actor>, work: () => T): T => actors.run({ ...currentActor(), ...actor }, work);
export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
export const elapsed = (): number => Date.now() - START;

/** Replaces the global clock and timers until it is disposed of. */
export class Clock {
  #now = START;
  /** The next to fire is last. */
  readonly #timers: Timer[] = [];
  readonly #realWork = new Set<Promise<unknown>>();
  readonly #restore: (() => void)[] = [];

  constructor() {
    const drawId = seeded(0);
    const hex = (): string => (drawId() + 1).toString(16).slice(2, 8).padEnd(6, '0');
    const clear = (timer: Timer | undefined): void => {
      if (timer) timer.callback = undefined;
    };
    this.replace(globalThis, {
      setTimeout: (callback: () => void, ms = 0) => this.#add(callback, Math.max(ms, 1)),
      setInterval: (callback: () => void, ms: number) => this.#add(callback, ms, ms),
      setImmediate: (callback: () => void) => this.#add(callback, 0),
      clearTimeout: clear,
      clearInterval: clear,
    });
    this.replace(Date, { now: () => this.#now });
    this.replace(performance, { now: () => this.#now - START });
    this.replace(Math, { random: () => currentActor().draw() });
    this.replace(crypto, { randomUUID: () => hex() + hex() });
    this.replace(timers, {
      setImmediate: () => (currentActor() === REAL ? realTurn() : new Promise((resolve) => setImmediate(resolve))),
    });
    syncBuiltinESMExports();
  }

  /** Replaces some properties until the clock is disposed of. */
  replace(target: object, fakes: Record<string, unknown>): void {
    const originals = Object.fromEntries(Object.keys(fakes).map((key) => [key, Reflect.get(target, key)]));
    this.#restore.push(() => Object.assign(target, originals));
    Object.assign(target, fakes);
  }

  #add(callback: () => void, ms: number, everyMs?: number): Timer {
    // Such a timer only ends idle threads, which the next story would have to start again.
    const unref = (): Timer => Object.assign(timer, { callback: undefined });
    const timer: Timer = { at: 0, actor: currentActor(), callback, everyMs, unref };
    this.#schedule(timer, this.#now + Math.ceil(ms));
    return timer;
  }

  #schedule(timer: Timer, at: number): void {
    timer.at = at;
    this.#timers.splice(this.#timers.findLastIndex((other) => other.at > at) + 1, 0, timer);
  }

  /** Stops time until real work is done, such as a write to SQLite. */
  during<T>(work: () => Promise<T>): Promise<T> {
    const running = actors.run(REAL, work);
    const done: Promise<unknown> = running.catch(() => {}).then(() => this.#realWork.delete(done));
    this.#realWork.add(done);
    return running;
  }

  /** Fires timers until the story has ended. */
  async play(story: Promise<void>): Promise<void> {
    let hasEnded = false;
    const end = (): void => void (hasEnded = true);
    story.then(end, end);
    for (;;) {
      // A tick comes when every promise callback has run, and is much quicker than a turn of the event loop.
      await new Promise((resolve) => process.nextTick(resolve));
      if (this.#realWork.size > 0) await Promise.all(this.#realWork);
      else if (hasEnded) return realTurn().then(() => story);
      else this.#fireNext();
    }
  }

  #fireNext(): void {
    for (let timer; (timer = this.#timers.pop());) {
      const { callback, actor, everyMs } = timer;
      if (!callback || actor.owner.isDead) continue;
      if (actor.owner.frozenUntil > timer.at) {
        this.#schedule(timer, actor.owner.frozenUntil);
        continue;
      }
      this.#now = timer.at;
      if (everyMs) this.#schedule(timer, this.#now + everyMs);
      return actors.run(actor, callback);
    }
    throw new Error('The story waits for something, and no timer is left.');
  }

  [Symbol.dispose](): void {
    for (const restore of this.#restore) restore();
    syncBuiltinESMExports();
  }
}

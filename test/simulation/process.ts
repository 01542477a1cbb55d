// A simulated process: a runner whose store is at the far end of a connection that is slow, and sometimes fails.
import {
  type Batch,
  type Lease,
  type Middleware,
  type Post,
  Runner,
  type RunStore,
  type RunWorker,
} from 'turnloop/core';
import { actAs, type Clock, OUTSIDE, type Role, sleep, type TimerOwner } from './clock.ts';
import type { Ledger } from './ledger.ts';
import type { Fault, Plot } from './plot.ts';
import type { Random } from './random.ts';

export const LEASE_MS = 600;
const METHODS = [
  'acquire',
  'renew',
  'release',
  'append',
  'read',
  'list',
  'requestCancel',
  'delete',
  'get',
  'post',
  'readInbox',
  'deleteInbox',
  'due',
  'readSnapshot',
] as const;

/** How likely a fault is at a request. Writes are where it matters most. */
const RISKS: Record<string, number> = { append: 0.07, post: 0.07, delete: 0.15, requestCancel: 0.1 };

/** What all the processes of one simulation share. */
export interface World {
  plot: Plot;
  store: RunStore;
  clock: Clock;
  random: Random;
  ledger: Ledger;
  /** The faults that may strike now. */
  faults: Fault[];
}

export class Process implements TimerOwner {
  readonly name: string;
  readonly runner: Runner;
  frozenUntil = 0;
  isDead = false;
  worker: RunWorker | undefined;
  readonly #world: World;
  readonly #death = Promise.withResolvers<void>();
  readonly death: Promise<void> = this.#death.promise;

  constructor(name: string, world: World) {
    this.name = name;
    this.#world = world;
    const methods = METHODS.map((method) => [method, (...args: unknown[]) => this.#request(method, args)]);
    const slow: Middleware = { tool: (_, next) => (this.risk(0.1), sleep(world.random.pick([1, 70])).then(next)) };
    const middleware = world.plot.hasMiddleware ? [slow] : [];
    this.runner = new Runner({ store: Object.fromEntries(methods), leaseMs: LEASE_MS, maxTurns: 100, middleware });
    this.runner.on('warning', ({ message }) => world.ledger.note('warning', message));
  }

  /** Does the work in this process, as soon as it is not frozen. If the process dies, this never settles. */
  act<T>(role: Role, work: () => T | Promise<T>): Promise<T> {
    return actAs({ owner: this, role }, () => sleep(1).then(work));
  }

  /** A moment at which the process may freeze or die. Gives any other fault that strikes. */
  risk(probability: number): Fault | undefined {
    const { plot, random, faults, ledger } = this.#world;
    if (!random.chance(probability * plot.harshness)) return undefined;
    const fault = random.pick(faults.filter((it) => it !== 'abort' && it !== 'outage'));
    if (fault !== 'kill' && fault !== 'freeze') return fault;
    // No runtime can stop a process that freezes again between its last look at the lease and its effect.
    if (fault === 'freeze' && Date.now() < this.frozenUntil + LEASE_MS) return undefined;
    ledger.note(fault, this.name);
    if (fault === 'freeze') this.frozenUntil = Date.now() + random.between(LEASE_MS / 2, LEASE_MS * 3);
    else {
      this.isDead = true;
      this.#death.resolve();
    }
    return undefined;
  }

  async #request(method: string, args: unknown[]): Promise<unknown> {
    const { random, ledger } = this.#world;
    const delay = (): Promise<void> => sleep(random.chance(0.03) ? random.between(10, 40) : random.between(1, 3));
    const failure = (fault: Fault): Error => (ledger.note(fault, method), new Error(fault));
    await delay();
    const fault = this.risk(RISKS[method] ?? 0.006);
    // The sender has given up on it, and it reaches the store all the same.
    if (fault === 'late request')
      void actAs({ owner: OUTSIDE }, () => sleep(random.pick([2, 30, LEASE_MS])).then(() => this.#serve(method, args)));
    if (fault === 'lost request' || fault === 'late request') throw failure(fault);
    const answer = await this.#serve(method, args);
    await delay();
    if (fault) throw failure(fault);
    return answer;
  }

  async #serve(method: string, args: unknown[]): Promise<unknown> {
    const { store, clock, ledger } = this.#world;
    const answer = await clock.during(() => Reflect.apply(Reflect.get(store, method), store, args) as Promise<unknown>);
    if (method === 'acquire' && answer) ledger.holders.set((args[0] as Lease).key, this.name);
    if (method === 'append' && answer !== 'lost') ledger.saved((args[1] as Batch).summary, (args[1] as Batch).entries);
    if (method === 'post' && answer === 'posted') ledger.posted.push(...(args[1] as Post[]));
    if (method === 'requestCancel') ledger.cancelRequested(args[0] as string);
    if (method === 'delete') ledger.deleted(args[0] as string);
    return answer;
  }
}

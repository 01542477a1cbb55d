// A seed's plot: which operations happen when, and which faults and tools are in play. It is plain JSON.
import { Random, seeded } from './random.ts';

export const OPERATIONS = [
  'run',
  'stream',
  'create',
  'send',
  'decide',
  'resume',
  'retry',
  'import',
  'cancel',
  'resumeReady',
  'work',
  'drain',
  'prune',
] as const;
export const FAULTS = [
  'lost request',
  'lost acknowledgement',
  'late request',
  'freeze',
  'kill',
  'abort',
  'outage',
] as const;
const TOOLS = ['payTraceably', 'payIfApproved', 'payScreened', 'read', 'screen', 'parcel', 'nap', 'clerk', 'claim'];
const STEPS = 40;

export type Operation = (typeof OPERATIONS)[number];
export type Fault = (typeof FAULTS)[number];

export interface Step {
  /** Milliseconds from the start. */
  at: number;
  operation: Operation;
  /** For all the choices that are made in the operation, and in the work that it sets off. */
  seed: number;
}

export interface Plot {
  seed: number;
  store: 'memory' | 'sqlite' | 'encrypted';
  /** Whether tools run behind middleware that takes its time. */
  hasMiddleware: boolean;
  faults: Fault[];
  /** Multiplies the chance of every fault in a process. */
  harshness: number;
  /** What the model may call, besides `pay`. */
  tools: string[];
  steps: Step[];
}

/** Each plot leaves out some operations, faults and tools, so that the others meet more often. */
export function plotOf(seed: number): Plot {
  const random = new Random(seeded(seed));
  const someOf = <T>(all: readonly T[]): T[] => all.filter(() => random.chance(0.55));
  const operations = [random.pick(['run', 'send', 'create'] as const), 'decide' as const, ...someOf(OPERATIONS)];
  let at = 0;
  return {
    seed,
    store: random.chance(0.92) ? 'memory' : random.pick(['sqlite', 'sqlite', 'encrypted'] as const),
    hasMiddleware: random.chance(0.25),
    faults: random.chance(0.1) ? [] : someOf(FAULTS),
    harshness: random.pick([0.5, 1, 1, 4]),
    tools: [...someOf(TOOLS), ...(random.chance(0.1) ? ['run_code'] : [])],
    steps: Array.from({ length: STEPS }, () => ({
      at: (at += random.pick([1, 10, 50, 150, 400])),
      operation: random.pick(operations),
      seed: random.between(0, 2 ** 31),
    })),
  };
}

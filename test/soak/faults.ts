// What goes wrong in the soak. A fault strikes when a worker reaches its stage: `quoted` is just before a payment is
// sent, and `paid` is when it is made but not yet confirmed.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const RANDOM_FAULTS = 14;
const pick = (choices) => choices[randomInt(choices.length)];
const whenOf = (stage) => `${stage === 'paid' ? 'just after' : 'just before'} a payment`;

export function planFaults({ fleet, ledger, postgres, temporal, leaseMs }) {
  const kill = (stage) => ({ stage, name: `SIGKILL ${whenOf(stage)}`, strike: ({ pid }) => fleet.replace(pid) });
  const drain = (stage) => ({
    stage,
    name: `SIGTERM ${whenOf(stage)}`,
    strike: ({ pid }) => fleet.replace(pid, 'SIGTERM'),
  });
  const freeze = (stage, ms = randomInt(leaseMs / 2, leaseMs * 2)) => ({
    stage,
    name: `a freeze of ${ms} ms ${whenOf(stage)}`,
    strike: ({ pid }) => fleet.freeze(pid, () => sleep(ms)),
  });
  /** Strikes any worker, a moment later, whatever it is doing by then. */
  const blindly = (fault) => ({
    stage: fault.stage,
    name: fault.name.replace(whenOf(fault.stage), 'at a random moment'),
    strike: () => sleep(randomInt(300)).then(() => fault.strike({ pid: pick(fleet.pids()) })),
  });
  // The worker wakes only when another has had its run, and then sends its payment all the same.
  const longFreeze = {
    stage: 'quoted',
    name: `a freeze until its payment is voided, ${whenOf('quoted')}`,
    strike: ({ pid, reference }) =>
      fleet.freeze(pid, async () => {
        // Nobody can void it if the worker froze with SQLite's lock.
        const deadline = performance.now() + (postgres ? Infinity : leaseMs * 5);
        while (!ledger.voided.has(reference) && performance.now() < deadline) await sleep(100);
      }),
  };
  const restart = { stage: 'paid', name: 'a crash and restart of PostgreSQL', strike: () => postgres.restart(2_000) };
  const always = [kill('paid'), ...(postgres ? [restart] : []), longFreeze, kill('quoted'), kill('paid')];
  if (temporal) return always;

  const atRandom = () => {
    const fault = pick([kill, kill, freeze, freeze, drain])(pick(['quoted', 'paid']));
    return pick([fault, blindly(fault)]);
  };
  return [...always, ...Array.from({ length: RANDOM_FAULTS }, atRandom)];
}

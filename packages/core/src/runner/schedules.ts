import { Agent, type AnyAgent } from '../agent/agent.ts';
import { isTimeZone } from '../tools/kinds/hosted.ts';
import { configError, hasCode } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, rule, type Rules } from '../util/options.ts';
import { sleep } from '../util/time.ts';
import { agentNamed } from './core.ts';
import { START_RULES } from './options.ts';
import { INFRASTRUCTURE_FAILURES } from './retries.ts';
import { inputItems } from './start.ts';

/** A run that a worker starts at set times. Firings that come while no worker is running are skipped. */
export interface Schedule {
  /** With the instant of a firing, it makes the run's id, so that many workers start one run. */
  name: string;
  /** Five fields: minute, hour, day of the month, month and day of the week. */
  cron: string;
  /** An IANA name. Default `'UTC'`. */
  timeZone?: string;
  /** An agent or a workflow, or its name. */
  agent: AnyAgent | string;
  input: unknown;
  metadata?: Record<string, string>;
}

const FIELDS = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { min: 0, max: 7, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

/** An expression that never fires, such as one for 30 February. */
const NO_SUCH_DAY = /^\S+ \S+ (?:3[01](?:[,-]3[01])* (?:0?2|feb)|31 (?:(?:0?[2469]|11|feb|apr|jun|sep|nov),?)+) \*$/i;

/** The syntax that every scheduler reads alike: lists of values, ranges and steps. It is checked before any is loaded. */
function isCron(cron: unknown): boolean {
  const fields =
    typeof cron === 'string' && cron.length <= LIMITS.cronLength ? cron.trim().toLowerCase().split(/\s+/) : [];
  const isPart = (part: string, { min, max, names = [] }: (typeof FIELDS)[number]): boolean => {
    const [, star, from, to = from, step] = /^(?:(\*)|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(part) ?? [];
    const valueOf = (text = '', isEnd = false): number =>
      isEnd && text === 'sun' && from !== to
        ? 7
        : names.includes(text)
          ? names.indexOf(text) + min
          : /^\d+$/.test(text)
            ? Number(text)
            : NaN;
    if (step !== undefined && (Number(step) < 1 || Number(step) > max + 1 - min || (!star && !part.includes('-'))))
      return false;
    return Boolean(star) || (valueOf(from) >= min && valueOf(from) <= valueOf(to, true) && valueOf(to, true) <= max);
  };
  const isWellFormed = (field: string, at: number): boolean => field.split(',').every((it) => isPart(it, FIELDS[at]!));
  return fields.length === FIELDS.length && fields.every(isWellFormed);
}

const RULES: Rules<Schedule> = {
  name: rule(
    'a string of 1 to 100 characters, without control characters',
    (it) => typeof it === 'string' && /^[^\p{Cc}\p{Cs}]{1,100}$/u.test(it),
  ),
  cron: rule(
    `five fields of values, ranges and steps, such as "*/15 9-17 * * mon-fri", in at most ${LIMITS.cronLength} characters`,
    isCron,
  ),
  timeZone: rule('an IANA name such as "Europe/London"', isTimeZone),
  agent: rule('an agent or its name', (it) => typeof it === 'string' || it instanceof Agent),
  input: is.anything,
  metadata: START_RULES.metadata,
};

const neverFires = (name: string): Error => configError(`Schedule "${name}" never fires. Correct its cron expression.`);

export function checkSchedules(schedules: readonly Schedule[], agents?: readonly AnyAgent[]): void {
  for (const [index, schedule] of schedules.entries()) {
    const { name, cron, agent, input } = checkOptions(`Schedule "${schedule?.name}"`, schedule, RULES, [
      'name',
      'cron',
      'agent',
    ]);
    if (schedules.findIndex((other) => other.name === name) < index)
      throw configError(`Two schedules are named "${name}". Rename one.`);
    if (NO_SUCH_DAY.test(cron.trim().replace(/\s+/g, ' '))) throw neverFires(name);
    const found = agents ? agentNamed(agents, typeof agent === 'string' ? agent : agent.name) : agent;
    if (!found)
      throw configError(
        `Schedule "${name}" is for an agent that this worker does not have. Add it to the worker's agents.`,
      );
    inputItems(found, input);
  }
}

export const scheduledRunId = (name: string, instant: Date): string => `schedule:${name}:${instant.toISOString()}`;

/** A firing that is later than this, as after the machine slept, counts as missed. */
const MAX_LATE_MS = 60_000;
/** A long wait is taken in parts, in case the clock is changed. */
const MAX_SLEEP_MS = 30_000;

export async function followSchedule(
  schedule: Schedule,
  signal: AbortSignal,
  fire: (runId: string) => Promise<unknown>,
  onError: (error: unknown) => void,
): Promise<void> {
  const began = new Date();
  const { Cron } = await import('croner');
  const cron = new Cron(schedule.cron.trim(), { timezone: schedule.timeZone ?? 'UTC' });
  if (!cron.nextRun(began)) throw neverFires(schedule.name);
  for (let next = cron.nextRun(began); next && !signal.aborted;) {
    const late = Date.now() - next.getTime();
    if (late < 0) await sleep(Math.min(-late, MAX_SLEEP_MS), signal);
    else {
      try {
        if (late < MAX_LATE_MS) await fire(scheduledRunId(schedule.name, next));
        next = cron.nextRun(late < MAX_LATE_MS ? next : new Date(Date.now() - MAX_LATE_MS));
      } catch (error) {
        if (!hasCode(error, 'run_busy', 'run_exists')) onError(error);
        // The store may recover, and another worker that is saving this same firing may yet fail to.
        if (!hasCode(error, ...INFRASTRUCTURE_FAILURES)) next = cron.nextRun(next);
        else await sleep(1_000, signal);
      }
    }
  }
}

// The overview's figures: the runs of a period, by the hour or the day in which they started.
import type { RunQuery, Runs, RunSummary } from 'turnloop/core';
import { configError, LIMITS } from 'turnloop/internal';
import type { Notebook } from './notes.ts';

const MAX_RUNS = 5_000;
const HOUR = 3_600_000;
const PERIODS = new Map([
  ['day', { bars: 24, hours: 1 }],
  ['week', { bars: 7, hours: 24 }],
  ['month', { bars: 30, hours: 24 }],
]);

export interface Figures {
  runs: number;
  failures: number;
  /** Of the runs whose cost is known. */
  cost: number | undefined;
  /** How many runs made requests at an unknown price. */
  unpriced: number;
  /** The median, over the questions that were decided. */
  decisionMs: number | undefined;
}

export interface Trends {
  total: Figures;
  bars: (Figures & { from: number })[];
  /** The period has more runs than were counted. */
  isCut: boolean;
  /** How many journals are still to be read for the time to decision. */
  unread: number;
}

/** When each bar begins, oldest first. Days begin at local midnight, so not all have 24 hours. */
function startsOf(period: string): number[] {
  const { bars, hours } = PERIODS.get(period) ?? {};
  if (!bars) throw configError(`The period must be one of: ${[...PERIODS.keys()].join(', ')}.`);
  return Array.from({ length: bars }, (_, index) => {
    const [start, back] = [new Date(), bars - 1 - index];
    if (hours === 1) return start.setMinutes(0, 0, 0) - back * HOUR;
    return new Date(start.getFullYear(), start.getMonth(), start.getDate() - back).getTime();
  });
}

async function runsSince(runs: Runs, query: RunQuery, since: number): Promise<RunSummary[]> {
  const found: RunSummary[] = [];
  while (found.length <= MAX_RUNS) {
    const page = await runs.list({ ...query, before: found.at(-1)?.runId, limit: LIMITS.pageSize });
    const recent = page.filter(({ createdAt }) => createdAt >= since);
    found.push(...recent);
    if (recent.length < LIMITS.pageSize) break;
  }
  return found;
}

function figuresOf(runs: readonly RunSummary[], notebook: Notebook): Figures {
  const costs = runs.flatMap(({ cost }) => cost ?? []);
  const waits = runs
    .flatMap((run) => Object.values(notebook.known(run)?.questions ?? {}))
    .flatMap(({ decisionMs }) => decisionMs ?? [])
    .sort((a, b) => a - b);
  const middle = (waits.length - 1) / 2;
  return {
    runs: runs.length,
    failures: runs.filter(({ status }) => status === 'failed').length,
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
    unpriced: runs.filter(({ cost, usage }) => cost === undefined && usage?.requests !== 0).length,
    decisionMs: waits.length > 0 ? Math.round((waits[Math.floor(middle)]! + waits[Math.ceil(middle)]!) / 2) : undefined,
  };
}

export async function trendsOf(runs: Runs, notebook: Notebook, query: RunQuery, period: string): Promise<Trends> {
  const starts = startsOf(period);
  const found = await runsSince(runs, query, starts[0]!);
  const counted = found.slice(0, MAX_RUNS);
  await notebook.readSome(counted);
  const byStart = Map.groupBy(counted, ({ createdAt }) => starts.findLast((start) => start <= createdAt));
  return {
    total: figuresOf(counted, notebook),
    bars: starts.map((from) => ({ from, ...figuresOf(byStart.get(from) ?? [], notebook) })),
    isCut: found.length > MAX_RUNS,
    unread: counted.filter((run) => !notebook.known(run)).length,
  };
}

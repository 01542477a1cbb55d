// What the page can ask for. It polls, so an answer holds only a page of runs, or what has changed in one.
import { type Decision, Runner, type RunQuery, type Runs, type RunStore, type RunSummary } from 'turnloop/core';
import { brief, type Step } from '../timeline/step.ts';
import { type Overview, Timeline } from '../timeline/timeline.ts';

const RUNS_PER_PAGE = 50;
const INBOX_RUNS_PER_PAGE = 20;
/** The count beside the inbox stops here. */
const COUNTED_RUNS = 100;
const KEPT_TIMELINES = 8;

export interface Page<Run> {
  runs: Run[];
  hasMore: boolean;
}

export type ListedRun = Omit<RunSummary, 'interruptions'> & { waiting: number };

export interface RunList extends Page<ListedRun> {
  store: string;
  /** How many questions wait, in all runs: `7`, or `100+`. */
  waiting: string;
}

export interface RunChanges {
  /** Pass it back to get only what changes from now on. */
  cursor: string;
  /** The steps are all that the run has, not changes to those that were sent before. */
  isWhole: boolean;
  /** Absent while nothing has changed. */
  overview?: Overview;
  steps: Step[];
}

export class Api {
  readonly #store: RunStore;
  readonly #storeName: string;
  readonly #runs: Runs;
  /** Least recently used first. Promises, so that requests for one run take their turns. */
  readonly #timelines = new Map<string, Promise<Timeline>>();

  constructor(store: RunStore, storeName: string) {
    this.#store = store;
    this.#storeName = storeName;
    this.#runs = new Runner({ store }).runs;
  }

  async #page(query: RunQuery, size: number): Promise<Page<RunSummary>> {
    const runs = await this.#runs.list({ ...query, limit: size + 1 });
    return { runs: runs.slice(0, size), hasMore: runs.length > size };
  }

  async list(query: RunQuery): Promise<RunList> {
    const { runs, hasMore } = await this.#page(query, RUNS_PER_PAGE);
    const inbox = await this.#page({ pending: true }, COUNTED_RUNS);
    return {
      runs: runs.map(({ interruptions, ...run }) => ({ ...run, waiting: interruptions.length })),
      hasMore,
      store: this.#storeName,
      waiting: `${inbox.runs.reduce((sum, run) => sum + run.interruptions.length, 0)}${inbox.hasMore ? '+' : ''}`,
    };
  }

  inbox(before: string | undefined): Promise<Page<RunSummary>> {
    return this.#page({ pending: true, before }, INBOX_RUNS_PER_PAGE);
  }

  timeline(runId: string): Promise<Timeline> {
    const kept = this.#timelines.get(runId)?.catch(() => undefined);
    const fresh = Promise.resolve(kept).then((timeline) => this.#catchUp(runId, timeline));
    this.#timelines.delete(runId);
    this.#timelines.set(runId, fresh);
    if (this.#timelines.size > KEPT_TIMELINES) this.#timelines.delete(this.#timelines.keys().next().value!);
    return fresh;
  }

  async #catchUp(runId: string, timeline: Timeline | undefined): Promise<Timeline> {
    // The last known entry is read again, which shows whether the run was deleted or replaced.
    const [known, ...fresh] = timeline ? await this.#store.read(runId, timeline.position - 1) : [];
    if (!timeline?.endsWith(known)) return new Timeline((await this.#runs.state(runId)).entries);
    timeline.extend(fresh);
    return timeline;
  }

  async changes(runId: string, cursor = ''): Promise<RunChanges> {
    const timeline = await this.timeline(runId);
    const { overview, position } = timeline;
    const [createdAt, seen = 0] = cursor.split('-').map(Number);
    const from = createdAt === overview.createdAt && seen <= position ? seen : 0;
    return {
      cursor: `${overview.createdAt}-${position}`,
      isWhole: from === 0,
      ...(from < position && { overview }),
      steps: timeline.changedSince(from).map(brief),
    };
  }

  decide(runId: string, decision: Decision): Promise<RunSummary> {
    return this.#runs.decide(runId, [decision]);
  }
}

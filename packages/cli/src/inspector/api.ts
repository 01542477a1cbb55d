// What the page can ask for. It polls, so an answer holds only a page of runs, or what has changed in one.
import { hash } from 'node:crypto';
import type { RunQuery, Runs, RunStore, RunSummary } from 'turnloop/core';
import { postsFor, type Unread, unreadIn } from '../posts.ts';
import { summaryWithQuestions } from '../summary.ts';
import { brief, briefField, type Step } from '../timeline/step.ts';
import { type Overview, Timeline, withNews } from '../timeline/timeline.ts';
import { Notebook, type Notes } from './notes.ts';
import { type Trends, trendsOf } from './trends.ts';

const RUNS_PER_PAGE = 50;
const INBOX_RUNS_PER_PAGE = 20;
/** The count beside the inbox stops here. */
const COUNTED_RUNS = 100;
const SHOWN_UNREAD = 100;
const KEPT_TIMELINES = 8;

export interface Page<Run> {
  runs: Run[];
  hasMore: boolean;
}

export type ListedRun = Omit<RunSummary, 'interruptions'> & { waiting: number; input?: string | undefined };

export type NotedRun = RunSummary & { notes: Notes };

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
  /** These two are absent while nothing has changed. */
  overview?: Overview;
  unread?: Unread[];
  steps: Step[];
}

export class Api {
  readonly #store: RunStore;
  readonly #storeName: string;
  readonly #runs: Runs;
  readonly #notebook: Notebook;
  /** Least recently used first. Promises, so that requests for one run take their turns. */
  readonly #timelines = new Map<string, Promise<Timeline>>();

  constructor(store: RunStore, runs: Runs, storeName: string) {
    this.#store = store;
    this.#storeName = storeName;
    this.#runs = runs;
    this.#notebook = new Notebook(store, runs);
  }

  async #page(query: RunQuery, size: number, since = 0): Promise<Page<RunSummary>> {
    const runs = (await this.#runs.list({ ...query, limit: size + 1 })).filter(({ createdAt }) => createdAt >= since);
    return { runs: runs.slice(0, size), hasMore: runs.length > size };
  }

  /** `since` is the earliest start. Runs come newest first, so it only cuts the list short. */
  async list(query: RunQuery, since?: number): Promise<RunList> {
    const { runs, hasMore } = await this.#page(query, RUNS_PER_PAGE, since);
    await this.#notebook.readSome(runs.filter((run) => !this.#notebook.known(run)?.input));
    const inbox = await this.#page({ pending: true }, COUNTED_RUNS);
    return {
      runs: runs.map((run) => {
        const { interruptions, ...rest } = run;
        return { ...rest, waiting: interruptions.length, input: this.#notebook.known(run)?.input };
      }),
      hasMore,
      store: this.#storeName,
      waiting: `${inbox.runs.reduce((sum, run) => sum + run.interruptions.length, 0)}${inbox.hasMore ? '+' : ''}`,
    };
  }

  async inbox(before: string | undefined): Promise<Page<NotedRun>> {
    const { runs, hasMore } = await this.#page({ pending: true, before }, INBOX_RUNS_PER_PAGE);
    const noted: NotedRun[] = [];
    for (const run of runs) noted.push({ ...run, notes: await this.#notebook.read(run) });
    return { runs: noted, hasMore };
  }

  async questions(runId: string): Promise<NotedRun> {
    const run = await summaryWithQuestions(this.#runs, runId);
    return { ...run, notes: await this.#notebook.read(run) };
  }

  trends(query: RunQuery, period: string): Promise<Trends> {
    return trendsOf(this.#runs, this.#notebook, query, period);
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
    const summary = await this.#runs.get(runId);
    const posts = await postsFor(this.#store, summary);
    const timeline = await this.timeline(runId);
    const { position } = timeline;
    const overview = withNews(timeline.overview, summary);
    // A lease expires and a post arrives without any new entry.
    const news = hash('sha1', JSON.stringify([overview.status, overview.stalled, posts.map(({ id }) => id)]));
    const next = `${overview.createdAt}-${position}-${news}`;
    const [createdAt, seen = 0] = cursor.split('-').map(Number);
    const from = createdAt === overview.createdAt && seen <= position ? seen : 0;
    const changes = { cursor: next, isWhole: from === 0, steps: timeline.changedSince(from).map(brief) };
    if (next === cursor) return changes;
    const unread = unreadIn(posts.slice(0, SHOWN_UNREAD)).map((it) => ({ ...it, fields: it.fields.map(briefField) }));
    return { ...changes, overview, unread };
  }
}

// What lists and cards say about a run beyond its summary. It takes reading the journal, so it is kept.
import {
  type Budget,
  type Entry,
  type Item,
  type Post,
  type Runs,
  type RunStore,
  type RunSummary,
  TurnloopError,
} from 'turnloop/core';
import { applySaved, fold, isMessage, standingDecision, standingKey, textOf } from 'turnloop/internal';
import { isFromCode } from '../decisions/result.ts';
import { decisionsIn, messageOfPost, postsFor } from '../posts.ts';
import { excerpt } from '../text.ts';
import { verdictOf } from '../timeline/question.ts';

const KEPT_RUNS = 10_000;
const INPUT_LENGTH = 120;
/** How long one answer may spend on journals. The page polls, so later answers fill in the rest. */
const READING_MS = 250;

export interface QuestionNotes {
  /** Approvals with the same scope are covered by each other's `always`. */
  scope: string;
  /** Who decided what. */
  verdict?: string;
  /** How long it waited for that. */
  decisionMs?: number;
  /** The earlier `always` that will decide it. */
  coveredBy?: string | undefined;
  /** A workflow or model-written code made the call, so no model reads the answer. */
  isFromCode: boolean;
}

export interface Notes {
  /** The start of what the run was asked. */
  input: string;
  /** What the run began with, which approving a budget grants again. */
  allowance: Budget | undefined;
  /** A sentence on the latest message that the run has not read. It may take back what a question is about. */
  unread?: string | undefined;
  /** Why the journal cannot be read, and so nothing can be decided. */
  problem?: string;
  questions: Record<string, QuestionNotes>;
}

const gistOf = (items: readonly Item[]): string =>
  excerpt(textOf(items.findLast(isMessage)?.content).trim(), INPUT_LENGTH);

/** What a run was asked. Until its guardrails have passed it, a queued input is only in the inbox. */
function inputOf(entries: readonly Entry[], posts: readonly Post[]): string {
  const itemsOf = (entry: Entry): Item[] =>
    (entry.type === 'run_started'
      ? entry.input
      : entry.type === 'input_accepted'
        ? entry.replacement
        : entry.type === 'message_received'
          ? entry.items
          : []) ?? [];
  const saved = entries.find((entry) => entry.thread === undefined && itemsOf(entry).length > 0);
  const post = posts.find(({ kind }) => kind === 'message');
  return gistOf(saved ? itemsOf(saved) : post ? messageOfPost(post).items : []);
}

function unreadOf(posts: readonly Post[]): string | undefined {
  const messages = posts.filter(({ kind }) => kind === 'message').map(messageOfPost);
  const latest = messages.at(-1);
  const lead = messages.some(({ mode }) => mode === 'interrupt')
    ? 'A message interrupts the run, and drops the calls that wait for approval'
    : 'The run has not read this message yet';
  return latest && `${lead}: "${gistOf(latest.items)}"`;
}

function notesOf(saved: readonly Entry[], posts: readonly Post[]): Notes {
  const view = fold(saved);
  const posted = decisionsIn(posts).filter(({ id }) => Object.hasOwn(view.waits, id));
  const early = posted.map((decision): Entry => ({ type: 'decided', decision, at: Date.now() }));
  for (const entry of early) applySaved(view, entry);
  const questions: Notes['questions'] = {};
  const askedAt = new Map<string, number>();
  for (const entry of [...saved, ...early]) {
    if (entry.type === 'interrupted') {
      const { interruption } = entry;
      const standing = standingDecision(view, interruption)?.decision;
      questions[interruption.id] = {
        scope: standingKey(view, interruption),
        coveredBy: standing && verdictOf(standing),
        isFromCode: isFromCode(view, interruption),
      };
      askedAt.set(interruption.id, entry.at);
    } else if (entry.type === 'decided') {
      const { decision, at } = entry;
      Object.assign(questions[decision.id]!, {
        verdict: verdictOf(decision),
        decisionMs: at - askedAt.get(decision.id)!,
      });
    }
  }
  return { input: inputOf(saved, posts), allowance: view.start.budget, unread: unreadOf(posts), questions };
}

export class Notebook {
  readonly #store: RunStore;
  readonly #runs: Runs;
  /** Oldest first. */
  readonly #kept = new Map<string, { createdAt: number; version: string; notes: Notes }>();

  constructor(store: RunStore, runs: Runs) {
    this.#store = store;
    this.#runs = runs;
  }

  /** The notes as they were last read, however old. */
  known({ runId, createdAt }: RunSummary): Notes | undefined {
    const kept = this.#kept.get(runId);
    return kept?.createdAt === createdAt ? kept.notes : undefined;
  }

  async #load(run: RunSummary): Promise<Notes> {
    const posts = await postsFor(this.#store, run);
    return notesOf((await this.#runs.state(run.runId)).entries, posts);
  }

  /** A post changes no summary, and matters only while a question is open. */
  async #versionOf(run: RunSummary): Promise<string> {
    const posts = run.interruptions.length > 0 ? await postsFor(this.#store, run) : [];
    return [run.updatedAt, run.status, ...[...run.interruptions, ...posts].map(({ id }) => id)].join();
  }

  /** A journal that cannot be read has empty notes, so that it does not hide the other runs. */
  async read(run: RunSummary): Promise<Notes> {
    const version = await this.#versionOf(run);
    const known = this.known(run);
    if (known && this.#kept.get(run.runId)!.version === version) return known;
    const notes = await this.#load(run).catch((error: unknown): Notes => {
      if (!(error instanceof TurnloopError) || error.code === 'store_failed') throw error;
      return { input: '', allowance: undefined, problem: error.message, questions: {} };
    });
    this.#kept.delete(run.runId);
    this.#kept.set(run.runId, { createdAt: run.createdAt, version, notes });
    if (this.#kept.size > KEPT_RUNS) this.#kept.delete(this.#kept.keys().next().value!);
    return notes;
  }

  /** One journal at a time, for as long as one answer may take. */
  async readSome(runs: readonly RunSummary[]): Promise<void> {
    const deadline = Date.now() + READING_MS;
    for (const run of runs) if (Date.now() < deadline) await this.read(run);
  }
}

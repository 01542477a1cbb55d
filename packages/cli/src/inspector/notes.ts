// What lists and cards say about a run beyond its summary. It takes reading the journal, so it is kept.
import type { Budget, Entry, Interruption, Runs, RunSummary } from 'turnloop/core';
import { isMessage, textOf } from 'turnloop/internal';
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
}

export interface Notes {
  /** The start of what the run was asked. */
  input: string;
  /** What the run began with, which approving a budget grants again. */
  allowance: Budget | undefined;
  questions: Record<string, QuestionNotes>;
}

function notesOf(entries: readonly Entry[]): Notes {
  const notes: Notes = { input: '', allowance: undefined, questions: {} };
  const asked = new Map<string, Interruption & { at: number }>();
  const standing = new Map<string, string>();
  for (const entry of entries) {
    if (entry.type === 'run_started') {
      notes.input = excerpt(textOf(entry.input.findLast(isMessage)?.content).trim(), INPUT_LENGTH);
      notes.allowance = entry.budget;
    } else if (entry.type === 'interrupted') {
      const { id, agent, namespace, toolName } = entry.interruption;
      asked.set(id, { ...entry.interruption, at: entry.at });
      notes.questions[id] = { scope: JSON.stringify([agent, namespace, toolName, entry.thread]) };
    } else if (entry.type === 'decided') {
      const { decision } = entry;
      const question = Object.assign(notes.questions[decision.id]!, {
        verdict: verdictOf(decision),
        decisionMs: entry.at - asked.get(decision.id)!.at,
      });
      if ('always' in decision && decision.always) standing.set(question.scope, question.verdict);
    }
  }
  for (const [id, question] of Object.entries(notes.questions))
    if (asked.get(id)!.kind === 'approval' && !question.verdict) question.coveredBy = standing.get(question.scope);
  return notes;
}

const versionOf = ({ updatedAt, status, interruptions }: RunSummary): string =>
  [updatedAt, status, ...interruptions.map(({ id }) => id)].join();

export class Notebook {
  readonly #runs: Runs;
  /** Oldest first. */
  readonly #kept = new Map<string, { createdAt: number; version: string; notes: Notes }>();

  constructor(runs: Runs) {
    this.#runs = runs;
  }

  /** The notes as they were last read, however old. */
  known({ runId, createdAt }: RunSummary): Notes | undefined {
    const kept = this.#kept.get(runId);
    return kept?.createdAt === createdAt ? kept.notes : undefined;
  }

  isCurrent(run: RunSummary): boolean {
    return this.known(run) !== undefined && this.#kept.get(run.runId)!.version === versionOf(run);
  }

  /** A journal that cannot be read has empty notes, so that it does not hide the other runs. Its own page says why. */
  async read(run: RunSummary): Promise<Notes> {
    if (this.isCurrent(run)) return this.known(run)!;
    const state = await this.#runs.state(run.runId).catch((error: { code?: string }) => {
      if (error.code === 'store_failed') throw error;
    });
    const notes = notesOf(state?.entries ?? []);
    this.#kept.delete(run.runId);
    this.#kept.set(run.runId, { createdAt: run.createdAt, version: versionOf(run), notes });
    if (this.#kept.size > KEPT_RUNS) this.#kept.delete(this.#kept.keys().next().value!);
    return notes;
  }

  /** One journal at a time, for as long as one answer may take. */
  async readSome(runs: readonly RunSummary[]): Promise<void> {
    const deadline = Date.now() + READING_MS;
    for (const run of runs) if (Date.now() < deadline) await this.read(run);
  }
}

// The cards on the screen. They keep their places, even once they are decided, and new ones go last. So no other
// Approve button ever moves under the pointer.
import type { Budget, Interruption } from 'turnloop/core';
import type { NotedRun } from '../../inspector/api.ts';
import type { QuestionNotes } from '../../inspector/notes.ts';
import { ask, type Refusal } from '../client.ts';

export interface Card extends Partial<QuestionNotes> {
  key: string;
  runId: string;
  question: Interruption;
  /** It still waits for a decision. */
  isOpen: boolean;
  /** Nothing more will be learned of it. */
  isFinal: boolean;
  /** A cancelled run's unknown outcome can be recorded, but its call cannot run again. */
  hasRunEnded: boolean;
  input: string;
  allowance: Budget | undefined;
  unread: string | undefined;
  /** Why its run cannot be read. */
  problem: string | undefined;
  /** It came while the page was open, and so perhaps under the pointer. */
  isNewcomer?: boolean;
}

function cardOf({ runId, createdAt, status, interruptions, notes }: NotedRun, question: Interruption): Card {
  const known = notes.questions[question.id];
  const isOpen = !known?.verdict && interruptions.some(({ id }) => id === question.id);
  const hasRunEnded = status === 'completed' || status === 'cancelled';
  const isFinal = known?.verdict !== undefined || (!isOpen && hasRunEnded);
  const { input, allowance, unread, problem } = notes;
  return {
    ...known,
    key: `${runId} ${createdAt} ${question.id}`,
    runId,
    question,
    isOpen,
    isFinal,
    hasRunEnded,
    input,
    allowance,
    unread,
    problem,
  };
}

/** Gives nothing for a run that was deleted. */
export const questionsOf = (run: string): Promise<NotedRun | undefined> =>
  ask<NotedRun>('questions', { run }).catch((error: Refusal) => {
    if (error.code !== 'run_not_found') throw error;
    return undefined;
  });

/** `asking` are the runs that are known to have questions now. The run of any other card is looked up. */
export async function updateCards(cards: readonly Card[] | undefined, asking: readonly NotedRun[]): Promise<Card[]> {
  const runs = new Map<string, NotedRun | undefined>(asking.map((run) => [run.runId, run]));
  const updated = new Map<string, Card>();
  for (const card of cards ?? []) {
    if (!card.isFinal && !runs.has(card.runId)) runs.set(card.runId, await questionsOf(card.runId));
    const run = card.isFinal ? undefined : runs.get(card.runId);
    const fresh = run && cardOf(run, card.question);
    updated.set(card.key, fresh?.key === card.key ? fresh : { ...card, isOpen: false, isFinal: true });
  }
  for (const run of asking)
    for (const card of run.interruptions.map((question) => cardOf(run, question)))
      if (!updated.has(card.key)) updated.set(card.key, { ...card, isNewcomer: cards !== undefined });
  return [...updated.values()];
}

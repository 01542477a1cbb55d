import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Interruption, RunSummary } from 'turnloop/core';
import type { Page } from '../inspector/api.ts';
import { ask, useLive } from './client.ts';
import { HowToResume, Pager, Problem } from './parts.tsx';
import { QuestionCard } from './question-card.tsx';

interface Card {
  runId: string;
  createdAt: number;
  question: Interruption;
  isSettled?: boolean;
}

interface Board extends Page<RunSummary> {
  cards: Map<string, Card>;
}

/**
 * Cards keep their places, even once they are decided, and new ones go last. So no other Approve button moves under
 * the pointer, and no edit is lost.
 */
async function refresh(before: string | undefined, last: Board | undefined): Promise<Board> {
  const page = await ask<Page<RunSummary>>('inbox', { before });
  const cards = new Map(last?.cards);
  const oldest = page.hasMore ? page.runs.at(-1)!.createdAt : 0;
  // A card that is gone from the page is settled, unless newer runs have only pushed it off.
  for (const [key, card] of cards) if (card.createdAt > oldest) cards.set(key, { ...card, isSettled: true });
  for (const { runId, createdAt, interruptions } of page.runs)
    for (const question of interruptions) cards.set(`${runId} ${question.id}`, { runId, createdAt, question });
  return { ...page, cards };
}

export function Inbox(): VNode {
  const [trail, setTrail] = useState<string[]>([]);
  const before = trail.at(-1);
  const { value: board, error } = useLive<Board>((last) => refresh(before, last), before ?? '');
  return (
    <main class="inbox">
      <header>
        <h1>Inbox</h1>
      </header>
      <div class="scroller">
        <Problem text={error} />
        {board?.cards.size === 0 && <p class="empty">Nothing waits for a decision.</p>}
        {[...(board?.cards ?? [])].map(([key, { runId, question, isSettled }]) => (
          <QuestionCard key={key} runId={runId} question={question} isSettled={isSettled} isInInbox />
        ))}
        <Pager trail={trail} page={board} onChange={setTrail} />
      </div>
      <aside>
        <HowToResume title="After you decide" />
      </aside>
    </main>
  );
}

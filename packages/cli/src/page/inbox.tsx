import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { NotedRun, Page } from '../inspector/api.ts';
import { type Card, updateCards } from './cards/board.ts';
import { Cards } from './cards/cards.tsx';
import { ask, useLive } from './client.ts';
import { HowToResume, Pager, Toast } from './parts.tsx';

interface Board extends Page<NotedRun> {
  cards: Card[];
}

async function refresh(before: string | undefined, last: Board | undefined): Promise<Board> {
  const page = await ask<Page<NotedRun>>('inbox', { before });
  return { ...page, cards: await updateCards(last?.cards, page.runs) };
}

export function Inbox(): VNode {
  const [trail, setTrail] = useState<string[]>([]);
  const before = trail.at(-1);
  const { value: board, error } = useLive<Board>((last) => refresh(before, last), before ?? '');
  return (
    <div class="pane inbox">
      <header>
        <h1>Inbox</h1>
      </header>
      <div class="scroller">
        {board?.cards.length === 0 && <p class="empty">Nothing waits for a decision.</p>}
        <Cards cards={board?.cards ?? []} isInInbox />
        <Pager trail={trail} page={board} onChange={setTrail} />
      </div>
      <aside>
        <HowToResume title="After you decide" />
      </aside>
      <Toast text={error} />
    </div>
  );
}

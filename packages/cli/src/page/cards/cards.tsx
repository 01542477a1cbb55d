import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Card } from './board.ts';
import { drafts, hasEdit } from './draft.ts';
import { QuestionCard } from './question-card.tsx';

/** Whether `other` is about to be decided with a ticked box that reaches `card`. */
const wouldCover = (other: Card, card: Card): boolean =>
  other !== card &&
  other.isOpen &&
  other.runId === card.runId &&
  other.scope === card.scope &&
  card.question.kind === 'approval';

export function Cards({ cards, isInInbox = false }: { cards: readonly Card[]; isInInbox?: boolean }): VNode {
  const [, redraw] = useState({});
  const ticked = cards.filter(({ key }) => drafts.get(key)?.always);
  const isTypedIn = (card: Card): boolean => {
    const draft = drafts.get(card.key) ?? {};
    return card.isOpen && !draft.stage && (hasEdit(card, draft) || Boolean(draft.note?.trim()));
  };
  return (
    <>
      {cards.map((card) => (
        <QuestionCard
          key={card.key}
          card={card}
          draft={drafts.get(card.key) ?? {}}
          isCoveredHere={ticked.some((other) => wouldCover(other, card))}
          coversTyping={ticked.includes(card) && cards.some((other) => wouldCover(card, other) && isTypedIn(other))}
          isInInbox={isInInbox}
          onChange={(changes) => {
            drafts.set(card.key, { ...drafts.get(card.key), ...changes });
            redraw({});
          }}
        />
      ))}
    </>
  );
}

// What a card says about itself: its badge, and the lines under its buttons.
import { count, money, sentence } from '../../text.ts';
import { coveredText, VERBS } from '../../timeline/question.ts';
import type { Card } from './board.ts';
import type { Draft } from './draft.ts';

export interface Standing {
  badge?: string;
  text: string;
  isProblem?: boolean;
}

export const isExpired = ({ question: { expiresAt } }: Card): boolean =>
  expiresAt !== undefined && Date.now() >= expiresAt;

function grantOf({ question, allowance }: Card): string {
  const reached = (question.arguments ?? {}) as Record<'tokens' | 'toolCalls' | 'cost', number>;
  const grants = (Object.keys(reached) as (keyof typeof reached)[]).map((measure) => {
    const amount = allowance?.[measure] ?? reached[measure];
    return measure === 'cost'
      ? `${money(amount)} more in cost`
      : count(amount, measure === 'tokens' ? 'more token' : 'more tool call');
  });
  return grants.join(' and ');
}

function hintOf(card: Card, isEdited: boolean): string {
  const { kind, callId } = card.question;
  if (kind === 'budget')
    return isEdited
      ? 'Approve sets these limits for the whole run, which count what it has used. Reject fails the run.'
      : `Approve grants ${grantOf(card)}. Edit a limit to set another total. Reject fails the run.`;
  if (kind !== 'unknown_outcome')
    return card.isFromCode
      ? 'Code made this call. Reject makes it throw, and Respond gives it your JSON as the result. With either, the tool does not run.'
      : 'Reject gives the model your message as the reason, and Respond as the result. With either, the tool does not run.';
  if (card.hasRunEnded)
    return 'Its run has ended, so it cannot run again. If it took effect, record its result. If it did not, reject it.';
  if (callId === undefined) return 'The request may have run hosted calls. Check that first. Reject cancels the run.';
  const doubt = card.question.repeats ? 'This call has not run. Look the earlier one up' : 'Look the call up';
  const effect = card.question.repeats ? 'did what this one is for' : 'took effect';
  return `${doubt} by its idempotency key. If it ${effect}, record its result${card.isFromCode ? ' as JSON' : ''}. If it did not, reject it or run it again.`;
}

/** `isCoveredHere` says that another card's ticked box would decide this one too. */
export function standingOf(
  card: Card,
  { stage, problem, edit, note, mayBeSaved }: Draft,
  isEdited: boolean,
  isCoveredHere: boolean,
): Standing {
  if (card.problem) return { badge: 'unreadable', text: card.problem, isProblem: true };
  if (stage === 'lost') return { badge: 'not saved', text: problem!, isProblem: true };
  if (Object.values(VERBS).some((verb) => verb === stage))
    return { badge: stage!, text: `Saved: ${card.verdict ?? stage}.` };
  if (stage === 'sending') return { text: 'Saving…' };
  if (!card.isOpen) {
    const what = card.verdict ? sentence(card.verdict) : 'It no longer waits for a decision.';
    if (mayBeSaved) return { badge: 'settled', text: what };
    return {
      badge: 'settled elsewhere',
      text: edit || note || problem ? `${what} What you entered was not saved.` : what,
    };
  }
  const badge = isExpired(card) ? 'expired' : card.coveredBy || isCoveredHere ? 'covered' : undefined;
  if (problem) return { badge, text: problem, isProblem: true };
  if (badge === 'expired')
    return { badge, text: 'It has expired, and can no longer be approved. The next resume rejects it.' };
  if (badge === 'covered' && isEdited)
    return {
      badge,
      text: 'Covered by "Same for later calls", which ignores your edit. Decide this card now for the edit to count.',
      isProblem: true,
    };
  if (card.coveredBy) return { badge, text: coveredText(card.coveredBy) };
  if (isCoveredHere)
    return {
      badge,
      text: 'Covered by "Same for later calls" on another card. Deciding that card decides this one too.',
    };
  const hint = hintOf(card, isEdited);
  if (card.unread === undefined || card.hasRunEnded) return { text: hint };
  // There is little room, and an approval is the one question that is plain without its hint.
  return {
    badge: 'new message',
    text: card.unread + (card.question.kind === 'approval' ? '' : ` ${hint}`),
  };
}

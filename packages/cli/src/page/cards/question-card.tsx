import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ApprovalAnswer } from 'turnloop/core';
import { schemaOf } from '../../decisions/schema.ts';
import { oneLine, visible } from '../../text.ts';
import { canEdit, circumstancesOf, KIND_NAMES, subjectOf, VERBS } from '../../timeline/question.ts';
import { ask, type Refusal } from '../client.ts';
import { Badge, FieldView, onSingleClick } from '../parts.tsx';
import { linkToRun } from '../route.ts';
import { ArgumentsForm } from './arguments-form.tsx';
import type { Card } from './board.ts';
import { controlsOf, editOf, problemOf } from './controls.ts';
import type { Draft } from './draft.ts';
import { isExpired, standingOf } from './wording.ts';

interface Props {
  card: Card;
  draft: Draft;
  /** Another card's ticked box would decide this one too. */
  isCoveredHere: boolean;
  /** This card's ticked box would decide another that has an edit or a message. */
  coversTyping: boolean;
  /** There, a card links to its run. */
  isInInbox: boolean;
  onChange: (changes: Draft) => void;
}

const NEWCOMER_MS = 1_000;

/** A card that appears by itself takes no click at first, since that click was aimed at what was there before. */
function useIsArmed({ isNewcomer }: Card): boolean {
  const [isArmed, setArmed] = useState(!isNewcomer);
  useEffect(() => void setTimeout(() => setArmed(true), NEWCOMER_MS), []);
  return isArmed;
}

function placeholderOf({ question: { kind, callId }, isFromCode }: Card): string {
  if (!callId) return 'A reason to reject';
  if (isFromCode) return 'A result as JSON, or a reason to reject';
  return kind === 'unknown_outcome'
    ? 'What happened, such as "It was paid."'
    : 'A reason to reject, or a result to respond with';
}

export function QuestionCard({ card, draft, isCoveredHere, coversTyping, isInInbox, onChange }: Props): VNode {
  const { runId, question } = card;
  const { id, kind, agent, callId, arguments: args } = question;
  const schema = schemaOf(question);
  const original = useMemo(() => editOf(args ?? null, controlsOf(schema, args).length > 0), []);
  const { edit = original, note = '', always = false, stage } = draft;
  const controls = useMemo(() => controlsOf(schema, edit.value), [edit.value]);
  const isEdited = edit.json !== original.json || problemOf(edit) !== undefined;
  const isUnknown = kind === 'unknown_outcome';
  const isOpen = card.isOpen && !card.problem && (stage === undefined || stage === 'confirming');
  const { badge, text, isProblem } = standingOf(card, draft, isEdited, isCoveredHere);
  const isArmed = useIsArmed(card);
  const outcome = useRef<HTMLDivElement>(null);
  const change = (changes: Draft): void => onChange({ stage: undefined, problem: undefined, ...changes });

  function send(answer: ApprovalAnswer & { edit?: string | undefined }): void {
    if (coversTyping)
      return change({
        problem: 'Nothing was saved: the box would decide another card without what you typed there. Decide it first.',
      });
    // The button is about to be disabled, which would drop the focus.
    outcome.current!.focus({ preventScroll: true });
    change({ stage: 'sending' });
    ask('decision', { run: runId }, { ...answer, id }).then(
      () => change({ stage: VERBS[answer.decision] }),
      ({ code, message }: Refusal) =>
        change({
          stage: code === 'already_decided' ? 'lost' : undefined,
          problem: message,
          ...((!code || code === 'store_failed') && { mayBeSaved: true }),
        }),
    );
  }

  function approve(isConfirmed: boolean): void {
    const problem =
      problemOf(edit) ??
      (note.trim() &&
        `Nothing was saved: ${isUnknown ? 'running it again' : 'approving'} sends no message to the model. Clear the message, or use a button that sends it.`);
    if (problem) change({ problem });
    else if (isUnknown && !isConfirmed) change({ stage: 'confirming' });
    else send({ decision: 'approve', edit: isEdited ? edit.json : undefined, always: always || undefined });
  }

  function respond(): void {
    if (always) change({ problem: 'Nothing was saved: a response answers only this call. Untick the box first.' });
    else send({ decision: 'respond', output: note });
  }

  const buttons = [
    <button
      class={isUnknown ? '' : 'primary'}
      disabled={isExpired(card) || card.hasRunEnded}
      onClick={onSingleClick(() => approve(false))}
    >
      {isUnknown ? 'Run it again' : isEdited ? 'Approve with edits' : 'Approve'}
    </button>,
    <button
      class="danger"
      onClick={onSingleClick(() =>
        send({ decision: 'reject', reason: note || undefined, always: always || undefined }),
      )}
    >
      Reject
    </button>,
    callId && (
      <button class={isUnknown ? 'primary' : ''} disabled={!note.trim()} onClick={onSingleClick(respond)}>
        {isUnknown ? 'Record what happened' : 'Respond'}
      </button>
    ),
  ];

  return (
    <section
      class={`card question ${badge && badge !== 'new message' && !(badge === 'covered' && isCoveredHere) ? 'settled' : ''}`}
      aria-label={`${KIND_NAMES[kind]}: ${oneLine(subjectOf(question))}`}
    >
      <p class="eyebrow">
        <span>
          {KIND_NAMES[kind]} · {oneLine(agent)}
        </span>
        {badge && <Badge state={badge} />}
      </p>
      <h2>{oneLine(subjectOf(question))}</h2>
      {isInInbox && (
        <p class="origin">
          <a href={linkToRun(runId)}>{oneLine(runId)}</a> {card.input}
        </p>
      )}
      {circumstancesOf(question).map((field) => (
        <FieldView
          field={isEdited && field.format === 'diff' ? { ...field, label: 'preview, without your edits' } : field}
        />
      ))}
      <fieldset disabled={!isOpen || !isArmed}>
        {args !== undefined && (
          <ArgumentsForm
            controls={controls}
            edit={edit}
            isEdited={isEdited}
            isReadOnly={!canEdit(question)}
            onChange={(next) => change({ edit: next })}
          />
        )}
        <label>
          Message to the model
          <input
            value={note}
            placeholder={placeholderOf(card)}
            onInput={(event) => change({ note: event.currentTarget.value })}
          />
        </label>
        {kind === 'approval' && (
          <label class="check">
            <input type="checkbox" checked={always} onChange={() => change({ always: !always })} />
            Same for later calls of this tool in this run, and for those that already wait, whatever they ask for
          </label>
        )}
        <div class="actions">{isUnknown ? buttons.toReversed() : buttons}</div>
      </fieldset>
      <div class="outcome" ref={outcome} tabIndex={-1} aria-live="polite">
        {isOpen && stage === 'confirming' ? (
          <div class="confirm">
            <p role="alert">If the first attempt took effect, it happens twice.</p>
            <button class="danger" onClick={onSingleClick(() => approve(true))}>
              Yes, repeat it
            </button>
          </div>
        ) : (
          <p key={isProblem} class={isProblem ? 'problem' : ''} role={isProblem ? 'alert' : undefined}>
            {visible(text)}
          </p>
        )}
      </div>
    </section>
  );
}

import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ApprovalAnswer, Interruption } from 'turnloop/core';
import { oneLine, visibleJson } from '../text.ts';
import { canEdit, circumstancesOf, KIND_NAMES, subjectOf, VERBS } from '../timeline/question.ts';
import { ask, linkTo } from './client.ts';
import { Badge, FieldView, Problem } from './parts.tsx';

interface Props {
  runId: string;
  question: Interruption;
  /** There, a card links to its run. */
  isInInbox?: boolean;
  /** It no longer waits. */
  isSettled?: boolean | undefined;
}

export function QuestionCard({ runId, question, isInInbox, isSettled }: Props): VNode {
  const { id, kind, agent, callId, arguments: args } = question;
  const original = useMemo(() => (args === undefined ? '' : visibleJson(args, 2)), [id]);
  const [draft, setDraft] = useState(original);
  const [note, setNote] = useState('');
  const [always, setAlways] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [isSent, setSent] = useState(false);
  const [verdict, setVerdict] = useState<string>();
  const ending = verdict ?? (isSettled && !isSent ? 'settled elsewhere' : undefined);
  const isEdited = draft !== original;

  function send(answer: ApprovalAnswer): void {
    setSent(true);
    setProblem(undefined);
    ask('decision', { run: runId }, { ...answer, id }).then(
      () => setVerdict(VERBS[answer.decision]),
      (error: Error) => {
        setProblem(error.message);
        setSent(false);
      },
    );
  }

  function approve(click: MouseEvent): void {
    // The second half of a double click may land on a card that has only just moved here.
    if (click.detail > 1) return;
    try {
      send({ decision: 'approve', arguments: isEdited ? JSON.parse(draft) : undefined, always: always || undefined });
    } catch (error) {
      setProblem(`The arguments are not JSON: ${(error as Error).message}`);
    }
  }

  return (
    <section
      class={`card question ${ending ? 'settled' : ''}`}
      aria-label={`${KIND_NAMES[kind]}: ${oneLine(subjectOf(question))}`}
    >
      <p class="eyebrow">
        {KIND_NAMES[kind]} · {oneLine(agent)} {ending && <Badge state={ending} />}
      </p>
      <h3>{oneLine(subjectOf(question))}</h3>
      {isInInbox && <a href={linkTo(runId)}>{oneLine(runId)}</a>}
      {circumstancesOf(question).map((field) => (
        <FieldView
          field={isEdited && field.format === 'diff' ? { ...field, label: 'preview, without your edits' } : field}
        />
      ))}
      <fieldset disabled={isSent || isSettled}>
        {original && (
          <label>
            Arguments {isEdited && <em>edited</em>}
            <textarea
              value={draft}
              rows={Math.min(draft.split('\n').length, 14)}
              readOnly={!canEdit(question)}
              spellcheck={false}
              onInput={(event) => setDraft(event.currentTarget.value)}
            />
          </label>
        )}
        <label>
          Message to the model
          <input
            value={note}
            placeholder={callId ? 'A reason to reject, or a result to respond with' : 'A reason to reject'}
            onInput={(event) => setNote(event.currentTarget.value)}
          />
        </label>
        {kind === 'approval' && (
          <label class="check">
            <input type="checkbox" checked={always} onChange={() => setAlways(!always)} />
            Same for later calls of this tool in this run
          </label>
        )}
        <Problem text={problem} />
        <div class="actions">
          <button class="primary" onClick={approve}>
            {kind === 'unknown_outcome' ? 'Run it again' : isEdited ? 'Approve with edits' : 'Approve'}
          </button>
          <button
            class="danger"
            onClick={() => send({ decision: 'reject', reason: note || undefined, always: always || undefined })}
          >
            Reject
          </button>
          {callId && (
            <button
              disabled={!note}
              title="Gives the model your message as the result. The tool does not run."
              onClick={() => send({ decision: 'respond', output: note })}
            >
              Respond
            </button>
          )}
        </div>
      </fieldset>
    </section>
  );
}

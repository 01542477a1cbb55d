// What an approver is shown, and may do. The command, the chat and the page all ask in the same words.
import type { Decision, Interruption, RunSummary } from 'turnloop/core';
import { asText, excerpt, localTime, oneLine, spelledOut } from '../text.ts';
import type { Field } from './step.ts';

export const KIND_NAMES: Record<Interruption['kind'], string> = {
  approval: 'Approval',
  safety_check: 'Safety check',
  unknown_outcome: 'Unknown outcome',
  budget: 'Budget',
};

export const VERBS = { approve: 'approved', reject: 'rejected', respond: 'responded' } as const;

const QUOTED_LENGTH = 500;

/** Who decided what, as in `rejected by ana: "Paid last week."`. */
export function verdictOf(decision: Decision): string {
  const quoted = (lead: string, value: unknown): string =>
    value === undefined ? '' : `${lead} ${excerpt(JSON.stringify(value), QUOTED_LENGTH)}`;
  const who = `${VERBS[decision.decision]}${decision.by ? ` by ${oneLine(decision.by)}` : ''}`;
  if (decision.decision === 'respond') return who + quoted(':', decision.output);
  const scope = decision.always ? ', for the rest of the run' : '';
  return (
    who + scope + (decision.decision === 'reject' ? quoted(':', decision.reason) : quoted(', with', decision.arguments))
  );
}

export const coveredText = (verdict: string): string =>
  `Covered: another call was ${verdict}. This one gets the same answer, unless you decide it first.`;

export function subjectOf({ kind, namespace, toolName }: Interruption): string {
  if (toolName === undefined) return kind === 'budget' ? 'the limit is reached' : 'a model request';
  return namespace ? `${namespace}.${toolName}` : toolName;
}

/** A time without end is saved as a number that no date can hold. */
const dateOf = (at: number | undefined): string | undefined =>
  at !== undefined && at < 2e14 ? localTime(at) : undefined;

export function waitText({ key, until }: NonNullable<RunSummary['waits']>[number]): string {
  const date = dateOf(until);
  return [key === undefined ? 'a timer' : `the signal "${oneLine(key)}"`, date].filter(Boolean).join(' until ');
}

export const canEdit = ({ kind, arguments: args }: Interruption): boolean =>
  args !== undefined && kind !== 'unknown_outcome';

/** The editor's own preview or, for an editor that gives none, the model's patch. */
function previewOf({ preview, toolName, arguments: args }: Interruption): string | undefined {
  return preview ?? (toolName === 'apply_patch' ? patchText(args) : undefined);
}

export function patchText(operation: unknown): string | undefined {
  const { type, path, diff = '' } = (operation ?? {}) as Record<string, unknown>;
  return typeof path === 'string' ? `${asText(type)} ${path}\n${asText(diff)}`.trimEnd() : undefined;
}

/** A field, or none where there is nothing to show. */
export const field = (label: string, value: unknown, format: Field['format'] = 'code'): Field[] =>
  value === undefined || value === null || value === '' ? [] : [{ label, text: asText(value), format }];

function keyToLookUp(question: Interruption): Field[] {
  if (question.repeats) return field('idempotency key of the earlier call', question.idempotencyKey);
  return field('idempotency key', question.kind === 'unknown_outcome' ? question.idempotencyKey : undefined);
}

/** Everything about a question but its arguments. */
export function circumstancesOf(question: Interruption): Field[] {
  const { reason, safetyChecks = [], expiresAt } = question;
  const preview = previewOf(question);
  return [
    ...field('reason', reason, 'prose'),
    ...safetyChecks.flatMap((check) => field('warning', check.message ?? check.code ?? check.id, 'prose')),
    ...keyToLookUp(question),
    ...field('expires', dateOf(expiresAt), 'prose'),
    ...field('preview', preview && spelledOut(preview.replaceAll('\r\n', '\n')), 'diff'),
  ];
}

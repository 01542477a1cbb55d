// What an approver is shown, and may do. The command, the chat and the page all ask in the same words.
import type { Interruption } from 'turnloop/core';
import { asText, localTime } from '../text.ts';
import type { Field } from './step.ts';

export const KIND_NAMES: Record<Interruption['kind'], string> = {
  approval: 'Approval',
  safety_check: 'Safety check',
  unknown_outcome: 'Unknown outcome',
  budget: 'Budget',
};

export const VERBS = { approve: 'approved', reject: 'rejected', respond: 'responded' } as const;

export function subjectOf({ kind, namespace, toolName }: Interruption): string {
  if (toolName === undefined) return kind === 'budget' ? 'the limit is reached' : 'a model request';
  return namespace ? `${namespace}.${toolName}` : toolName;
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

/** Everything about a question but its arguments. */
export function circumstancesOf(question: Interruption): Field[] {
  const { kind, reason, safetyChecks = [], idempotencyKey, expiresAt } = question;
  return [
    ...field('reason', reason, 'prose'),
    ...safetyChecks.flatMap((check) => field('warning', check.message ?? check.code ?? check.id, 'prose')),
    ...field('idempotency key', kind === 'unknown_outcome' ? idempotencyKey : undefined),
    // A time to live without end is saved as a number that no date can hold.
    ...field('expires', expiresAt !== undefined && expiresAt < 2e14 ? localTime(expiresAt) : undefined, 'prose'),
    ...field('preview', previewOf(question), 'diff'),
  ];
}

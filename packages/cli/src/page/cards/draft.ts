import type { Card } from './board.ts';
import { type Edit, problemOf } from './controls.ts';

/** What an approver has done to one card. */
export interface Draft {
  edit?: Edit | undefined;
  note?: string;
  always?: boolean;
  /** `lost` means that someone else decided first. */
  stage?: 'confirming' | 'sending' | 'lost' | 'approved' | 'rejected' | 'responded' | undefined;
  problem?: string | undefined;
  /** A decision was sent, and the server did not say that it refused it. */
  mayBeSaved?: boolean;
}

export const hasEdit = ({ question }: Card, { edit }: Draft): boolean =>
  edit !== undefined &&
  (problemOf(edit) !== undefined || JSON.stringify(edit.value) !== JSON.stringify(question.arguments));

/** By card. The inbox and a run's page share them, so that an edit outlasts a visit to either. */
export const drafts = new Map<string, Draft>();

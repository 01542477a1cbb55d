// What runs are found by, besides their columns. Stored runs depend on these forms.
import { hash } from 'node:crypto';
import type { RunSummary } from 'turnloop/core';

/** Labels and keys may be personal data, so their indexes hold only hashes. */
export const hashOf = (...names: string[]): string => hash('sha256', JSON.stringify(names)).slice(0, 32);

/**
 * The states that many runs stay in, other than `completed`. Each is indexed together with each label, so that a large
 * tenant's few runs in that state are found at once. A run that just runs and completes pays nothing for this.
 */
export function restingStates({ status }: { status?: string }, isPending: boolean | undefined): string[] {
  const states = ['interrupted', 'failed', 'cancelled'].filter((state) => state === status);
  return isPending ? [...states, 'pending'] : states;
}

/** What a run is found by for now: the signals that it waits for, and its labels with its resting states. */
export function tagsOf(run: RunSummary): string[] {
  const keys = new Set(run.waits?.flatMap(({ key }) => key ?? []));
  const labels = Object.entries(run.metadata ?? {});
  return [
    ...[...keys].map((key) => hashOf(key)),
    ...restingStates(run, run.interruptions.length > 0).flatMap((state) =>
      labels.map((label) => hashOf(...label, state)),
    ),
  ];
}

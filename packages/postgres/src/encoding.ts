// How strings are put into columns. Migrations do the same in SQL, so none of this may change.
import { hash } from 'node:crypto';
import type { Lease } from 'turnloop/core';

export const sha256 = (text: string): string => hash('sha256', text);

/** Text columns hold no NUL and no lone surrogate. Ordinary ids stay as they are. */
export const escaped = (text: string | undefined): string | undefined => text && JSON.stringify(text).slice(1, -1);
export const unescaped = (text: string): string => JSON.parse(`"${text}"`) as string;

/** Names of any length are indexed by 128 bits of their SHA-256, in a `uuid` column. */
export const hashOf = (...names: string[]): string => sha256(names.map(escaped).join('\n')).slice(0, 32);

/** With a state, the hashes of the labels together with that state. */
export const labelsOf = (metadata: Record<string, string> = {}, ...state: string[]): string[] =>
  Object.entries(metadata).map((label) => hashOf(...label, ...state));

/**
 * The states that many runs stay in, other than `completed`. Each is indexed together with each label, so that a large
 * tenant's few runs in that state are found at once. A run that just runs and completes pays nothing for this.
 */
export function restingStates({ status }: { status?: string }, isPending: boolean | undefined): string[] {
  const states = ['interrupted', 'failed', 'cancelled'].filter((state) => state === status);
  return isPending ? [...states, 'pending'] : states;
}

export const leaseValues = ({ key, owner, ms }: Lease): unknown[] => [
  escaped(key),
  escaped(owner),
  `${ms} milliseconds`,
];

/** The SQL that calls a function with these values, in a statement that has `before` other values first. */
export const callOf = (name: string, values: unknown[], before: number = 0): string =>
  `${name}(${values.map((_, index) => `$${before + index + 1}`).join(', ')})`;

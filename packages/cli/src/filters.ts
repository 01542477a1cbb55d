// The filters for runs, from the text that a person typed. The command and the page take the same ones.
import type { RunQuery, RunStatus } from 'turnloop/core';
import { configError } from 'turnloop/internal';

const UNITS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

/** A date, a time or an age such as `30d`, in milliseconds since the epoch. Without an offset it is local. */
export function instantOf(what: string, text: string): number {
  const [, amount, unit] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  if (unit) return Math.max(0, Date.now() - Number(amount) * UNITS[unit]!);
  const [, date, time = '00:00'] = ISO_TIME.exec(text) ?? [];
  const instant = Date.parse(`${date}T${time}`);
  // Date.parse reads 30 February as a day in March.
  if (date && !Number.isNaN(instant) && new Date(date).toISOString().startsWith(date)) return instant;
  throw configError(
    `${what} must be a date such as 2026-01-31, a time such as 2026-01-31T09:00Z, or an age such as 30d or 12h.`,
  );
}

export function labelsOf(what: string, pairs: readonly string[] = []): Record<string, string> | undefined {
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw configError(`${what} must be key=value, such as tenant=acme.`);
    if (labels.has(key)) throw configError(`${what} names "${key}" twice. A run has one value for each key.`);
    labels.set(key, value!);
  }
  return labels.size > 0 ? Object.fromEntries(labels) : undefined;
}

export interface Filters {
  status?: string | undefined;
  session?: string | undefined;
  agent?: string | undefined;
  metadata?: string[] | undefined;
  'updated-before'?: string | undefined;
  'waiting-for'?: string | undefined;
}

/** `prefix` goes before a filter's name in an error. */
export function queryOf(filters: Filters, prefix: string): RunQuery {
  const { status, session, agent, metadata, 'updated-before': time, 'waiting-for': waitingFor } = filters;
  return {
    status: status as RunStatus | undefined,
    session,
    agent,
    metadata: labelsOf(`${prefix}metadata`, metadata),
    updatedBefore: time === undefined ? undefined : instantOf(`${prefix}updated-before`, time),
    waitingFor,
  };
}

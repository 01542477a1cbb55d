import { useEffect, useState } from 'preact/hooks';
import type { ErrorCode } from 'turnloop/core';

export type Query = Record<string, string | string[] | undefined>;

/** An answer that was no success, in the server's own words. */
export type Refusal = Error & { code?: ErrorCode };

const POLL_MS = 500;
const token = new URLSearchParams(location.search).get('token') ?? '';

export const paramsOf = (query: Query): [string, string][] =>
  Object.entries(query).flatMap(([key, values]) =>
    [values].flat().flatMap((value): [string, string][] => (value ? [[key, value]] : [])),
  );

export const addressOf = (path: string, query: Query): string =>
  `/api/${path}?${new URLSearchParams(paramsOf({ ...query, token }))}`;

/** With a body, it posts. It throws a `Refusal`. */
export async function ask<Answer>(path: string, query: Query, body?: unknown): Promise<Answer> {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(addressOf(path, query), body === undefined ? {} : post).catch(() => {
    throw new Error('The inspector does not answer. Is "turnloop inspect" still running?');
  });
  const answer: unknown = await response.json();
  if (response.ok) return answer as Answer;
  const { error, code } = answer as { error: string; code?: ErrorCode };
  throw Object.assign(new Error(error), { code });
}

/**
 * Keeps a value up to date while the page is visible. `load` gets the last value, and gives that same one back if
 * nothing changed. One request is out at a time, so a slow store is not flooded.
 */
export function useLive<Value>(
  load: (last: Value | undefined) => Promise<Value>,
  key: string,
  pauseAfter: (value: Value | undefined) => number = () => POLL_MS,
): { value?: Value | undefined; error?: string | undefined } {
  const [state, setState] = useState<{ key?: string; value?: Value | undefined; error?: string }>({});
  useEffect(() => {
    let isCurrent = true;
    async function poll(): Promise<void> {
      for (let value: Value | undefined, isFirst = true; isCurrent; isFirst = false) {
        let error: string | undefined;
        try {
          if (isFirst || !document.hidden) value = await load(value);
        } catch (thrown) {
          error = (thrown as Error).message;
        }
        const next = { key, value, error };
        if (isCurrent) setState((old) => (old.key === key && old.value === value && old.error === error ? old : next));
        await new Promise((resolve) => setTimeout(resolve, pauseAfter(value)));
      }
    }
    void poll();
    return () => void (isCurrent = false);
  }, [key]);
  return state.key === key ? state : {};
}

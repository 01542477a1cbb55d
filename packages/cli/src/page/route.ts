// Where the reader is: the open run, the filters and the page of the list. It lives in the address, and so outlasts a reload.
import { useEffect, useState } from 'preact/hooks';
import { paramsOf, type Query } from './client.ts';

const current = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function useRoute(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
  }, []);
  return new URLSearchParams(hash.slice(1));
}

/** The present address with some changes. An empty value removes its key. */
export function linkWith(changes: Query): string {
  const kept = [...current()].filter(([key]) => !Object.hasOwn(changes, key));
  return `#${new URLSearchParams([...kept, ...paramsOf(changes)])}`;
}

export const go = (changes: Query): void => void (location.hash = linkWith(changes));

export const linkToRun = (run: string): string => linkWith({ run, view: '' });

export const filtersOf = (route: URLSearchParams, names: readonly string[]): Query =>
  Object.fromEntries(names.map((name) => [name, route.getAll(name)]));

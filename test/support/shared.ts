// Other people's data (recordings, schemas, search queries) stays outside the repository.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const sharedDir = resolve(import.meta.dirname, '../..', process.env.TURNLOOP_FIXTURES ?? '../shared');

/** Whether something that tests need is here. Without it they are skipped by name, or fail where CI asks for all. */
export function available(what, isHere) {
  if (isHere) return true;
  if (process.env.TURNLOOP_REQUIRE_ALL) throw new Error(`This run must not skip tests, but ${what} is missing.`);
  console.warn(`Skipping the tests that need ${what}.`);
  return false;
}

export const hasShared = available(
  'the shared data (TURNLOOP_FIXTURES)',
  existsSync(`${sharedDir}/wire/openai-schemas.json`),
);

export const readShared = (path) => JSON.parse(readFileSync(`${sharedDir}/${path}`, 'utf8'));

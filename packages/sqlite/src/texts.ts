// All content lives in the table `texts`, so that it can be erased for certain.
//
// When rows are deleted or grow, SQLite moves their neighbours between pages, and can leave old copies of those
// neighbours in a page's unused space. `secure_delete` never clears such copies. So no row of `texts` ever moves: rows
// are added at the end, padded with spaces to one of a few sizes, overwritten in place, and reused instead of deleted.
import type { Connection } from './connection.ts';

/** Rounds up by at most an eighth, or to a multiple of 64. */
function slotSize(bytes: number): number {
  const step = Math.max(64, 2 ** (28 - Math.clz32(bytes)));
  return Math.ceil(bytes / step) * step;
}

/** Saves the text, in place of the one with the id `replaces`, and gives its id. It reads back with trailing spaces. */
export function saveText(db: Connection, text: string, replaces?: number): number {
  const bytes = Buffer.byteLength(text);
  const size = slotSize(bytes);
  const body = text + ' '.repeat(size - bytes);
  const overwrite = 'UPDATE texts SET body = ? WHERE id = ? AND octet_length(body) = ?';
  if (replaces !== undefined) {
    if (db.run(overwrite, body, replaces, size) > 0) return replaces;
    eraseText(db, replaces);
  }
  const free = db.get<{ id: number }>('SELECT id FROM free_texts WHERE size = ? LIMIT 1', size);
  if (!free) return db.insert('INSERT INTO texts (body) VALUES (?)', body);
  db.run('DELETE FROM free_texts WHERE size = ? AND id = ?', size, free.id);
  db.run(overwrite, body, free.id, size);
  return free.id;
}

export function eraseText(db: Connection, id: number): void {
  db.run('UPDATE texts SET body = zeroblob(octet_length(body)) WHERE id = ?', id);
  db.run('INSERT INTO free_texts SELECT octet_length(body), id FROM texts WHERE id = ?', id);
}

/** Runs a DELETE on a table that has a `text_id`, and erases the texts of the deleted rows. */
export function deleteWithTexts(db: Connection, sql: string, ...values: (string | number | null)[]): void {
  for (const row of db.all<{ text_id: number }>(`${sql} RETURNING text_id`, ...values)) eraseText(db, row.text_id);
}

/** SQL for the text of a row of the table. */
export const textOf = (table: string): string => `(SELECT body FROM texts WHERE texts.id = ${table}.text_id)`;

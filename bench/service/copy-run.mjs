// Fills a store by copying its one run in SQL, since making 100,000 runs one by one would take minutes.
// It knows only that the runs are numbered by `seq`, and that other tables refer to that number as `run`.
import { DatabaseSync } from 'node:sqlite';
import { query } from '../lib/database.mjs';

const POSTGRES_COLUMNS = `SELECT table_name AS owner, column_name AS name, udt_name AS type FROM information_schema.columns
  WHERE table_schema = current_schema() AND is_identity = 'NO' AND is_generated = 'NEVER'`;
const SQLITE_COLUMNS = `SELECT t.name AS owner, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
  WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.name <> 'seq'`;

const isText = ({ type }) => /text|json/i.test(type);

async function copyRows(sql, columns, marker, copies) {
  const tables = [...Map.groupBy(columns, ({ owner }) => owner)];
  const isRuns = ([table]) => Number(table.endsWith('runs'));
  for (const [table, own] of tables.sort((a, b) => isRuns(b) - isRuns(a))) {
    const belongsToRun = [
      ...own.filter(({ name }) => name === 'run').map(() => 'TRUE'),
      ...own.filter(isText).map(({ name }) => `CAST(t."${name}" AS text) LIKE '%${marker}%'`),
    ];
    if (belongsToRun.length === 0) continue;
    const values = own.map(({ name, type }) => {
      if (name === 'run') return 't.run + copy';
      if (!isText({ type })) return `t."${name}"`;
      return `CAST(replace(CAST(t."${name}" AS text), '${marker}', '${marker}-' || copy) AS ${type})`;
    });
    await sql(`WITH RECURSIVE copies (copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < ${copies})
      INSERT INTO ${table} (${own.map(({ name }) => `"${name}"`).join()})
      SELECT ${values.join()} FROM ${table} t, copies WHERE ${belongsToRun.join(' OR ')} ORDER BY copy`);
  }
}

/** Copy number n has `${marker}-${n}` wherever the original has `marker`, which must be in its id. */
export async function copyRun({ databaseUrl, file }, marker, copies) {
  if (databaseUrl) {
    const sql = (text) => query(databaseUrl, text);
    await copyRows(sql, await sql(POSTGRES_COLUMNS), marker, copies);
    // Otherwise the server would do this by itself, in the middle of the measurement.
    await sql('VACUUM ANALYZE');
  } else {
    using db = new DatabaseSync(file);
    await copyRows((text) => db.exec(text), db.prepare(SQLITE_COLUMNS).all(), marker, copies);
  }
}

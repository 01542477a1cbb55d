// Follows a run from a process of its own, and prints each event as a line.
import { Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';

const [place, runId, cursor] = process.argv.slice(2);
const store = place.startsWith('postgres:') ? postgresStore(place) : sqliteStore(place);
for await (const event of new Runner({ store }).runs.follow(runId, { cursor: Number(cursor), wait: true, pollMs: 5 }))
  console.log(JSON.stringify(event));

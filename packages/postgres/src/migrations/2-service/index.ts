// Inboxes, due work, further filters and snapshots.
import { INBOX } from './inbox.ts';
import { JOURNAL } from './journal.ts';
import { QUERIES } from './queries.ts';
import { FENCE_OUT_VERSION_1, INDEXES, TABLES } from './tables.ts';

export const SERVICE: string = [FENCE_OUT_VERSION_1, TABLES, INDEXES, INBOX, JOURNAL, QUERIES].join('\n');

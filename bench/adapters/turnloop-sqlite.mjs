// Every step is on the disk before the next: sqliteStore with its default, `synchronous: 'full'`.
import { turnloop } from '../lib/turnloop.mjs';

export const create = (job) => turnloop(job, { durable: true });

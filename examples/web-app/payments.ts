// Stands in for a payment provider. Like a real one, it is slow, and it keeps each refund under its idempotency key.
import { DatabaseSync } from 'node:sqlite';
import { setTimeout } from 'node:timers/promises';

export interface Refund {
  order: string;
  cents: number;
}

const { PAYMENTS_DB = 'payments.db', PAYMENT_MS = '300' } = process.env;

const ledger = new DatabaseSync(PAYMENTS_DB, { timeout: 5000 });
ledger.exec('CREATE TABLE IF NOT EXISTS refunds (key TEXT PRIMARY KEY, "order" TEXT, cents INTEGER)');

export async function payRefund({ order, cents }: Refund, key: string): Promise<void> {
  ledger.prepare('INSERT OR IGNORE INTO refunds VALUES (?, ?, ?)').run(key, order, cents);
  await setTimeout(Number(PAYMENT_MS));
}

export const wasPaid = (key: string): boolean =>
  ledger.prepare('SELECT 1 FROM refunds WHERE key = ?').get(key) !== undefined;

// Stands in for a payment service. The money moves at once, and the answer is slow, which leaves time for a crash.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const LEDGER = 'service-ledger.log';

interface Payment {
  tenant: string;
  order: string;
  cents: number;
  key: string;
}

/** It pays each time that it is asked, even with the same key, so the ledger shows any repeat. */
export async function pay(payment: Payment): Promise<void> {
  appendFileSync(LEDGER, `${JSON.stringify(payment)}\n`);
  await sleep(Number(process.env.BANK_MS ?? 5_000));
}

export const wasPaid = (key: string): boolean =>
  existsSync(LEDGER) && readFileSync(LEDGER, 'utf8').includes(`"key":${JSON.stringify(key)}`);

import { waitFor } from '../../packages/turnloop/dist/index.js';
import { supportAgent } from '../lib/durable-turnloop.mjs';

export const SIGNAL = 'parcel';

/** Its tool `track` waits for a signal. Its tool `pay` calls `onPay`, and never returns. */
export const serviceAgent = (baseURL, onPay) =>
  supportAgent(
    baseURL,
    { name: 'track', description: 'Wait for a parcel.', execute: () => waitFor(SIGNAL, { timeoutMs: 3 * 86_400_000 }) },
    { name: 'pay', description: 'Pay for an order.', execute: () => new Promise(() => onPay()) },
  );

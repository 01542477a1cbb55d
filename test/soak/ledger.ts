import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const PAYMENT_MS = 100;

/**
 * A payment service that merges nothing: whatever is sent twice is paid twice. `onStage` is called before a payment is
 * sent (`quoted`) and once it is made but not yet confirmed (`paid`), which is where a fault hurts most.
 */
export async function startLedger(onStage) {
  const payments = [];
  const voided = new Set();
  const found = new Set();
  let refused = 0;
  const receiptOf = (reference) => payments.find((it) => it.reference === reference)?.receipt;
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    // A worker that is killed leaves its request unfinished.
    handle(request).then(
      (reply) => response.end(reply),
      () => response.destroy(),
    );
  });

  async function handle(request) {
    const call = await json(request);
    if (request.url === '/quote') return (onStage('quoted', call), 'ok');
    if (request.url === '/order') return payments.find((it) => it.order === call.order)?.receipt ?? 'not paid';
    if (request.url === '/find') {
      if (receiptOf(call.reference)) found.add(call.reference);
      return receiptOf(call.reference);
    }
    if (voided.has(call.reference)) return (refused++, 'voided');
    const receipt = `receipt ${payments.length + 1} for ${call.order}`;
    payments.push({ ...call, receipt });
    onStage('paid', call);
    return sleep(PAYMENT_MS, receipt);
  }

  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    payments,
    voided,
    /** The references of the payments that a tool's `reconcile` has found. */
    found,
    refused: () => refused,
    /** The receipt, if the payment was made. If not, it never will be: a frozen worker may still wake and send it. */
    receiptOrVoid(reference) {
      if (!receiptOf(reference)) voided.add(reference);
      return receiptOf(reference);
    },
  };
}

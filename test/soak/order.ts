// One order's story: what its model does, what its customer sends, and what must be true at the end.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { toolCall } from 'turnloop/testing';

const MODES = ['steer', 'queue', 'interrupt'];
const PARCELS = ['parcel 1', 'parcel 2'];
const messagesOf = (order) => [`Pay ${order}.`, ...MODES.map((mode) => `${mode} ${order}`)];

export const POSTS_PER_ORDER = { messages: MODES.length, signals: PARCELS.length };

const textOf = ({ content }) => (typeof content === 'string' ? content : content[0].text);
const outputsIn = (items, pattern) => items.flatMap(({ output }) => (pattern.test(output) ? output : []));
const receiptsIn = (items) => outputsIn(items, /^receipt \d+ for order-\d+$/);
const parcelsIn = (items) => outputsIn(items, /^parcel \d$/);

/**
 * The model pays for as long as it has seen no receipt, so a result that is lost leads to a second payment. It looks
 * the order up only when it is told that an interrupt stopped a nested agent which had tried to pay.
 */
export function play({ input, tools }) {
  const [order] = textOf(input[0]).match(/order-\d+/);
  const has = (name) => tools.some((tool) => tool.name === name);
  const [receipt] = receiptsIn(input);
  if (/It had called: .*pay/.test(input.findLast(({ output }) => output)?.output))
    return toolCall('look_up', { order });
  if (!receipt) return has('pay') ? toolCall('pay', { order }) : toolCall('teller', { input: `Pay ${order}.` });
  return has('track') && parcelsIn(input).length < PARCELS.length ? toolCall('track') : receipt;
}

/** Sends a message in each mode and both signals, at random moments. All but the last signal are sent twice. */
export async function sendPosts(poster, order, agent) {
  const soon = () => sleep(randomInt(1_000));
  const message = async (mode) => {
    for (let times = 0; times < 2; times++)
      await soon().then(() => poster.send(order, `${mode} ${order}`, { agent, id: mode, mode }));
  };
  const signals = async () => {
    for (const parcel of [PARCELS[0], ...PARCELS])
      await soon().then(() => poster.signal(order, 'parcel', parcel, { id: parcel }));
  };
  await Promise.all([...MODES.map(message), signals()]);
}

/** Whether the session has nothing left to do. */
export async function isDone(runs, order) {
  if ((await runs.inbox(order)).length > 0) return false;
  return (await runs.list({ session: order })).every(({ status }) => status === 'completed');
}

/** Compares an order's conversation with what was sent to it and paid for it. */
export async function audit(runs, order, payments) {
  const history = await runs.history(order);
  const faults = [];
  function expectOnce(kind, expected, found) {
    for (const text of expected) {
      const times = found.filter((it) => it === text).length;
      if (times !== 1) faults.push({ kind, isLoss: times === 0, text: `${order}: "${text}" came ${times} times.` });
    }
  }
  expectOnce('message', messagesOf(order), history.filter(({ role }) => role === 'user').map(textOf));
  expectOnce('signal', PARCELS, parcelsIn(history));
  if (parcelsIn(history)[0] === PARCELS[1])
    faults.push({ kind: 'signal', isLoss: true, text: `${order}: its first signal was passed over.` });
  if (payments.length > 1)
    faults.push({ kind: 'payment', isLoss: false, text: `${order} was paid ${payments.length} times.` });
  const last = history.at(-1);
  const answer = last?.role === 'assistant' ? textOf(last) : undefined;
  if (!(await isDone(runs, order)) || !payments.some(({ receipt }) => receipt === answer)) {
    const statuses = (await runs.list({ session: order })).map(({ status, error }) => error?.code ?? status);
    faults.push({ kind: 'order', isLoss: true, text: `${order} is lost. Runs: ${statuses.join()}. Answer: ${answer}` });
  }
  return faults;
}

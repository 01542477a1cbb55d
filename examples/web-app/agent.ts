import { Agent, functionTool, type Item } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';
import { payRefund, type Refund, wasPaid } from './payments.ts';

const receipt = ({ order, cents }: Refund): string => `Refunded ${cents} cents for order ${order}.`;

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string(), cents: z.number().int().positive() }),
  needsApproval: ({ cents }) => cents > 5000,
  // A real shop checks here that the order is this customer's, and that so much of it is left to refund.
  async execute(args, { idempotencyKey }) {
    await payRefund(args, idempotencyKey);
    return receipt(args);
  },
  // After a crash, this finds out whether the money moved. If it finds nothing, the question goes to a person.
  reconcile: (args, { idempotencyKey }) => (wasPaid(idempotencyKey) ? { output: receipt(args) } : undefined),
});

const track = functionTool({
  name: 'track',
  description: 'Find out where an order is.',
  parameters: z.object({ order: z.string() }),
  sideEffects: 'none',
  execute: () => ({ status: 'On its way', parcel: { carrier: 'Post', days: 2 } }),
});

/** The runtime's notes have the user's role too. */
const isFromCustomer = ({ role, content }: Item): boolean =>
  role === 'user' && !(typeof content === 'string' && content.startsWith('[Runtime note]'));

/** Stands in for a model when there is no key. */
const offline = scriptedModel(({ input }) => {
  const { output } = input.at(-1)!;
  if (typeof output === 'string') {
    if (output.includes('parcel')) return 'It will be with you in two days.';
    if (/^Refunded/m.test(output)) return 'The money is on its way.';
    return output.includes('did not run') ? 'Nothing was refunded.' : 'The card above has all that I know.';
  }
  const text = input.findLast(isFromCustomer)?.content;
  if (typeof text === 'string' && /broken/i.test(text)) return toolCall('transfer_to_repairs');
  const [, verb, order] = (typeof text === 'string' && /(refund|track) order (\S*[^\s.])/i.exec(text)) || [];
  if (!verb) return 'Try "Refund order 17".';
  if (verb.toLowerCase() === 'track') return toolCall('track', { order });
  return ['I can do that.', toolCall('refund', { order, cents: 8900 })];
});

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL = 'gpt-5.5' } = process.env;
const isOnline = Boolean(OPENAI_API_KEY || OPENAI_BASE_URL);

const repairs = Agent.builder('repairs')
  .model(isOnline ? OPENAI_MODEL : scriptedModel(() => 'This is the repair desk. Tell me more.'))
  .instructions('You help customers to mend what they bought.')
  .tool(refund)
  .build();

export const agent = Agent.builder('support')
  .model(isOnline ? OPENAI_MODEL : offline)
  .instructions('You help the customers of a shop. Every order cost 8900 cents.')
  .tool(refund, track)
  .handoff(repairs)
  .build();

import { Agent, functionTool, type ToolContext, waitFor } from 'turnloop';
import { knownPrices } from 'turnloop/prices';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';
import { pay, wasPaid } from './bank.ts';

type Shop = { tenant: string };

const order = z.string().regex(/^\d{1,10}$/);

const collectParcel = functionTool({
  name: 'collect_parcel',
  description: "Have the carrier collect an order's parcel, and wait until it is back.",
  parameters: z.object({ order }),
  execute({ order }, { context, runId }: ToolContext<Shop>) {
    console.log(`To ${context.tenant}'s carrier: collect order ${order}, and report to /runs/${runId}/parcels`);
    return waitFor(`parcel:${order}`, { timeoutMs: 14 * 86_400_000 });
  },
});

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order, cents: z.number().int().positive() }),
  needsApproval: true,
  async execute({ order, cents }, { context, idempotencyKey }: ToolContext<Shop>) {
    await pay({ tenant: context.tenant, order, cents, key: idempotencyKey });
    return `Refunded order ${order}.`;
  },
  reconcile: ({ order }, ctx) => (wasPaid(ctx.idempotencyKey) ? { output: `Refunded order ${order}.` } : undefined),
});

/** Stands in for a model when there is no key. */
const offline = scriptedModel(({ input }) => {
  const { content, output } = input.at(-1)!;
  const [, verb, order] = /(refund|return) order (\d+)/i.exec(typeof content === 'string' ? content : '') ?? [];
  if (verb?.toLowerCase() === 'return') return toolCall('collect_parcel', { order });
  if (verb) return toolCall('refund', { order, cents: 8900 });
  if (output === '{"state":"returned"}')
    return toolCall('refund', { ...JSON.parse(String(input.at(-2)!.arguments)), cents: 8900 });
  const result = input.findLast((item) => item.type === 'function_call_output')?.output;
  if (typeof result !== 'string') return 'Try "Return order 17" or "Refund order 17".';
  return result.startsWith('Refunded') ? `${result} The money is on its way.` : 'I cannot confirm a refund.';
});

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL = 'gpt-5.5' } = process.env;
const isOffline = !OPENAI_API_KEY && !OPENAI_BASE_URL;

/** The script's price is made up, in dollars for a million tokens. */
export const prices = isOffline ? { scripted: { input: 1, output: 10 } } : knownPrices;

export const support = Agent.builder<Shop>('support')
  .model(isOffline ? offline : OPENAI_MODEL)
  .instructions(
    'You help the customers of a shop. Every order cost 8900 cents. Refund a return once its parcel is back.',
  )
  .tool(collectParcel)
  .tool(refund)
  .build();

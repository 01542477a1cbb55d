import { Agent, functionTool } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string(), cents: z.number().int() }),
  needsApproval: ({ cents }) => cents > 5000,
  execute: ({ order, cents }) => `Refunded ${cents} cents for order ${order}.`,
});

/** Stands in for a model when there is no key. */
const offline = scriptedModel(({ input }) => {
  const { content, output } = input.at(-1)!;
  if (typeof output === 'string')
    return output.startsWith('Refunded') ? 'The money is on its way.' : 'Nothing was refunded.';
  const order = typeof content === 'string' ? /refund order (\S*[^\s.])/i.exec(content)?.[1] : undefined;
  return order ? ['I can do that.', toolCall('refund', { order, cents: 8900 })] : 'Try "Refund order 17".';
});

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL = 'gpt-5.5' } = process.env;

export const agent = Agent.builder('support')
  .model(OPENAI_API_KEY || OPENAI_BASE_URL ? OPENAI_MODEL : offline)
  .instructions('You help the customers of a shop. Every order cost 8900 cents.')
  .tool(refund)
  .build();

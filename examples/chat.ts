// Any agent as a terminal chat, with streaming and approval prompts. Ask it to refund an order, such as "Refund 17".
import { Readable } from 'node:stream';
import { Agent, functionTool } from 'turnloop';
import { chat } from 'turnloop/cli';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string(), cents: z.number().int() }),
  needsApproval: true,
  execute: ({ order, cents }) => `Refunded ${cents} cents for order ${order}.`,
});

// A stand-in that needs no key. For a real model, write .model('gpt-5.5').
const model = scriptedModel(({ input }) => {
  const { content, output } = input.at(-1)!;
  if (typeof output === 'string') return `The billing system says: ${output}`;
  const order = typeof content === 'string' ? /\d+/.exec(content)?.[0] : undefined;
  return order ? toolCall('refund', { order, cents: 8900 }) : 'I am scripted. Name an order, and I will refund it.';
});

const agent = Agent.builder('support').model(model).tool(refund).build();

// Without a terminal there is nobody to type, so the example plays the customer too.
const typed = ['Hello!\n', 'Refund order 17.\n', 'edit {"order":"17","cents":4500}\n'];
await chat(agent, { input: process.stdin.isTTY ? process.stdin : Readable.from(typed) });

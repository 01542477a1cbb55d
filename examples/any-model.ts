// One agent, with a deferred namespace, on the Responses API, on Chat Completions, and moving from one to the other.
import {
  Agent,
  functionTool,
  type Model,
  openaiChat,
  openaiResponses,
  Runner,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { mockServer, toolCall, toolSearch } from 'turnloop/testing';
import { z } from 'zod';

const refund = functionTool({
  name: 'refund',
  description: 'Refund an order.',
  parameters: z.object({ order: z.string() }),
  execute: ({ order }) => `Refunded order ${order}.`,
});

const support = Agent.builder('support')
  .instructions('Load the billing namespace before using billing tools.')
  .tool(toolNamespace({ name: 'billing', description: 'Invoices and refunds.', deferLoading: true, tools: [refund] }))
  .tool(toolSearchTool());

const [search, call, answer] = [toolSearch('billing'), toolCall('billing.refund', { order: '17' }), 'It is refunded.'];
const outage = { status: 503 };
const server = await mockServer([search, call, answer, search, call, answer, search, outage, call, outage, answer]);

const connection = { baseURL: server.url, apiKey: 'offline', maxRetries: 0 };
const responses = openaiResponses('gpt-5.5', connection);
// For Claude, Gemini or Bedrock, use fromAiSdk(model) from 'turnloop/ai-sdk' in the same way.
const chat = openaiChat('qwen3', connection);

async function show(title: string, model: Model, ...fallbacks: Model[]): Promise<void> {
  const before = server.requests.length;
  const { newItems, finalOutput } = await Runner.run(support.model(model, ...fallbacks).build(), 'Refund order 17.');
  const paths = server.requests.slice(before).map(({ path }) => path.replace('/v1/', ''));
  console.log(`${title}: ${finalOutput}`);
  console.log(`  requests: ${paths.join(', ')}`);
  console.log(`  items: ${newItems.map(({ type }) => type).join(', ')}`);
}

await show('Responses', responses);
await show('Chat Completions', chat);
await show('Responses, failing over to Chat Completions after the search', responses, chat);
await server.close();

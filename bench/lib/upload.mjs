// Bytes sent to the model over one run. It uses the strict mock, which keeps responses and speaks WebSocket.
import assert from 'node:assert/strict';
import { z } from 'zod';
import { mockServer, toolCall } from '../../packages/testing/dist/index.js';
import { Agent, functionTool, openaiResponses, Runner } from '../../packages/turnloop/dist/index.js';
import { API_KEY, call, INSTRUCTIONS, makeTools, MODEL } from './fixtures.mjs';

export async function uploadedBytes(turns, options) {
  const { name, args } = call();
  // The script sees the history that the server has put together, so a lost item would cost a further request.
  const server = await mockServer(({ input }) => (input.length < turns * 2 - 1 ? toolCall(name, args) : 'Done.'));
  try {
    const tools = makeTools(z, 10, () => ''.padEnd(1024, ' lorem ipsum'));
    const agent = Agent.builder('bench')
      .model(openaiResponses(MODEL, { baseURL: server.url, apiKey: API_KEY, ...options }))
      .instructions(INSTRUCTIONS)
      .tool(...tools.map(({ schema, ...tool }) => functionTool({ ...tool, parameters: schema })))
      .build();
    assert.equal((await Runner.run(agent, 'go', { maxTurns: turns })).finalOutput, 'Done.');
    assert.equal(server.requests.length, turns);
    return server.requests.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  } finally {
    await server.close();
  }
}

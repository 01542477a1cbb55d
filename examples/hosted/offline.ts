// Hosted tools run at the provider. So that these examples run offline, a scripted server on loopback plays its part.
// To use the real one, give the agent a model name such as 'gpt-5.5' instead, and set OPENAI_API_KEY.
import { type Item, type Model, openaiResponses } from 'turnloop';
import { mockServer, type Script } from 'turnloop/testing';

export async function offlineModel(script: Script): Promise<{ model: Model; close: () => Promise<void> }> {
  console.log('(The provider is scripted.)');
  const server = await mockServer(script);
  return { model: openaiResponses('gpt-5.5', { baseURL: server.url, apiKey: 'none' }), close: () => server.close() };
}

export const citing = (text: string, annotation: object): Item => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations: [annotation] }],
});

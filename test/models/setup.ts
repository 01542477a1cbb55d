import { Agent, Runner } from 'turnloop';
import { expect, onTestFinished } from 'vitest';
import { collect, serve } from '../support/serve.ts';
import { anthropicMock } from './anthropic-mock.ts';
import { connect } from './connect.ts';

async function serveAnthropic(script) {
  const server = await anthropicMock(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals).toEqual([]);
  });
  return { server };
}

/** A strict server for one test, and a model of this kind on it. The test fails if any request is refused. */
export async function serveAs(kind, script, modelOptions = {}, serverOptions = {}) {
  const { server } = await (kind === 'anthropic' ? serveAnthropic(script) : serve(script, serverOptions));
  const model = connect(kind, server.url, modelOptions);
  const agent = (name = 'agent') => Agent.builder(name).model(model);
  return { server, model, agent, sent: (index = -1) => server.requests.at(index).body };
}

export const MODES = ['plain', 'streamed'];

export async function runIn(mode, agent, input, options) {
  if (mode === 'plain') return Runner.run(agent, input, options);
  const stream = Runner.runStreamed(agent, input, options);
  await collect(stream);
  return stream.result;
}

export const thought = (text) => ({ type: 'reasoning', summary: [{ type: 'summary_text', text }] });

export const chunk = (delta, finish_reason = null) => ({ id: 'c', choices: [{ index: 0, delta, finish_reason }] });

/** A turn that sends these Chat Completions chunks. */
export const chunks = (list, ending = 'data: [DONE]\n\n') => ({
  raw: { sse: list.map((it) => `data: ${JSON.stringify(it)}\n\n`).join('') + ending },
});

/** A turn that sends this assistant message whole. */
export const completion = (message, finish_reason = 'stop') => ({
  raw: { body: { id: 'c', choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }] } },
});

/** Whole numbers below a bound, the same for each seed. */
export function seeded(seed) {
  let state = seed;
  return (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
}

export const toolNames = (body) => body.tools.map((tool) => tool.function?.name ?? tool.name);

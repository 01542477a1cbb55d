import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Agent, functionTool, memoryStore, Runner } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { collect } from '../support/serve.ts';

export const ORIGIN = 'http://127.0.0.1:3000';

export const tool = (name, options = {}) => functionTool({ name, execute: () => `${name} done`, ...options });

/** A handler on a refund agent, called without a network. The `x-user` header stands for a login. */
export function appWith(createHandler, script, { build = (it) => it, grant = {}, ...options } = {}) {
  const paid = [];
  const errors = [];
  const work = [];
  const model = scriptedModel(script);
  const refund = tool('refund', {
    parameters: z.object({ cents: z.number() }),
    needsApproval: true,
    execute: ({ cents }) => ({ refunds: paid.push(cents) }),
  });
  const runner = options.runner ?? new Runner({ store: memoryStore() });
  const agent = options.agent ?? build(Agent.builder('support').model(model).tool(refund)).build();
  const handler = createHandler({
    runner,
    agent,
    authorize: ({ headers }) => headers.get('x-user') && { user: headers.get('x-user'), ...grant },
    onError: (error) => errors.push(error),
    waitUntil: (promise) => work.push(promise),
    ...options,
  });
  const call = (path, { user = 'a', headers, ...init } = {}) =>
    handler(new Request(`${ORIGIN}${path}`, { ...init, headers: { ...(user && { 'x-user': user }), ...headers } }));
  const post = (body, { headers, ...init } = {}) =>
    call('/api', {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
      ...init,
    });
  return { paid, errors, model, runner, agent, handler, call, post, settled: () => Promise.all(work) };
}

/** Starts a worker for an app's agent, until the test ends. */
export function startWorker({ runner, agent }, options = {}) {
  const worker = runner.work([agent], { pollMs: 20, onError() {}, ...options });
  onTestFinished(() => worker.stop({ graceMs: 1 }));
  return worker;
}

/** A tool that goes on until it is let go or aborted. */
export function slowTool(name, options = {}) {
  const [started, gate] = [Promise.withResolvers(), Promise.withResolvers()];
  const execute = (_, { signal }) => {
    signal.addEventListener('abort', () => gate.reject(signal.reason));
    started.resolve();
    return gate.promise;
  };
  return { tool: tool(name, { execute, ...options }), started: started.promise, letGo: gate.resolve };
}

export const framesOf = (response) =>
  response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());

export const eventsOf = async (response) =>
  (await collect(framesOf(await response))).map(({ data }) => JSON.parse(data));

export async function refusalOf(pending) {
  const response = await pending;
  return [response.status, (await response.json()).error.code];
}

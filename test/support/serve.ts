import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Agent, openaiResponses, RunState } from 'turnloop';
import { mockServer } from 'turnloop/testing';
import { expect, onTestFinished } from 'vitest';
import { hasShared, readShared } from './shared.ts';

let ajv;

/** Checks a request against OpenAI's own schemas, where they are at hand. */
export function checkAgainstSchemas(body, path) {
  if (!hasShared) return undefined;
  ajv ??= new Ajv2020({ strict: false, validateFormats: false, code: { optimize: false } }).addSchema(
    readShared('wire/openai-schemas.json'),
    'openai',
  );
  const validate = ajv.getSchema(
    `openai#/$defs/${path.endsWith('/responses') ? 'CreateResponseClosed' : 'CreateChatCompletionRequest'}`,
  );
  return validate(body) ? undefined : `The request fails OpenAI's schema: ${ajv.errorsText(validate.errors.slice(-8))}`;
}

/** A strict mock server for one test, and a model on it. The test fails if any request is refused, unless `mayRefuse`. */
export async function serve(script, { model = 'gpt-5.5', modelOptions = {}, mayRefuse = false, ...options } = {}) {
  const server = await mockServer(script, { check: checkAgainstSchemas, ...options });
  onTestFinished(async () => {
    await server.close();
    if (!mayRefuse) expect(server.refusals).toEqual([]);
  });
  const live = openaiResponses(model, { baseURL: server.url, apiKey: 'test-key', retryDelayMs: 1, ...modelOptions });
  return {
    server,
    model: live,
    /** A builder that already has the model. */
    agent: (name = 'agent') => Agent.builder(name).model(live),
    /** The body of a request; by default, the last. */
    sent: (index = -1) => server.requests.at(index).body,
    /** What tools told the model in a request; by default, the last. */
    outputs: (index = -1) =>
      server.requests
        .at(index)
        .body.input.filter((item) => item.type?.endsWith('_call_output'))
        .map((item) => item.output),
  };
}

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'turnloop-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable('expected a failure'),
    (error) => error,
  );

export const approve = (interruption, fields = {}) => ({ id: interruption.id, decision: 'approve', ...fields });

/** A result's state, after a trip through text. */
export const reload = (result) => RunState.fromString(String(result.state));

export async function collect(iterable) {
  const all = [];
  for await (const value of iterable) all.push(value);
  return all;
}

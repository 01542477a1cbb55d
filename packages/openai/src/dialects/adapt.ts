// Puts each request into a server's dialect, and corrects that dialect when the server shows it to be wrong.
import { type Model, type ModelRequest, ProviderError } from 'turnloop/core';
import { withRules } from 'turnloop/model-kit';
import type { Endpoint } from '../http/endpoint.ts';
import type { RawResponse } from '../http/transport.ts';
import { forLlamaCpp, suitsLlamaCpp, withCutReported } from './llama-cpp.ts';
import type { ModelFacts } from './models.ts';
import { type Api, type Dialect, dialectFor, type DialectName, guessDialect, LESSONS } from './servers.ts';

type Respond = Model['respond'];

/** Sees the start of each reply, and throws if the rest is not worth reading. */
export type ReplyCheck = (request: ModelRequest, reply: RawResponse) => void;

/** One model on one server. */
export interface Setting {
  model: string;
  facts: ModelFacts;
  endpoint: Endpoint;
  /** The dialect that the caller named. */
  named: DialectName | undefined;
}

class WrongDialect extends Error {}

/** The schema goes into the instructions where it cannot be enforced. The runner checks the answer either way. */
function withSchemaInWords(request: ModelRequest, dialect: Dialect, api: Api): ModelRequest {
  const { output, tools, instructions } = request;
  const excludesTools = dialect.schemaExcludesTools && tools.length > 0;
  // llama.cpp enforces a schema, but never shows it to the model.
  if (!output || !(excludesTools || dialect.name === 'llama.cpp' || (dialect.hasJsonModeOnly && api === 'chat')))
    return request;
  const format = `Give your final answer as JSON alone, which fits this JSON Schema:\n${JSON.stringify(output.schema)}`;
  return {
    ...request,
    instructions: instructions ? `${instructions}\n\n${format}` : format,
    output: excludesTools ? undefined : output,
  };
}

function inDialect(dialect: Dialect, api: Api, send: Respond): Respond {
  const { media, schemas, hasChatTemplate } = dialect;
  const rules = { media, tools: schemas, output: schemas };
  const whole = withRules({ ...rules, oneSystemMessage: hasChatTemplate, endsWithUser: hasChatTemplate }, send);
  // The server holds the start of this history, so its first messages are not the conversation's first.
  const partial = withRules(rules, send);
  return (given) => {
    const request = withSchemaInWords(given, dialect, api);
    const respond = (request.previousResponseId ?? request.conversationId) ? partial : whole;
    return respond(dialect.name === 'llama.cpp' ? forLlamaCpp(request) : request);
  };
}

function lessonIn(error: unknown, dialect: Dialect): Partial<Dialect> | undefined {
  if (!(error instanceof ProviderError) || error.status === undefined) return undefined;
  const [, lesson] = LESSONS.find(([wording]) => wording.test(error.message)) ?? [];
  const isNew = Object.entries(lesson ?? {}).some(([key, value]) => dialect[key as keyof Dialect] !== value);
  return isNew ? lesson : undefined;
}

/** `connect` gives the function that sends requests which already keep a dialect's rules. */
export function adaptRequests(
  setting: Setting,
  api: Api,
  connect: (dialect: Dialect, check: ReplyCheck) => Respond,
): Respond {
  const { model, facts, endpoint, named } = setting;

  function speak(dialect: Dialect): { dialect: Dialect; respond: Respond } {
    const check: ReplyCheck = (request, reply) => {
      if (named || dialect.name === 'llama.cpp' || reply.header('server') !== 'llama.cpp') return;
      if (current.dialect.name !== 'llama.cpp') current = speak(dialectFor('llama.cpp', facts, api));
      if (reply.status >= 400 || !suitsLlamaCpp(request)) throw new WrongDialect();
    };
    return { dialect, respond: inDialect(dialect, api, connect(dialect, check)) };
  }
  let current = speak(dialectFor(named ?? guessDialect(model, endpoint.url), facts, api));

  return async (request) => {
    for (;;) {
      const { dialect, respond } = current;
      try {
        const response = await respond(request);
        return current.dialect.name === 'llama.cpp' && api === 'responses'
          ? withCutReported(response, request)
          : response;
      } catch (error) {
        if (error instanceof WrongDialect) continue;
        const lesson = lessonIn(error, dialect);
        if (!lesson) throw error;
        // Another request may have learned something meanwhile.
        if (current.dialect === dialect) current = speak({ ...dialect, ...lesson });
      }
    }
  };
}

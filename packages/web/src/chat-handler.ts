import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import type { WebEvent } from './events.ts';
import { historyOf } from './history.ts';
import { eventStream, guarded, json, noContent, readBody } from './http.ts';
import { checkHandlerOptions, type Handler, type HandlerOptions } from './options.ts';
import { badRequest } from './refusal.ts';
import { AssistantMessage } from './ui-message.ts';
import { inputOf, partsOf } from './user-message.ts';
import { type BrowserDecision, Visit } from './visit.ts';

async function* frames(events: AsyncIterable<WebEvent>): AsyncGenerator<string> {
  const message = new AssistantMessage();
  for await (const event of events) {
    const chunks = message.add(event);
    if (chunks.length > 0) yield chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('');
  }
  yield 'data: [DONE]\n\n';
}

const respond = (events: AsyncIterable<WebEvent>, visit: Visit): Response =>
  eventStream(frames(events), visit.leaving, { 'x-vercel-ai-ui-message-stream': 'v1' });

/** By default `useChat` posts its whole history. Only the message that it is asking about is read. */
function messageIn({ message, messages, messageId }: JsonObject): JsonObject {
  const all = Array.isArray(messages) ? messages.filter(isObject) : [];
  const found = message ?? all.find((it) => messageId !== undefined && it.id === messageId) ?? all.at(-1);
  if (isObject(found) && (found.role === 'user' || found.role === 'assistant')) return found;
  throw badRequest('Send {id, message} or {id, messages}, with a new message or the answers to approvals.');
}

function decisionsIn(message: JsonObject): BrowserDecision[] {
  return partsOf(message).flatMap(({ state, approval }) => {
    if (state !== 'approval-responded') return [];
    if (!isObject(approval) || typeof approval.approved !== 'boolean') throw badRequest('An approval has no answer.');
    return { id: approval.id, approved: approval.approved, reason: approval.reason };
  });
}

/**
 * Serves an agent to the AI SDK's `useChat`. `POST` takes a message or approvals, `GET …/<chat>/stream` reconnects,
 * `GET …/<chat>` gives the chat's messages, and `DELETE …/<chat>/stream` cancels its latest run.
 *
 * @example
 * const handler = chatHandler({ runner, agent, authorize: (request) => userOf(request) });
 * app.all('/api/chat/*', (c) => handler(c.req.raw));
 */
export function chatHandler<Context>(given: HandlerOptions<Context>): Handler {
  const options = checkHandlerOptions('chatHandler', given);

  async function post(request: Request): Promise<Response> {
    const body = await readBody(request, options.maxBodyBytes);
    const message = messageIn(body);
    const visit = await Visit.of(options, request, message.role === 'user' ? 'send' : 'decide');
    if (message.role === 'user')
      return respond(await visit.send(body.id, inputOf(partsOf(message)), message.id), visit);
    // An assistant message has the id of its run.
    return respond(await visit.decide(message.id, decisionsIn(message)), visit);
  }

  return guarded(options, async (request) => {
    if (request.method === 'POST') return post(request);
    const visit = await Visit.of(options, request, request.method === 'GET' ? 'read' : 'cancel');
    // The colon is the only character of an id that a client escapes.
    const path = new URL(request.url).pathname.replaceAll(/%3A/gi, ':').split('/');
    if (path.at(-1) !== 'stream') {
      if (request.method === 'GET') return json(await historyOf(path.at(-1), visit));
      throw badRequest('To cancel a run, send DELETE to …/<chat>/stream.');
    }
    const [latest] = await visit.runsOf(path.at(-2), 1);
    if (!latest) return noContent();
    if (request.method === 'DELETE') return visit.cancel(latest.runId).then(noContent);
    return respond(visit.follow(await visit.ownRun(latest.runId)), visit);
  });
}

import { isObject } from 'turnloop/internal';
import type { WebEvent } from './events.ts';
import { eventStream, guarded, noContent, readBody } from './http.ts';
import { checkHandlerOptions, type Handler, type HandlerOptions } from './options.ts';
import { badRequest } from './refusal.ts';
import { type BrowserDecision, Visit } from './visit.ts';

function readCursor(given: unknown): number {
  const cursor = typeof given === 'string' ? Number(given) : (given ?? 0);
  if (Number.isSafeInteger(cursor) && (cursor as number) >= 0) return cursor as number;
  throw badRequest('The cursor must be a whole number: the id of the last event that was received.');
}

/** Edited arguments are refused and not ignored: the call would run with others than the user meant. */
function readDecision(given: unknown): BrowserDecision {
  if (!isObject(given) || (given.decision !== 'approve' && given.decision !== 'reject') || 'arguments' in given)
    throw badRequest('A decision is {id, decision: "approve" | "reject", reason?}.');
  return { id: given.id, approved: given.decision === 'approve', reason: given.reason };
}

async function* frames(events: AsyncIterable<WebEvent>, after: number): AsyncGenerator<string> {
  for await (const event of events) {
    const { cursor } = event;
    if (cursor === undefined) yield `data: ${JSON.stringify(event)}\n\n`;
    else if (cursor > after) yield `id: ${cursor}\ndata: ${JSON.stringify(event)}\n\n`;
  }
}

/**
 * Serves an agent as plain server-sent events. `POST {chat, message}` starts a run, `POST {run, decisions}` continues
 * one, `GET ?run=…&cursor=…` reconnects, and `DELETE ?run=…` cancels.
 *
 * @example
 * const handler = sseHandler({ runner, agent, authorize: (request) => userOf(request) });
 * app.all('/api/runs', (c) => handler(c.req.raw));
 */
export function sseHandler<Context>(given: HandlerOptions<Context>): Handler {
  const options = checkHandlerOptions('sseHandler', given);

  async function post(request: Request): Promise<Response> {
    const { chat, message, messageId, run, decisions, cursor } = await readBody(request, options.maxBodyBytes);
    const visit = await Visit.of(options, request, decisions === undefined ? 'send' : 'decide');
    const after = readCursor(cursor);
    if (Array.isArray(decisions))
      return eventStream(frames(await visit.decide(run, decisions.map(readDecision)), after), visit.leaving);
    if (decisions !== undefined || typeof message !== 'string' || message.trim() === '')
      throw badRequest('Send {chat, message} with some text, or {run, decisions} with a list.');
    return eventStream(frames(await visit.send(chat, message, messageId), after), visit.leaving);
  }

  return guarded(options, async (request) => {
    if (request.method === 'POST') return post(request);
    const query = new URL(request.url).searchParams;
    const visit = await Visit.of(options, request, request.method === 'GET' ? 'read' : 'cancel');
    if (request.method === 'DELETE') return visit.cancel(query.get('run')).then(noContent);
    const after = readCursor(request.headers.get('last-event-id') ?? query.get('cursor'));
    return eventStream(frames(visit.follow(await visit.ownRun(query.get('run'))), after), visit.leaving);
  });
}

// All that a request can do to runs. Every way in passes `authorize` first, and then the owner's check.
import type { Decision, Interruption, RunInput, RunState, RunSummary, StreamedRun, UnreadMessage } from 'turnloop/core';
import { TurnloopError } from 'turnloop/core';
import { failed } from './ending.ts';
import type { WebEvent } from './events.ts';
import { feed, type Source, type Viewer } from './feed.ts';
import { handOver, type Message, readerOf } from './hand-over.ts';
import { type Access, checkGrant, type Grant, type HandlerOptions, report } from './options.ts';
import { asRefusal, badRequest, Refusal, refusalFor } from './refusal.ts';
import { needsRetry, startOf } from './saved.ts';

const MAX_DECISIONS = 1_000;
const MAX_REASON_LENGTH = 2_000;

export interface BrowserDecision {
  id: unknown;
  approved: boolean;
  reason: unknown;
}

/** Raising a budget, or repeating a call whose outcome is unknown, is for an operator. */
const isForUsers = ({ kind }: Interruption): boolean => kind === 'approval' || kind === 'safety_check';

function checkId(id: unknown, what: string): string {
  if (typeof id === 'string' && /^[\w.:-]{1,64}$/.test(id)) return id;
  throw badRequest(`The id of the ${what} must have 1 to 64 letters, digits or . : _ -`);
}

async function runIdFor(session: string, messageId: string): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`${session}\n${messageId}`));
  return `run_${Array.from(new Uint8Array(hash, 0, 16), (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/** One request by a known user. */
export class Visit {
  readonly leaving: AbortController = new AbortController();
  readonly viewer: Viewer;
  readonly #options: HandlerOptions;
  readonly #grant: Grant;

  static async of(options: HandlerOptions, request: Request, action: Access['action']): Promise<Visit> {
    const grant = await options.authorize(request, { action });
    if (!grant) throw new Refusal(401, 'unauthorized', 'You are not signed in, or not allowed to do this.');
    return new Visit(options, checkGrant(grant), request.signal);
  }

  private constructor(options: HandlerOptions, grant: Grant, signal: AbortSignal) {
    this.#options = options;
    this.#grant = grant;
    const left = AbortSignal.any([signal, this.leaving.signal]);
    this.viewer = { options, mayDecide: grant.mayDecide ?? isForUsers, left };
  }

  /** The user is part of the name and a chat's id has no slash, so two users can never name the same session. */
  #sessionOf(chat: unknown): string {
    return `web/${this.#grant.user}/${checkId(chat, 'chat')}`;
  }

  /** Another user's run is refused exactly like one that does not exist. */
  async ownRun(runId: unknown): Promise<RunState> {
    if (typeof runId !== 'string' || !/^[^\p{Cc}]{1,200}$/u.test(runId)) throw badRequest('Name a run by its id.');
    const state = await this.#options.runner.runs.state(runId);
    if (startOf(state).metadata?.user !== this.#grant.user) throw refusalFor('run_not_found');
    return state;
  }

  ownRunIfSaved(runId: string): Promise<RunState | undefined> {
    return this.ownRun(runId).catch((error: unknown) => {
      if (error instanceof TurnloopError && error.code === 'run_not_found') return undefined;
      throw error;
    });
  }

  /** Newest first. */
  runsOf(chat: unknown, limit: number): Promise<RunSummary[]> {
    return this.#options.runner.runs.list({ session: this.#sessionOf(chat), limit });
  }

  /** Only a handler with a worker leaves messages in an inbox. */
  async unreadIn(chat: unknown): Promise<UnreadMessage[]> {
    return this.#options.worker ? this.#options.runner.runs.inbox(this.#sessionOf(chat)) : [];
  }

  /** The run's id comes from the message's, so a message that is sent again continues its run and repeats nothing. */
  async send(chat: unknown, input: RunInput, messageId: unknown): Promise<AsyncGenerator<WebEvent>> {
    const { runner, agent, worker, keepAgent } = this.#options;
    const { user, context } = this.#grant;
    const session = this.#sessionOf(chat);
    const message = checkId(messageId ?? crypto.randomUUID(), 'message');
    const metadata = { ...this.#grant.metadata, user, chat: chat as string, message };
    if (worker) return this.#sendToWorker({ session, id: message, input, metadata });
    const runId = await runIdFor(session, message);
    const saved = await this.ownRunIfSaved(runId);
    const options = { runId, session, metadata, context, keepAgent };
    return this.#drive({ runId, saved }, () => runner.runStreamed(agent, input, options));
  }

  async #sendToWorker(message: Message): Promise<AsyncGenerator<WebEvent>> {
    const { runId, hadFailed } = await handOver(this.#options, message);
    if (runId === undefined) return this.#followReader(message);
    const saved = await this.ownRun(runId);
    return hadFailed && needsRetry(saved) ? this.#resume(saved, []) : this.follow(saved);
  }

  async *#followReader(message: Message): AsyncGenerator<WebEvent> {
    try {
      const runId = await readerOf(this.#options, message, this.viewer.left);
      if (runId !== undefined) yield* this.follow(await this.ownRun(runId));
    } catch (error) {
      report(this.#options, error);
      yield failed(asRefusal(error));
    }
  }

  async decide(runId: unknown, given: readonly BrowserDecision[]): Promise<AsyncGenerator<WebEvent>> {
    const { runner, worker } = this.#options;
    const by = this.#grant.user;
    if (given.length > MAX_DECISIONS) throw badRequest(`Send at most ${MAX_DECISIONS} decisions.`);
    const saved = await this.ownRun(runId);
    const asked = new Map<unknown, Interruption>();
    for (const entry of saved.entries)
      if (entry.type === 'interrupted') asked.set(entry.interruption.id, entry.interruption);
    const decisions = given.map(({ id, approved, reason }): Decision => {
      const interruption = asked.get(id);
      if (!interruption) throw refusalFor('invalid_decision');
      if (!this.viewer.mayDecide(interruption)) throw new Refusal(403, 'forbidden', 'This is not yours to decide.');
      if (approved) return { id: interruption.id, decision: 'approve', by };
      if (reason != null && (typeof reason !== 'string' || reason.length > MAX_REASON_LENGTH))
        throw badRequest(`A reason is text of at most ${MAX_REASON_LENGTH} characters.`);
      return { id: interruption.id, decision: 'reject', reason: reason ?? undefined, by };
    });
    // No worker takes up a run that it has given up on, so trying that again is left to this request.
    if (!worker || needsRetry(saved)) return this.#resume(saved, decisions);
    await runner.runs.decide(saved.runId, decisions);
    return this.follow(await this.ownRun(saved.runId));
  }

  #resume(saved: RunState, decisions: Decision[]): Promise<AsyncGenerator<WebEvent>> {
    const { runner, agent } = this.#options;
    const { runId } = saved;
    const { context } = this.#grant;
    return this.#drive({ runId, saved }, () => runner.resumeStreamed(agent, runId, { decisions, context }));
  }

  follow(saved: RunState): AsyncGenerator<WebEvent> {
    return feed({ runId: saved.runId, saved }, this.viewer);
  }

  async cancel(runId: unknown): Promise<void> {
    await this.#options.runner.runs.cancel((await this.ownRun(runId)).runId, { by: this.#grant.user });
  }

  /** Waits until the run has begun, so that a refusal can still have its own HTTP status. */
  async #drive(source: Source, start: () => StreamedRun<unknown>): Promise<AsyncGenerator<WebEvent>> {
    const options = this.#options;
    const begun = Promise.withResolvers<void>();
    const stop = options.runner.on('run_start', ({ runId }) => runId === source.runId && begun.resolve());
    const live = start();
    await Promise.race([begun.promise, live.result]).finally(stop);
    const settled = live.result.catch((error: unknown) => asRefusal(error).status === 409 || report(options, error));
    options.waitUntil?.(settled);
    return feed({ ...source, live }, this.viewer);
  }
}

// Responses that were asked for with `background: true`. They outlive their connection, and can be fetched or cancelled.
import type { JsonObject } from 'turnloop/core';
import type { Played } from '../script.ts';
import type { Accepted } from './api.ts';
import { refuse } from './refusal.ts';

interface Job {
  accepted: Accepted;
  reply: Played;
  isStreamed: boolean;
  readyAt: number;
  isCancelled: boolean;
}

const unfinished = ({ accepted, reply }: Job, status: string): JsonObject => ({
  ...(accepted.json(reply) as JsonObject),
  status,
  output: [],
  error: null,
  incomplete_details: null,
  usage: null,
});

export class BackgroundJobs {
  readonly #jobs = new Map<string, Job>();

  /** Gives what to answer at once. The turn's delay is the time for which the response is in progress. */
  start(accepted: Accepted, reply: Played, isStreamed: boolean): Played {
    const job = { accepted, reply, isStreamed, readyAt: Date.now() + (reply.delayMs ?? 0), isCancelled: false };
    this.#jobs.set(reply.id, job);
    if (isStreamed) return { ...reply, keep: true };
    return { ...reply, delayMs: 0, fault: undefined, raw: { body: unfinished(job, 'queued') } };
  }

  /** Answers a request to `/responses/{id}` or `/responses/{id}/cancel`. */
  fetch(id: string, isCancel: boolean, query: URLSearchParams): { body: unknown } | { sse: string } {
    const job = this.#jobs.get(id) ?? refuse(`Response with id '${id}' not found.`, 404, 'not_found');
    job.isCancelled ||= isCancel;
    if (job.isCancelled) return { body: unfinished(job, 'cancelled') };
    if (query.get('stream') !== 'true')
      return { body: Date.now() < job.readyAt ? unfinished(job, 'in_progress') : job.accepted.json(job.reply) };
    if (!job.isStreamed) refuse('This response cannot be streamed because it was not created with `stream=true`.');
    const frames = job.accepted.frames(job.reply).flat();
    return { sse: frames.slice(Number(query.get('starting_after') ?? -1) + 1).join('') };
  }

  forget(): void {
    this.#jobs.clear();
  }
}

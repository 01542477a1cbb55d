// The first entry of a run, and runs that are saved for a worker.
import { Agent, type AnyAgent } from '../agent/agent.ts';
import { finite } from '../engine/options.ts';
import { FORMAT_VERSION, type RunDriver } from '../journal/entries.ts';
import { fold } from '../journal/fold.ts';
import { ANY_KEY, type MessageBody, messagePostId, tellOfPost } from '../store/inbox.ts';
import { type Journal } from '../store/journal.ts';
import { PATIENCE_MS, whenFree } from '../store/lease.ts';
import { earlierStart, needStore, openNew, type Start, type Storage } from '../store/open.ts';
import { newRunId } from '../store/sessions.ts';
import { isServiceStore, type StoredSummary } from '../store/store.ts';
import { storedSummaryOf } from '../store/summary.ts';
import { TurnloopError } from '../util/errors.ts';
import { digest, isObject, toJson } from '../util/json.ts';
import { checkOptions, type Rule, rule } from '../util/options.ts';
import { toItems, valueToItems } from '../wire/input.ts';
import type { Item, RunInput } from '../wire/items.ts';
import { repairInput } from '../wire/repair.ts';
import { Workflow } from '../workflow/workflow.ts';
import { checkOneHistory, START_RULES, type StartOptions } from './options.ts';

/** What a caller gave as input. With only a name to go by, whatever is not text or items is taken for a workflow's. */
export function inputItems(agent: AnyAgent | string, input: unknown): Item[] {
  const mayBeItems =
    Array.isArray(input) &&
    (input.length === 0 || input.some((it) => isObject(it) && ('role' in it || 'content' in it || 'call_id' in it)));
  const isValue =
    typeof agent === 'string'
      ? typeof input !== 'string' && !mayBeItems && input != null
      : Boolean(agent.config.script);
  return isValue ? valueToItems(input) : toItems(input as RunInput);
}

export function startFrom(agent: AnyAgent | string, input: unknown, options: StartOptions): Start {
  checkOneHistory(options);
  const { runId, session, keepAgent, previousResponseId, conversationId, maxTurns, budget, metadata } = options;
  const items = inputItems(agent, input);
  // With a history on the server, the input may rightly answer a call that is only there.
  const isOnServer = previousResponseId !== undefined || conversationId !== undefined;
  const repaired = typeof input === 'string' || isOnServer ? items : repairInput(items);
  if (repaired.length === 0 && !isOnServer && session === undefined)
    throw new TurnloopError('invalid_input', 'The input has nothing to send. Pass text, or at least one message.');
  return {
    type: 'run_started',
    version: FORMAT_VERSION,
    runId: runId ?? newRunId(),
    agent: typeof agent === 'string' ? agent : agent.name,
    input: repaired,
    inputDigest: runId && digest(JSON.stringify(items)),
    session,
    keepAgent: keepAgent || undefined,
    previousResponseId,
    conversationId,
    maxTurns: finite(maxTurns),
    budget: budget && toJson(budget),
    metadata: metadata && { ...metadata },
  };
}

export const isAgentOrName: Rule = rule(
  'an agent or a workflow, or its name',
  (it) => (typeof it === 'string' && it !== '') || it instanceof Agent,
);

/** Saves a `ready` run. Its input waits in the inbox for its guardrails, where the store has an inbox. */
export async function createRun(
  storage: Storage,
  agent: AnyAgent | string,
  input: unknown,
  options: StartOptions,
  driver?: RunDriver,
): Promise<StoredSummary> {
  checkOptions('runs.create', { ...options, agent }, { ...START_RULES, agent: isAgentOrName }, ['agent']);
  const store = needStore(storage, 'runner.runs');
  const start: Start = { ...startFrom(agent, input, options), queued: true, driver };
  if (agent instanceof Workflow) await agent.checkInput(start.input);
  const earlier = await earlierStart(store, start);
  if (earlier) return storedSummaryOf(fold(earlier));

  const { runId, metadata } = start;
  const id = `input:${runId}`;
  const body: MessageBody = { id, items: start.input, mode: 'queue' };
  const isPosted = isServiceStore(store);
  const open = (): Promise<Journal> => openNew(storage, isPosted ? { ...start, input: [], messages: [id] } : start);
  // The holder may be a repeat of this very call, which is done in a moment.
  const journal = await (options.runId === undefined ? open() : whenFree(PATIENCE_MS, open));
  try {
    if (isPosted)
      journal.added = [
        {
          id: messagePostId(id),
          kind: 'message',
          runId,
          subject: start.agent,
          metadata,
          at: Date.now(),
          body: JSON.stringify(body),
        },
      ];
    await journal.commit();
    return storedSummaryOf(journal.view);
  } finally {
    await journal.close();
    tellOfPost(store, ANY_KEY);
  }
}

// Messages, signals and decisions. They are posted without the lease, so they are taken at any moment.
import type { AnyAgent } from '../agent/agent.ts';
import type { Decision, RunDriver } from '../journal/entries.ts';
import { fold } from '../journal/fold.ts';
import { decideAsHolder, DecidedMeanwhile, recordDecisions } from '../store/decide.ts';
import {
  ANY_KEY,
  Inbox,
  type MessageBody,
  type MessageMode,
  messagePostId,
  postTo,
  signalPostId,
  tellOfPost,
} from '../store/inbox.ts';
import { Journal } from '../store/journal.ts';
import { isBusy, PATIENCE_MS, whenFree } from '../store/lease.ts';
import { cancelledError, needStore, openExisting, type Storage, withLease } from '../store/open.ts';
import { latestRun, startFromInbox } from '../store/sessions.ts';
import {
  inStore,
  isServiceStore,
  isUnfinished,
  leaseKeyOf,
  needServiceStore,
  type Post,
  readRun,
  runNotFound,
  type RunSummary,
  type ServiceStore,
  type StoredSummary,
} from '../store/store.ts';
import { checkUnsealed, summaryOf } from '../store/summary.ts';
import { limitError, messageOf, TurnloopError } from '../util/errors.ts';
import { isTooDeep, own, textLength } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, isId, type Rules } from '../util/options.ts';
import { plainText, toItems, valueToItems } from '../wire/input.ts';
import type { RunInput } from '../wire/items.ts';
import { savedJson, UnsendableError } from '../wire/output.ts';
import { repairInput } from '../wire/repair.ts';
import { Workflow } from '../workflow/workflow.ts';
import { START_RULES } from './options.ts';
import { isAgentOrName } from './start.ts';

export interface SendOptions {
  /** The agent that a new run would begin with. A run that is at work reads the message whatever its agent. */
  agent: AnyAgent | string;
  /** A message with an id that the session has had is not delivered again. */
  id?: string;
  /** What it does to a run that is at work: `steer` (the default) joins it, `queue` follows it, `interrupt` cuts in. */
  mode?: MessageMode;
  /** The labels of a new run. By default, those of the session's latest run. */
  metadata?: Record<string, string>;
  /** A new run goes on with the agent that the last one handed off to. The input guardrails of `agent` still hold. */
  keepAgent?: boolean;
}

const SEND_RULES: Rules<SendOptions> = {
  agent: isAgentOrName,
  id: isId,
  mode: is.oneOf('steer', 'queue', 'interrupt'),
  metadata: START_RULES.metadata,
  keepAgent: is.boolean,
};

const serviceStoreOf = (storage: Storage, what: string): ServiceStore =>
  needServiceStore(needStore(storage, what), what);

/** Gives the run that will read the session's messages, and makes it if there is none. Throws if the session is busy. */
export async function dispatch(storage: Storage, session: string): Promise<StoredSummary | undefined> {
  const store = serviceStoreOf(storage, 'runs.send');
  const latest = await latestRun(store, session);
  if (latest && isUnfinished(latest)) return latest;
  const run = await withLease(storage, session, session, (lease) => startFromInbox(lease, session));
  tellOfPost(store, ANY_KEY);
  return run;
}

export async function sendMessage(
  storage: Storage,
  session: string,
  input: unknown,
  options: SendOptions,
  driver?: RunDriver,
): Promise<{ id: string }> {
  checkOptions('runs.send', { session }, { session: isId }, ['session']);
  const {
    agent,
    id = `msg_${crypto.randomUUID()}`,
    mode: asked = 'steer',
    keepAgent,
  } = checkOptions('runs.send', options, SEND_RULES, ['agent']);
  const store = serviceStoreOf(storage, 'runs.send');
  // An agent that is at work must not take a workflow's input for a message of its own.
  const alone = agent instanceof Workflow || undefined;
  const mode = alone ? 'queue' : asked;
  const tooLong = (): TurnloopError =>
    limitError(
      `A message can have at most ${LIMITS.messageLength} characters. Send a large file as a URL or a file id.`,
    );
  if (!isTooDeep(input) && textLength(input) > LIMITS.messageLength) throw tooLong();
  const items = repairInput(agent instanceof Workflow ? valueToItems(input) : toItems(input as RunInput));
  if (items.length === 0 || plainText(items)?.trim() === '')
    throw new TurnloopError('invalid_input', 'The message is empty. Pass text, or at least one item.');
  const body = JSON.stringify({
    id,
    items,
    mode,
    keepAgent: keepAgent || undefined,
    alone,
    driver,
  } satisfies MessageBody);

  const latest = await latestRun(store, session);
  checkUnsealed(latest);
  const metadata = options.metadata ?? latest?.metadata;
  const subject = typeof agent === 'string' ? agent : agent.name;
  if (subject.length + JSON.stringify(options.metadata ?? {}).length > LIMITS.labelsLength)
    throw limitError(
      `A message's agent and metadata can have at most ${LIMITS.labelsLength} characters. Use short labels.`,
    );
  const post: Post = {
    id: messagePostId(id),
    kind: 'message',
    subject,
    wakes: mode === 'interrupt' || undefined,
    metadata,
    at: Date.now(),
    body,
  };
  if ((await postTo(store, leaseKeyOf({ session }), [post])) === 'full')
    throw limitError(
      `Session "${session}" has ${LIMITS.inboxLength} unread messages. Check that a worker has its agent, and that its run is not paused.`,
    );
  // The message is saved. If no run can be made now, whoever has the lease makes it, or else a worker does.
  await dispatch(storage, session).catch(() => {});
  return { id };
}

export async function sendSignal(
  storage: Storage,
  runId: string,
  key: string,
  value: unknown,
  options: { id?: string },
): Promise<{ id: string }> {
  checkOptions('runs.signal', { runId, key }, { runId: isId, key: isId }, ['runId', 'key']);
  const { id = `sig_${crypto.randomUUID()}` } = checkOptions('runs.signal', options, { id: isId });
  const store = serviceStoreOf(storage, 'runs.signal');
  let body: string;
  try {
    if (isTooDeep(value))
      throw new UnsendableError(`it is circular, or nested more than ${LIMITS.jsonDepth} levels deep`);
    body = savedJson(value ?? null);
  } catch (error) {
    throw new TurnloopError(
      'invalid_input',
      `A signal's value must be JSON, and this one is not: ${messageOf(error)}.`,
    );
  }
  if (body.length > LIMITS.signalLength)
    throw limitError(
      `A signal's value can have at most ${LIMITS.signalLength} characters of JSON. Send a reference to it.`,
    );

  const run = await inStore(() => store.get(runId));
  if (!run) throw runNotFound(runId);
  checkUnsealed(run);
  const post: Post = {
    id: signalPostId(runId, id),
    kind: 'signal',
    runId,
    subject: key,
    metadata: run.metadata,
    at: Date.now(),
    body,
  };
  const status = await postTo(store, leaseKeyOf(run), [post]);
  if (status === 'refused')
    throw new TurnloopError(
      'run_ended',
      `Run "${runId}" has ended, so nothing waits for "${key}". Start a new run, or send its session a message.`,
    );
  if (status === 'full')
    throw limitError(`Run "${runId}" has ${LIMITS.inboxLength} signals that nothing has waited for. Check their keys.`);
  return { id };
}

/** A cancelled run takes decisions only about the outcomes that it left unknown. */
function checkDecidable({ view }: Journal, decisions: readonly Decision[]): void {
  if (view.ending?.type !== 'run_cancelled') return;
  const { undecided = [] } = view.ending;
  if (decisions.length === 0 || !decisions.every((it) => undecided.includes(it?.id))) throw cancelledError(view);
}

/** For a run that someone else has: the decisions are checked against a copy of it, and left in its inbox. */
async function postDecisions(store: ServiceStore, runId: string, decisions: readonly Decision[]): Promise<RunSummary> {
  const run = await inStore(() => store.get(runId));
  if (!run) throw runNotFound(runId);
  for (let tries = 1; ; tries++) {
    // The inbox is read first, so that a decision which moves from it into the journal is seen in one of them.
    const inbox = new Inbox(store, leaseKeyOf(run));
    await inbox.refresh();
    const entries = await readRun(store, runId);
    const copy = new Journal(entries, fold(entries), entries.length);
    for (const post of inbox.unread('decision', runId))
      if (own(copy.view.waits, post.subject)) copy.record({ type: 'decided', decision: inbox.bodyOf<Decision>(post) });
    checkDecidable(copy, decisions);
    try {
      await recordDecisions(copy, decisions, Date.now(), inbox);
      return summaryOf(copy.view);
    } catch (error) {
      if (!(error instanceof DecidedMeanwhile)) throw error;
      if (tries > decisions.length)
        throw new TurnloopError('already_decided', 'Someone else has decided this meanwhile.');
    }
  }
}

export async function decide(storage: Storage, runId: string, decisions: readonly Decision[]): Promise<RunSummary> {
  checkOptions('runs.decide', { runId, decisions }, { runId: isId, decisions: is.list }, ['runId', 'decisions']);
  const store = needStore(storage, 'runner.runs');
  const open = (): Promise<Journal> => openExisting(storage, runId, { evenIfEnded: true, isEdit: true });
  let journal: Journal;
  try {
    journal = await (isServiceStore(store) ? open() : whenFree(PATIENCE_MS, open));
  } catch (error) {
    if (isBusy(error) && isServiceStore(store)) return postDecisions(store, runId, decisions);
    throw error;
  }
  try {
    checkDecidable(journal, decisions);
    await decideAsHolder(journal, decisions, Date.now());
    await journal.commit();
    return summaryOf(journal.view);
  } finally {
    await journal.close();
    tellOfPost(store, ANY_KEY);
  }
}

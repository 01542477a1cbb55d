// What comes into a thread: its input, and the messages in its session's inbox. None is saved before its guardrails.
import { memberOf } from '../agent/agent.ts';
import { ProviderError } from '../model/errors.ts';
import { type MessageBody, messagePostId } from '../store/inbox.ts';
import type { Post } from '../store/store.ts';
import type { InputGuardrail } from '../tools/guardrail.ts';
import { configError, GuardrailError, hasCode, TurnloopError } from '../util/errors.ts';
import { isValueInput, plainText, toItems } from '../wire/input.ts';
import type { Item, RunInput } from '../wire/items.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';

const asGiven = (input: Item[]): RunInput => plainText(input) ?? structuredClone(input);

/** Runs input guardrails one at a time, so that what one removes is gone even if a later one blocks. */
async function guardInput(
  frame: Frame,
  guardrails: readonly InputGuardrail[],
  given: Item[],
  onReplaced?: (items: Item[]) => void,
): Promise<Item[]> {
  let items = given;
  for (const guardrail of guardrails) {
    const { value, replaced } = await guard(frame, 'input', [guardrail], asGiven(items), frame.ctx);
    if (!replaced) continue;
    items = isValueInput(given) ? [{ ...toItems(value)[0], workflow_input: true }] : toItems(value);
    onReplaced?.(items);
  }
  return items;
}

function drop(frame: Frame, { id, mode }: MessageBody, block: GuardrailError): GuardrailError {
  const reason = String(block.reason);
  frame.record({ type: 'message_dropped', id, guardrail: block.guardrail, reason });
  frame.notify('message', { id, mode, status: 'dropped', reason });
  return block;
}

/** What the guardrails leave of a message. A block drops it, and is given back. */
async function guardMessage(frame: Frame, message: MessageBody): Promise<Item[] | GuardrailError> {
  const { id, items, mode } = message;
  try {
    const passed = await guardInput(frame, frame.inputGuardrails, items);
    frame.notify('message', { id, mode, status: 'received' });
    return passed;
  } catch (error) {
    // A stopped run throws what stopped it, which may be another guardrail's block of something else.
    if (!(error instanceof GuardrailError) || frame.signal.aborted) throw error;
    return drop(frame, message, error);
  }
}

const MAX_PROBES = 8;

/** Whether the guardrails are at work, as shown by their passing one of the newest of these messages. */
async function passesAny(frame: Frame, posts: readonly Post[]): Promise<boolean> {
  for (const post of posts.slice(-MAX_PROBES).reverse()) {
    const { items } = frame.run.journal.inbox!.bodyOf<MessageBody>(post);
    if (await guardInput(frame, frame.inputGuardrails, items).catch(() => false)) return true;
  }
  return false;
}

/**
 * A message that a guardrail always throws on would hold its session up for good. It is dropped once it has failed an
 * attempt, and then fails both before and after the guardrails have passed a later message.
 */
async function guardAgain(frame: Frame, message: MessageBody, error: unknown): Promise<Item[] | GuardrailError> {
  const { view, journal, followsFailure } = frame.run;
  const isFault = (it: unknown): boolean =>
    it instanceof ProviderError ? !it.retryable : hasCode(it, 'callback_failed', 'invalid_config', 'invalid_input');
  const isRetry = followsFailure || view.attempts > 1 || view.start.retry;
  const unread = journal.inbox!.unread('message', undefined);
  const at = unread.findIndex(({ id }) => id === messagePostId(message.id));
  if (!isRetry || at < 0 || !isFault(error) || !(await passesAny(frame, unread.slice(at + 1)))) throw error;
  return guardMessage(frame, message).catch((again: unknown) => {
    if (!isFault(again) || frame.signal.aborted) throw again;
    const guardrail = (again as TurnloopError).subject ?? 'guardrail';
    return drop(frame, message, new GuardrailError(guardrail, 'input', 'It kept failing on this message.'));
  });
}

const passOrDrop = (frame: Frame, message: MessageBody): Promise<Item[] | GuardrailError> =>
  guardMessage(frame, message).catch((error: unknown) => guardAgain(frame, message, error));

/** The session's messages that are for this run: those that it was made for, and those that steer or interrupt. */
function messagesFor({ run, thread, agent }: Frame, which: 'all' | 'interrupts'): MessageBody[] {
  const { inbox } = run.journal;
  if (!inbox || agent.config.script || (thread.state.phase === 'input' && which === 'interrupts')) return [];
  const bodies = inbox.unread('message', undefined).map((post) => inbox.bodyOf<MessageBody>(post));
  const joining = bodies.filter(({ id, mode }) => mode !== 'queue' || run.view.start.messages?.includes(id));
  // Earlier messages come along with an interrupt, to keep their order.
  return which === 'all' ? joining : joining.slice(0, joining.findLastIndex(({ mode }) => mode === 'interrupt') + 1);
}

export const hasMessages = (frame: Frame, which: 'all' | 'interrupts'): boolean => messagesFor(frame, which).length > 0;

/** Moves messages from the inbox into the outermost thread, in the run's `inboxSlot`. Gives the last block, if any. */
export async function admitMessages(frame: Frame, which: 'all' | 'interrupts'): Promise<GuardrailError | undefined> {
  const { run, thread } = frame;
  let block: GuardrailError | undefined;
  const messages = messagesFor(frame, which);
  // A message that follows a cancellation is for the next run. Renewing the lease tells of one.
  if (messages.length > 0 && thread.state.phase !== 'input') {
    await run.journal.lease!.confirm();
    frame.signal.throwIfAborted();
  }
  for (const message of messages) {
    const items = await passOrDrop(frame, message);
    if (items instanceof GuardrailError) block = items;
    else {
      const interrupts = (message.mode === 'interrupt' && thread.state.phase !== 'input') || undefined;
      frame.record({ type: 'message_received', id: message.id, items, interrupts });
      if (interrupts) run.halt();
    }
  }
  return block;
}

/** The input of a run that was made from posts. */
async function acceptPosted(frame: Frame, ids: readonly string[]): Promise<void> {
  const { run, thread } = frame;
  const { inbox, runId } = run.journal;
  const isFirst = ({ id }: Post): boolean => ids.some((it) => messagePostId(it) === id);
  // `runs.create` gives a run one input, and a workflow takes only one.
  const whole =
    inbox?.unread('message', runId)[0] ??
    (frame.agent.config.script && inbox?.unread('message', undefined).find(isFirst));
  if (whole) {
    const items = await passOrDrop(frame, inbox!.bodyOf<MessageBody>(whole));
    if (items instanceof GuardrailError) throw items;
    checkInputKind(frame, items);
    return frame.record({ type: 'input_accepted', replacement: items, posts: [whole.id] });
  }
  const block = await run.inboxSlot.use(() => admitMessages(frame, 'all'));
  if (thread.held.some(({ kind }) => kind === 'message')) return frame.record({ type: 'input_accepted' });
  const message = `Run "${runId}" has no input: a guardrail dropped it, or it is in another store's inbox. Start a new run.`;
  throw block ?? new TurnloopError(inbox ? 'guardrail_blocked' : 'invalid_input', message);
}

function checkInputKind({ agent }: Frame, items: readonly Item[]): void {
  if (agent.config.script || !isValueInput(items)) return;
  throw new TurnloopError(
    'invalid_input',
    `Agent "${agent.name}" takes text or items. Only a workflow takes other values.`,
  );
}

/** The step for the `input` phase. */
export async function acceptInput(frame: Frame): Promise<void> {
  const { thread, run } = frame;
  const { start, previousAgent } = run.view;
  const kept = frame.isRoot && start.keepAgent && previousAgent && memberOf(frame.first.team, previousAgent);
  if (kept && kept.name !== thread.agent) {
    frame.record({ type: 'agent_kept', agent: kept.name });
    frame.takeOver();
  }
  if (frame.isRoot && start.messages) return acceptPosted(frame, start.messages);
  const given = frame.unsavedInput ?? thread.input;
  checkInputKind(frame, given);
  const all = frame.inputGuardrails;
  if (all.length === 0 && given === thread.input) return frame.record({ type: 'input_accepted' });
  // A workflow has no first request for a guardrail to run beside.
  const blocking = all.filter((guardrail) => !guardrail.parallel || frame.agent.config.script);
  const redact = (left: Item[]): void => run.journal.redactInput(thread.id, left);
  const items = await guardInput(frame, blocking, given, frame.unsavedInput ? undefined : redact);
  frame.record({
    type: 'input_accepted',
    replacement: items === thread.input ? undefined : items,
    unchecked: blocking.length < all.length || undefined,
  });
}

/** The guardrails that run beside the first request. */
export async function checkInParallel(frame: Frame): Promise<void> {
  const parallel = frame.inputGuardrails.filter((guardrail) => guardrail.parallel);
  const checks = parallel.map(async (guardrail) => {
    if (!(await guard(frame, 'input', [guardrail], asGiven(frame.thread.input), frame.ctx)).replaced) return;
    throw configError(`Guardrail "${guardrail.name}" cannot replace an input that is already sent. Remove "parallel".`);
  });
  await Promise.all(checks);
}

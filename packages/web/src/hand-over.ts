// A message on its way to a worker: into the session's inbox, and from there to the run that reads it.
import type { RunInput, RunSummary } from 'turnloop/core';
import type { HandlerOptions } from './options.ts';
import { pause, POLL_MS } from './polling.ts';
import { refusalFor } from './refusal.ts';
import { messagesOf, startOf } from './saved.ts';
import { contentOf } from './user-message.ts';

/** How far back a chat's history goes, and so how old a message can be that a browser sends again. */
export const HISTORY_RUNS = 100;

export interface Message {
  session: string;
  id: string;
  input: RunInput;
  metadata: Record<string, string>;
}

const isUnfinished = ({ status }: RunSummary): boolean =>
  status === 'running' || status === 'ready' || status === 'interrupted';

/** An id is delivered once, so an edit under the same id would be lost without a word. */
function checkUnchanged(sent: RunInput, saved: RunInput): void {
  const essence = (input: RunInput): string => {
    const { text, files } = contentOf(input);
    return JSON.stringify([text.toWellFormed(), files.length]);
  };
  if (essence(sent) !== essence(saved)) throw refusalFor('run_exists');
}

/** The run to show for a message that was sent. Nothing while the message waits for a run of its own. */
async function findReader({ runner, whenBusy }: HandlerOptions, message: Message): Promise<string | undefined> {
  const { session, id, input } = message;
  // The inbox is read first, so that a message which moves from it into a journal is seen in one of them.
  const unread = (await runner.runs.inbox(session)).find((it) => it.id === id);
  const runs = await runner.runs.list({ session, limit: unread ? 1 : HISTORY_RUNS });
  if (unread) {
    checkUnchanged(input, unread.items);
    const [latest] = runs;
    if (!latest) return undefined;
    const joins = isUnfinished(latest) && whenBusy !== undefined && whenBusy !== 'queue';
    // Behind a pause a message may wait for days, so the browser is shown the pause.
    return joins || latest.metadata?.message === id || latest.status === 'interrupted' ? latest.runId : undefined;
  }
  for (const { runId, metadata } of runs) {
    const state = await runner.runs.state(runId);
    const saved = messagesOf(state).get(id);
    // A run takes its labels over from the one before, if its own message came without any.
    if (!saved && !(startOf(state).messages ?? [metadata?.message]).includes(id)) continue;
    const isAsSent = !state.entries.some(
      (it) => it.type === 'guardrail_checked' && it.stage === 'input' && it.verdict !== 'allow',
    );
    if (saved && isAsSent) checkUnchanged(input, saved);
    return runId;
  }
  throw refusalFor('run_exists');
}

/** Saves a message. `hadFailed` means that its run had failed already, so that sending it again asks for a retry. */
export async function handOver(
  options: HandlerOptions,
  message: Message,
): Promise<{ runId: string | undefined; hadFailed: boolean }> {
  const { runner, agent, whenBusy, keepAgent } = options;
  const { session, id, input, metadata } = message;
  const [before] = await runner.runs.list({ session, limit: 1 });
  if (!whenBusy && before && isUnfinished(before) && before.metadata?.message !== id)
    throw refusalFor(before.status === 'interrupted' ? 'session_paused' : 'run_busy');
  await runner.runs.send(session, input, { agent, id, mode: whenBusy ?? 'queue', metadata, keepAgent });
  const runId = await findReader(options, message);
  return { runId, hadFailed: before?.status === 'failed' && before.runId === runId };
}

/** Waits for the run that reads a message. Gives nothing if the browser leaves first. */
export async function readerOf(
  options: HandlerOptions,
  message: Message,
  left: AbortSignal,
): Promise<string | undefined> {
  while (await pause(POLL_MS, left)) {
    const runId = await findReader(options, message);
    if (runId !== undefined) return runId;
  }
  return undefined;
}

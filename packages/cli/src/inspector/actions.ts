// What the page can change. JSON that a person typed comes as text, since a browser would round its large numbers.
import type { Decision, JsonObject, SendOptions } from 'turnloop/core';
import { checkOptions, configError, is } from 'turnloop/internal';
import { readJson } from '../decisions/json.ts';
import { cancelRun, notSaved, type RunAddress, saveDecision } from '../decisions/save.ts';
import { startsWorkflow } from '../summary.ts';

export interface Target extends RunAddress {
  /** The page's id for a message or a signal, which makes a repeat harmless. */
  id: string | undefined;
  /** Whom the journal names. */
  by: string;
}

export type Action = (body: JsonObject, target: Target) => Promise<unknown>;

function typedJson(subject: string, text: unknown): unknown {
  const { value, problem } = readJson(String(text));
  if (problem) throw configError(`${subject} ${problem}.`);
  return value;
}

const decide: Action = async ({ edit, ...answer }, { by, ...address }) => {
  if (edit !== undefined) answer.arguments = typedJson('The arguments are', edit);
  const { run, standing } = await saveDecision(address, { ...(answer as Decision), by });
  if (standing.by !== by) throw notSaved(standing);
  return run;
};

/** The message goes to the run's session. If it starts a run, that one has this run's agent. */
const message: Action = async (body, { runs, runId, id }) => {
  const { text, mode } = checkOptions('A message', body, { text: is.string, mode: is.string }, ['text']);
  const { session, agent } = await runs.get(runId);
  if (session === undefined) throw configError('This run has no session, so it takes no messages.');
  if ((await runs.state(runId)).entries.some(startsWorkflow))
    throw configError('A workflow reads no messages, and one would start it again. Send it a signal.');
  return runs.send(session, text as string, { agent, id, mode: mode as SendOptions['mode'] });
};

const signal: Action = async (body, { runs, runId, id }) => {
  const { key, value } = checkOptions('A signal', body, { key: is.string, value: is.string }, ['key', 'value']);
  const { waits = [] } = await runs.get(runId);
  await runs.signal(runId, key as string, typedJson('The value is', value), { id });
  return { isAwaited: waits.some((wait) => wait.key === key) };
};

const cancel: Action = (body, { runs, runId, by }) =>
  cancelRun(runs, runId, { ...checkOptions('A cancellation', body, { reason: is.string }), by });

export const ACTIONS: ReadonlyMap<string, Action> = new Map([
  ['/api/decision', decide],
  ['/api/message', message],
  ['/api/signal', signal],
  ['/api/cancel', cancel],
]);

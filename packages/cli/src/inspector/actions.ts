// What the page can change. JSON that a person typed comes as text, since a browser would round its large numbers.
import type { Decision, Runs } from 'turnloop/core';
import { checkOptions, configError, is, type JsonObject } from 'turnloop/internal';
import { readJson } from '../decisions/json.ts';
import { cancelRun, notSaved, saveDecision } from '../decisions/save.ts';

export interface Target {
  runs: Runs;
  runId: string;
  /** Whom the journal names. */
  by: string;
}

export type Action = (body: JsonObject, target: Target) => Promise<unknown>;

function typedJson(subject: string, text: unknown): unknown {
  const { value, problem } = readJson(String(text));
  if (problem) throw configError(`${subject} ${problem}.`);
  return value;
}

const decide: Action = async ({ edit, ...answer }, { runs, runId, by }) => {
  if (edit !== undefined) answer.arguments = typedJson('The arguments are', edit);
  const { run, standing } = await saveDecision(runs, runId, { ...(answer as Decision), by });
  if (standing.by !== by) throw notSaved(standing);
  return run;
};

const cancel: Action = (body, { runs, runId, by }) =>
  cancelRun(runs, runId, { ...checkOptions('A cancellation', body, { reason: is.string }), by });

export const ACTIONS: ReadonlyMap<string, Action> = new Map([
  ['/api/decision', decide],
  ['/api/cancel', cancel],
]);

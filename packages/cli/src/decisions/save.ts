import { isDeepStrictEqual } from 'node:util';
import { type Decision, type Runs, type RunSummary, TurnloopError } from 'turnloop/core';
import { verdictOf } from '../timeline/question.ts';
import { checkEdit } from './edit.ts';

export const notSaved = (earlier: Decision): TurnloopError =>
  new TurnloopError('already_decided', `Not saved: it was already ${verdictOf(earlier)}.`);

async function decisionOn(runs: Runs, runId: string, id: string): Promise<Decision | undefined> {
  const { entries } = await runs.state(runId);
  return entries.flatMap((entry) => (entry.type === 'decided' ? entry.decision : [])).find((it) => it.id === id);
}

/** All that a decision says, whoever made it. */
const contentOf = (decision: Decision): unknown =>
  JSON.parse(JSON.stringify({ ...decision, by: undefined, always: 'always' in decision && decision.always === true }));

/**
 * Checks an edit, saves the decision, and gives the one that stands. The runtime takes a second rejection for a repeat
 * of the first, whatever its reason. A person must be told that theirs was not saved.
 */
export async function saveDecision(
  runs: Runs,
  runId: string,
  decision: Decision,
): Promise<{ run: RunSummary; standing: Decision }> {
  if (decision.decision === 'approve' && decision.arguments !== undefined) {
    const question = (await runs.get(runId)).interruptions.find(({ id }) => id === decision.id);
    if (question) await checkEdit(question, decision.arguments);
  }
  const run = await runs.decide(runId, [decision]).catch(async (error: unknown) => {
    const isLate = error instanceof TurnloopError && error.code === 'already_decided';
    const earlier = isLate && (await decisionOn(runs, runId, decision.id));
    throw earlier ? notSaved(earlier) : error;
  });
  const standing = (await decisionOn(runs, runId, decision.id)) ?? decision;
  if (!isDeepStrictEqual(contentOf(standing), contentOf(decision))) throw notSaved(standing);
  return { run, standing };
}

/** A run that completed first was not cancelled, which must not pass for success. */
export async function cancelRun(
  runs: Runs,
  runId: string,
  signed: { by: string; reason?: string },
): Promise<RunSummary> {
  const run = await runs.cancel(runId, signed);
  if (run.status !== 'completed') return run;
  throw new TurnloopError('invalid_decision', `Run "${runId}" has completed, so there is nothing to cancel.`);
}

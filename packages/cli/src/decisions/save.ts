import { isDeepStrictEqual } from 'node:util';
import { type Decision, type Runs, type RunStore, type RunSummary, TurnloopError } from 'turnloop/core';
import { fold } from 'turnloop/internal';
import { decisionsIn, postsFor } from '../posts.ts';
import { summaryWithQuestions } from '../summary.ts';
import { verdictOf } from '../timeline/question.ts';
import { checkEdit } from './edit.ts';
import { isFromCode, valueForCode } from './result.ts';

export const notSaved = (earlier: Decision): TurnloopError =>
  new TurnloopError('already_decided', `Not saved: it was already ${verdictOf(earlier)}.`);

/** Where a decision goes. */
export interface RunAddress {
  store: RunStore;
  runs: Runs;
  runId: string;
}

async function decisionOn({ store, runs }: RunAddress, run: RunSummary, id: string): Promise<Decision | undefined> {
  const posted = decisionsIn(await postsFor(store, run));
  const { entries } = await runs.state(run.runId);
  const saved = entries.flatMap((entry) => (entry.type === 'decided' ? entry.decision : []));
  return [...saved, ...posted].find((it) => it.id === id);
}

/** All that a decision says, whoever made it. */
const contentOf = (decision: Decision): unknown =>
  JSON.parse(JSON.stringify({ ...decision, by: undefined, always: 'always' in decision && decision.always === true }));

/** What a person typed, as it is to be saved: an edit is checked, and a result for code becomes a value. */
async function checked({ runs, runId }: RunAddress, decision: Decision): Promise<Decision> {
  const edit = decision.decision === 'approve' ? decision.arguments : undefined;
  if (edit === undefined && decision.decision !== 'respond') return decision;
  // The summary of a run at work lists only some of its questions.
  const { entries } = await runs.state(runId);
  const asked = entries.flatMap((entry) => (entry.type === 'interrupted' ? entry.interruption : []));
  const question = asked.find(({ id }) => id === decision.id);
  if (!question) return decision;
  if (decision.decision !== 'respond') await checkEdit(question, edit);
  else if (typeof decision.output === 'string' && isFromCode(fold(entries), question))
    return { ...decision, output: valueForCode(decision.output) };
  return decision;
}

/**
 * Saves a decision, and gives the one that stands. The runtime takes a second rejection for a repeat of the first,
 * whatever its reason. A person must be told that theirs was not saved.
 */
export async function saveDecision(
  address: RunAddress,
  typed: Decision,
): Promise<{ run: RunSummary; standing: Decision }> {
  const { runs, runId } = address;
  const decision = await checked(address, typed);
  const run = await runs.decide(runId, [decision]).catch(async (error: unknown) => {
    const isLate = error instanceof TurnloopError && error.code === 'already_decided';
    const earlier = isLate && (await decisionOn(address, await runs.get(runId), decision.id));
    throw earlier ? notSaved(earlier) : error;
  });
  const standing = (await decisionOn(address, run, decision.id)) ?? decision;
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
  if (run.status !== 'completed') return run.status === 'cancelled' ? summaryWithQuestions(runs, runId) : run;
  throw new TurnloopError('invalid_decision', `Run "${runId}" has completed, so there is nothing to cancel.`);
}

// The runs that a session's messages make. The store creates them, often in a process that knows nothing of Temporal,
// so the workers find them there and start their workflows. The same goes for a failed run that a decision made ready.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { AnyAgent, Runner, RunStore, RunSummary, StoredSummary } from 'turnloop/core';
import { agentNamed, coreOf, dispatch, hasCode, inStore, isServiceStore, leaseKeyOf } from 'turnloop/internal';
import { DEFAULT_TIMING } from './protocol.ts';
import { isNotFound, type Placement, startWorkflowOnce, wakeWorkflow, workflowIdOf } from './starting.ts';

export interface Adopter {
  runner: Runner;
  agents: readonly AnyAgent[];
  client: Client;
  taskQueue: string;
}

const SWEEP_MS = 2_000;
/** A client that has just saved a run gets this long to start the workflow on the task queue of its choice. */
const GRACE_MS = 1_000;
/** Longer for a session's first run, since no earlier one says which task queue it belongs on. */
const FIRST_RUN_GRACE_MS = 10_000;
const PAGE_SIZE = 100;

const storeOf = ({ runner }: Adopter): RunStore => coreOf(runner).storage.store!;

const isReadyFor = ({ agents }: Adopter, { status, work, agent }: StoredSummary): boolean =>
  status === 'ready' && work?.driver === 'temporal' && agentNamed(agents, agent) !== undefined;

const readySince = ({ work, updatedAt }: StoredSummary): number => work?.dueAt ?? updatedAt;

/** A run goes where the one before it went, unless it is for another agent or Temporal has forgotten that one. */
async function placementOf(adopter: Adopter, run: RunSummary, previous: RunSummary): Promise<Placement> {
  const fallback = { ...DEFAULT_TIMING, taskQueue: adopter.taskQueue };
  try {
    const { taskQueue, memo } = await adopter.client.workflow.getHandle(workflowIdOf(previous.runId)).describe();
    return { ...fallback, ...memo, ...(previous.agent === run.agent && { taskQueue }) };
  } catch (error) {
    if (isNotFound(error)) return fallback;
    throw error;
  }
}

/** Starts the workflow of the run that follows one which has ended, if there is such a run. */
export async function adoptNextRun(adopter: Adopter, ended: RunSummary): Promise<void> {
  const { session } = ended;
  if (session === undefined) return;
  const [next] = await inStore(() => storeOf(adopter).list({ session, limit: 1 }));
  if (next && next.runId !== ended.runId && isReadyFor(adopter, next) && next.work!.length === 1)
    await startWorkflowOnce(adopter.client, next.runId, await placementOf(adopter, next, ended));
}

/** Gives a run a new workflow if its last one failed, and began before the run became ready. */
async function revive({ client, taskQueue }: Adopter, run: StoredSummary): Promise<void> {
  const handle = client.workflow.getHandle(workflowIdOf(run.runId));
  const last = await handle.describe().catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
  });
  // Temporal forgets a closed workflow after some days, and a person may take longer to decide.
  if (!last) await startWorkflowOnce(client, run.runId, { ...DEFAULT_TIMING, taskQueue });
  else if (last.status.name === 'FAILED' && last.startTime.getTime() < readySince(run))
    await wakeWorkflow(client, run.runId, { ...DEFAULT_TIMING, ...last.memo, taskQueue: last.taskQueue });
}

/** Sees to it that a ready run has a workflow. Gives false if it is too early to tell. */
async function adopt(adopter: Adopter, run: StoredSummary): Promise<boolean> {
  const { client, taskQueue } = adopter;
  const { runId, session, work } = run;
  const store = storeOf(adopter);
  const age = Math.abs(Date.now() - readySince(run));
  if (age < GRACE_MS) return false;
  if (work!.length > 1) return revive(adopter, run).then(() => true);
  if (session === undefined) return true;
  const [previous] = await store.list({ session, before: runId, limit: 1 });
  if (previous) await startWorkflowOnce(client, runId, await placementOf(adopter, run, previous));
  else if (age < FIRST_RUN_GRACE_MS) return false;
  else {
    // The caller of `start` is told if its run got no workflow. A run that messages made may have had no caller.
    const posts = await store.readInbox!(leaseKeyOf(run), []).catch(unlessKeyMissing);
    if (posts.some((post) => post.runId === undefined))
      await startWorkflowOnce(client, runId, { ...DEFAULT_TIMING, taskQueue });
  }
  return true;
}

function unlessKeyMissing(error: unknown): [] {
  if (hasCode(error, 'key_missing')) return [];
  throw error;
}

/** A run may become ready again between two sweeps. */
const keyOf = (run: StoredSummary): string => `${readySince(run)} ${run.runId}`;

/** Goes through the `ready` runs, newest first, down to a page that the last sweep dealt with. Gives those it has seen. */
async function sweep(adopter: Adopter, seen: ReadonlySet<string>): Promise<Set<string>> {
  const store = storeOf(adopter);
  const agents = adopter.agents.flatMap(({ name, config }) => [name, ...config.formerNames]);
  // These have a message whose sender died before it made a run. One that is busy has someone to read it.
  const { sessions } = await store.due!({ agents, now: 0, limit: PAGE_SIZE, except: [] });
  for (const session of sessions) await dispatch(coreOf(adopter.runner).storage, session).catch(() => {});

  const done = new Set<string>();
  for (let before: string | undefined; ;) {
    const page = await store.list({ status: 'ready', before, limit: PAGE_SIZE });
    for (const run of page)
      if (seen.has(keyOf(run)) || !isReadyFor(adopter, run) || (await adopt(adopter, run))) done.add(keyOf(run));
    if (page.length < PAGE_SIZE || page.every((run) => seen.has(keyOf(run)))) return done;
    before = page.at(-1)!.runId;
  }
}

/** Finds the runs that `runs.send` made in idle sessions, until `signal` aborts. */
export async function sweepSessions(
  adopter: Adopter,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): Promise<void> {
  if (!isServiceStore(storeOf(adopter))) return;
  for (let seen = new Set<string>(); !signal.aborted;) {
    try {
      seen = await sweep(adopter, seen);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await sleep(SWEEP_MS, undefined, { signal }).catch(() => {});
  }
}

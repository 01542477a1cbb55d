// The runs that a session's messages make. The store creates them, often in a process that knows nothing of Temporal,
// so the workers find them there and start their workflows.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { AnyAgent, Runner, RunStore, RunSummary, StoredSummary } from 'turnloop/core';
import { agentNamed, coreOf, dispatch, inStore, isServiceStore } from 'turnloop/internal';
import { DEFAULT_TIMING } from './protocol.ts';
import { isNotFound, type Placement, startWorkflowOnce, workflowIdOf } from './starting.ts';

export interface Adopter {
  runner: Runner;
  agents: readonly AnyAgent[];
  client: Client;
  taskQueue: string;
}

const SWEEP_MS = 2_000;
/** A client that has just saved a run gets this long to start the workflow on the task queue of its choice. */
const GRACE_MS = 1_000;
const PAGE_SIZE = 100;

const storeOf = ({ runner }: Adopter): RunStore => coreOf(runner).storage.store!;

const isAdoptable = ({ agents }: Adopter, { status, session, work, agent }: StoredSummary): boolean =>
  status === 'ready' &&
  session !== undefined &&
  work?.driver === 'temporal' &&
  work.length === 1 &&
  agentNamed(agents, agent) !== undefined;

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
  if (next && next.runId !== ended.runId && isAdoptable(adopter, next))
    await startWorkflowOnce(adopter.client, next.runId, await placementOf(adopter, next, ended));
}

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
    for (const run of page) {
      const { runId, session, createdAt } = run;
      if (!seen.has(runId) && isAdoptable(adopter, run)) {
        if (Math.abs(Date.now() - createdAt) < GRACE_MS) continue;
        // A session's first run can only have come from the client, whose caller is told if it got no workflow.
        const [previous] = await store.list({ session, before: runId, limit: 1 });
        if (previous) await startWorkflowOnce(adopter.client, runId, await placementOf(adopter, run, previous));
      }
      done.add(runId);
    }
    if (page.length < PAGE_SIZE || page.every(({ runId }) => seen.has(runId))) return done;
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

// A call whose tool is done, or may be: it waits for a signal or a time, or it started and left no outcome.
import pTimeout from 'p-timeout';
import type { Interruption } from '../../journal/entries.ts';
import { publicWait } from '../../journal/events.ts';
import { UNKNOWN_REQUEST, unknownOutcomeOf } from '../../journal/outcomes.ts';
import {
  type Call,
  childOf,
  isUnaccountedFor,
  openCallsIn,
  questionOf,
  type RunView,
  type SignalWait,
  type TimerWait,
} from '../../journal/view.ts';
import type { ToolContext } from '../../tools/context.ts';
import type { WaitRequest } from '../../tools/kinds/wait.ts';
import type { LocalTool } from '../../tools/tool.ts';
import { isObject, own } from '../../util/json.ts';
import { type Item, qualifiedName } from '../../wire/items.ts';
import { type Attempt, type Job, PAUSED_ATTEMPT, sideEffectsOf, toolEventOf } from '../job.ts';
import type { Scope } from '../scope.ts';
import { signalFor } from '../wait.ts';
import { parseArguments } from './arguments.ts';

const RECONCILE_MS = 30_000;

/** What a tool's `reconcile` finds out. Nothing, a throw or a timeout all leave the outcome unknown. */
export async function reconcile(
  scope: Scope,
  tool: LocalTool,
  item: Item,
  json: unknown,
  ctx: ToolContext,
): Promise<{ output: unknown } | undefined> {
  const { reconcile: lookUp, timeoutMs = RECONCILE_MS } = tool.options;
  const args = lookUp && (await parseArguments(tool, item, json));
  if (!args || args.problem !== undefined) return undefined;
  const timeout = new AbortController();
  try {
    const looking = (async () =>
      lookUp(args.value, { ...ctx, signal: AbortSignal.any([ctx.signal, timeout.signal]) }))();
    const found = await pTimeout(looking, { milliseconds: timeoutMs, signal: scope.signal });
    if (isObject(found) && 'output' in found) return { output: found.output };
    if (found != null) scope.warn(`reconcile of "${qualifiedName(tool)}" must return {output}, or nothing.`);
  } catch (error) {
    timeout.abort();
    scope.signal.throwIfAborted();
    scope.warn(`reconcile of "${qualifiedName(tool)}" failed, so a person is asked.`, error);
  }
  return undefined;
}

export function askAboutOutcome(scope: Scope, call: Call, fields?: Partial<Interruption>): void {
  const { run } = scope;
  const interruption = unknownOutcomeOf(run.view, call, run.newId('i'), fields);
  run.journal.record({ type: 'interrupted', interruption }, call.thread);
  run.considered.add(interruption.id);
  scope.notify('interruption', { interruption });
}

/** For a call that has acted, and whose result cannot be saved. */
export function askForResult(scope: Scope, call: Call, problem: string): void {
  const asked = call.state.phase === 'waiting' ? questionOf(call) : undefined;
  if (asked) scope.run.considered.add(asked.interruption.id);
  else askAboutOutcome(scope, call, { reason: `${problem}. Respond with its result, or reject.` });
}

/** Looks a started call up, and asks a person if that does not settle it. */
export async function settleOrAsk({ scope, call, tool, ctx }: Job): Promise<Attempt> {
  const asked = questionOf(call)?.interruption;
  if (asked && scope.run.considered.has(asked.id)) return PAUSED_ATTEMPT;
  const found = await reconcile(scope, tool, call.item, call.arguments, ctx);
  // A decision that came meanwhile stands, unless it would repeat what is now known to have happened.
  const isDecided = call.state.phase === 'decided' && call.state.decision.decision !== 'approve';
  if (found && !isDecided) return { ended: 'returned', value: found.output, source: { reconciled: true } };
  if (asked) scope.run.considered.add(asked.id);
  else {
    const args = await parseArguments(tool, call.item, call.arguments);
    askAboutOutcome(scope, call, args.problem === undefined ? { arguments: call.arguments ?? args.json } : {});
  }
  return PAUSED_ATTEMPT;
}

export function beginWait({ scope, call }: Job, until: Exclude<WaitRequest['until'], 'nested'>): void {
  const wait = publicWait(
    'time' in until
      ? { until: until.time }
      : { key: until.key, until: until.timeoutMs === undefined ? undefined : Date.now() + until.timeoutMs },
  );
  scope.record({ type: 'call_waiting', call: call.id, ...wait });
  scope.notify('wait', { ...toolEventOf(call), ...wait });
}

async function endOfWait({ scope: { run } }: Job, wait: SignalWait | TimerWait): Promise<Attempt> {
  const isDue = (wait.until ?? Infinity) <= Date.now();
  if (wait.kind === 'timer')
    return isDue
      ? { ended: 'returned', value: `The wait until ${new Date(wait.until).toISOString()} is over.` }
      : PAUSED_ATTEMPT;
  const { inbox, lease } = run.journal;
  // A signal that was posted before the deadline beats it, even if we have not seen it yet.
  if (isDue && inbox && !signalFor(run, wait)) await lease!.bounded(inbox.refresh());
  const signal = signalFor(run, wait);
  if (signal) {
    run.takenSignals.set(signal.id, wait.call);
    return { ended: 'returned', value: JSON.parse(signal.body), source: { signal: signal.id } };
  }
  return isDue
    ? {
        ended: 'timed_out',
        problem: `The wait for "${wait.key}" timed out: no signal came by ${new Date(wait.until!).toISOString()}.`,
      }
    : PAUSED_ATTEMPT;
}

/** The attempt that a call has behind it already, if its tool must not simply run. */
export function earlierAttempt(job: Job): Promise<Attempt> | undefined {
  const { state, attempts } = job.call;
  if (state.phase === 'started')
    return state.sideEffects === 'unsafe' || sideEffectsOf(job.tool) === 'unsafe' ? settleOrAsk(job) : undefined;
  if (state.phase !== 'waiting') return undefined;
  if (state.wait.kind !== 'question') return endOfWait(job, state.wait);
  return isAskedAbout(job.call) && attempts > 0 ? settleOrAsk(job) : undefined;
}

export const isAskedAbout = (call: Call): boolean =>
  call.state.phase === 'waiting' && questionOf(call)?.interruption.kind === 'unknown_outcome';

/** Whether one of these calls, or anything nested in them, may have acted and has not been decided. */
export function hasUnknownOutcome(view: RunView, calls: readonly Call[]): boolean {
  return openCallsIn(view, calls).some((call) => {
    const request = childOf(view, call)?.openRequest;
    return isAskedAbout(call) || isUnaccountedFor(call) || Boolean(request && !own(view.decided, request.question));
  });
}

/** Asks about all that started in these calls and that nobody will now come back to. */
export function askAboutAbandoned(scope: Scope, calls: readonly Call[], reason?: string): void {
  const { run } = scope;
  for (const call of openCallsIn(run.view, calls)) {
    if (isUnaccountedFor(call)) askAboutOutcome(scope, call, reason ? { reason } : {});
    const child = childOf(run.view, call);
    if (!child?.openRequest || child.openRequest.question) continue;
    const interruption: Interruption = {
      id: run.newId('i'),
      agent: child.agent,
      kind: 'unknown_outcome',
      reason: UNKNOWN_REQUEST,
    };
    run.journal.record({ type: 'interrupted', interruption }, child.id);
    scope.notify('interruption', { interruption });
  }
}

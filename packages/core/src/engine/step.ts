// The one durable step: save the intent, check the lease, make the effect. The pipeline then saves the outcome.
import pTimeout from 'p-timeout';
import type { Middleware } from '../agent/middleware.ts';
import { childOf, isUnderCode } from '../journal/view.ts';
import { isSameValue } from '../schema/values.ts';
import { WaitRequest } from '../tools/kinds/wait.ts';
import { untilAborted } from '../util/abort.ts';
import { hasCode, ToolError } from '../util/errors.ts';
import { copyOf, type MaybePromise } from '../util/json.ts';
import { sleep } from '../util/time.ts';
import { parseArguments, withDefaults } from './calls/arguments.ts';
import { throughMiddleware, UNCHANGED } from './calls/middleware.ts';
import { claimOnce } from './claims.ts';
import { type Arguments, type Attempt, type Job, PAUSED_ATTEMPT, sideEffectsOf, toolEventOf } from './job.ts';
import { callbackError, GRACE_MS } from './scope.ts';

const TIMED_OUT: Attempt = { ended: 'timed_out' };
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 10_000;

/**
 * Checks arguments that middleware passes on. Gives them if they may run, and `ask` if a person must see them first.
 * Throws a `ToolError` if they are refused.
 */
export type Recheck = (from: Arguments, value: unknown) => Promise<{ args: Arguments; ask?: () => Promise<void> }>;

/** Runs `effect` as soon as the store has just confirmed the lease, with nothing in between that could block. */
function underLease<T>(job: Job, effect: () => MaybePromise<T>, renewals: number = 0): MaybePromise<T> {
  const { run } = job.scope;
  job.ctx.signal.throwIfAborted();
  const pause = run.interruptCheck ?? (run.hasRunTool ? run.yieldIfBusy() : undefined);
  if (pause) return pause.then(() => underLease(job, effect, renewals));
  const { lease } = run.journal;
  if (lease && sideEffectsOf(job.tool) !== 'none' && !lease.isFresh(renewals))
    return lease.confirm().then(() => underLease(job, effect, renewals + 1));
  run.hasRunTool = true;
  return effect();
}

/** Saves a start and then runs `effect`. If the run stops or halts in between, the start is taken back. */
async function afterStart<T>(
  job: Job,
  args: Arguments,
  rewritten: true | undefined,
  effect: () => MaybePromise<T> | typeof NOT_STARTED,
): Promise<T | typeof NOT_STARTED> {
  const { scope, call, tool } = job;
  const sideEffects = sideEffectsOf(tool);
  if (sideEffects === 'unsafe') claimOnce(scope.run, call);
  scope.record({
    type: 'call_started',
    call: call.id,
    sideEffects: sideEffects === 'unsafe' ? undefined : sideEffects,
    arguments: args.changed ? structuredClone(args.json) : undefined,
    rewritten,
  });
  let hasBegun = false;
  try {
    const saving = scope.run.journal.commit();
    if (saving) await saving;
    return await underLease<T | typeof NOT_STARTED>(job, () => {
      const result = effect();
      hasBegun = result !== NOT_STARTED;
      return result;
    });
  } finally {
    if (!hasBegun && call.state.phase === 'started') scope.record({ type: 'call_withdrawn', call: call.id });
  }
}

const NOT_STARTED: unique symbol = Symbol('not started');

/** One call's execution. `headStart` is an attempt that began while the response was still streaming. */
export async function performStep(
  job: Job,
  given: Arguments,
  recheck: Recheck,
  headStart?: Promise<Attempt | undefined>,
): Promise<Attempt> {
  const { host, scope, call, tool } = job;
  const { run } = scope;
  // One idempotency key must always go with the same arguments.
  const args =
    (sideEffectsOf(tool) === 'idempotent' && !tool.role && (await withDefaults(tool, call.item, given))) || given;
  scope.signal.throwIfAborted();

  const effect = (): Promise<Attempt> => {
    if (scope.listeners.tool_start) scope.notify('tool_start', { ...toolEventOf(call), arguments: args.value });
    const first = headStart?.then((early) => early ?? invoke(job, args, recheck)) ?? invoke(job, args, recheck);
    return tool.retries ? withRetries(job, first, () => invoke(job, args, recheck)) : first;
  };
  // A nested agent that has begun goes on from its own entries.
  if (childOf(run.view, call) && call.state.phase === 'started') return effect();
  if (run.interruptCheck) await run.interruptCheck;
  if (run.isHalted || host.passGate?.(call) === 'paused') return PAUSED_ATTEMPT;
  const attempt = await afterStart(job, args, call.rewritten, () => (run.isHalted ? NOT_STARTED : effect()));
  return attempt === NOT_STARTED ? PAUSED_ATTEMPT : attempt;
}

async function withRetries(job: Job, first: Promise<Attempt>, again: () => Promise<Attempt>): Promise<Attempt> {
  const { run, signal } = job.scope;
  let attempt = await first;
  for (let retry = 0; retry < job.tool.retries! && ['threw', 'timed_out'].includes(attempt.ended); retry++) {
    const delayMs = Math.min(FIRST_RETRY_MS * 2 ** retry, MAX_RETRY_MS);
    if (!run.isHalted) await run.droppable(signal, (itsOwn) => sleep(delayMs, itsOwn)).catch(() => {});
    if (run.isHalted) return PAUSED_ATTEMPT;
    attempt = await underLease(job, again);
  }
  return attempt;
}

const RAN_ONCE = 'The tool ran, and may have taken effect.';

/** What has happened behind a call's middleware, whatever that makes of it. */
interface Inner {
  /** Changed arguments are being put to a person. */
  isAsking?: true;
  wait?: WaitRequest;
  /** A callback inside a nested agent threw, and no later attempt has got past that. */
  failure?: Attempt | undefined;
  /** The tool, until it settles. */
  running?: Promise<unknown> | undefined;
}

/**
 * The tool behind its middleware. The start that is already saved serves the first `next()`. Any later one at an
 * unsafe tool, and any with other arguments, is saved as a start of its own.
 */
function withMiddleware(job: Job, first: Arguments, recheck: Recheck, inner: Inner): () => Promise<unknown> {
  const { host, scope, call, tool, ctx } = job;
  const isRewritten = call.rewritten;
  let saved = first;
  let isStartUnused = true;
  let firstGiven: { value: unknown } | undefined;
  const attempts: Promise<unknown>[] = [];
  const fromInside = new Set<unknown>();
  /** Those that came before the tool had run. An attempt beside them may still run it. */
  const refusals = new Set<unknown>();
  const runTool = async ({ value }: Arguments): Promise<unknown> => {
    if (call.state.phase !== 'started' && call === scope.run.view.calls[call.id])
      throw new ToolError('The call is no longer running.');
    // A nested agent has one thread, so a second `next()` joins the first.
    if (inner.running && tool.role === 'agent') return inner.running;
    isStartUnused = false;
    const running = (inner.running = (async () => tool.run(value, ctx, host.siteFor(call.id)))());
    running.then(
      () => (inner.failure = undefined),
      (error: unknown) => scope.run.callbackErrors.has(error) && (inner.failure = { ended: 'threw', error }),
    );
    const result = await running.finally(() => inner.running === running && (inner.running = undefined));
    if (result instanceof WaitRequest) inner.wait = result;
    return result;
  };
  // A model that hears only of the refusal would make the call again.
  const refuse = (error: unknown): never => {
    if (isStartUnused) refusals.add(error);
    if (isStartUnused || !(error instanceof ToolError)) throw error;
    throw new ToolError(`${RAN_ONCE} A further attempt, with other arguments, was refused.`, { cause: error });
  };
  const innermost = async (value: unknown): Promise<unknown> => {
    // After a crash or an approval, the arguments are already those that middleware gave in its first `next`.
    const isAsBefore = isRewritten && (!firstGiven || isSameValue(value, firstGiven.value));
    if (isRewritten) firstGiven ??= { value: copyOf(value) };
    const { args, ask } =
      value === UNCHANGED || isAsBefore || childOf(scope.run.view, call)
        ? { args: first }
        : await recheck(first, value).catch(refuse);
    if (ask && !isStartUnused)
      throw new ToolError(`${RAN_ONCE} The changed arguments need approval, which a second attempt cannot ask for.`);
    // Middleware shares any instance in the arguments, such as a URL, and could have changed it in place.
    const fresh = call.approved && (await parseArguments(tool, call.item, args.json));
    ctx.signal.throwIfAborted();
    const needsStart = args !== saved || (!isStartUnused && sideEffectsOf(tool) === 'unsafe');
    let hasRun = false;
    const effect = (): unknown => ((hasRun = true), runTool(fresh && fresh.problem === undefined ? fresh : args));
    try {
      if (!needsStart || call.state.phase !== 'started') return await underLease(job, effect);
      if (isStartUnused) scope.record({ type: 'call_withdrawn', call: call.id });
      if (ask) await ask();
      else {
        saved = args;
        isStartUnused = false;
        return await afterStart(job, args, args === first ? isRewritten : true, async () => effect());
      }
    } catch (error) {
      // A store that fails, or a guardrail inside a nested agent, fails the run whatever middleware makes of it.
      const isBlocked = tool.role === 'agent' && hasCode(error, 'guardrail_blocked');
      if ((!hasRun || isBlocked) && !ctx.signal.aborted) scope.run.stop(error);
      throw error;
    }
    inner.isAsking = true;
    throw new ToolError('The changed arguments need approval.');
  };
  const tracked = (value: unknown): Promise<unknown> => {
    const attempt = innermost(value);
    attempts.push(attempt.catch((error: unknown) => fromInside.add(error)));
    return attempt;
  };
  const onError = async (error: unknown): Promise<never> => {
    // A nested agent's error is the run's, and one that middleware got from another run must not pass for that.
    if (tool.role === 'agent' && !fromInside.has(error) && scope.isAnothers(error))
      throw callbackError('Tool middleware', error);
    if (!refusals.has(error)) throw error;
    await Promise.all(attempts);
    return refuse(error);
  };
  return () => throughMiddleware(job, first, tracked)(UNCHANGED).catch(onError);
}

const ignore = (): undefined => undefined;
const wrapsTools = ({ tool }: Middleware): boolean => tool !== undefined;

async function attemptOf(execute: () => unknown): Promise<Attempt> {
  try {
    return { ended: 'returned', value: await execute() };
  } catch (error) {
    return { ended: 'threw', error };
  }
}

/** One attempt, which settles whether or not the tool heeds its signal. Throws only when the run stopped without a result. */
export async function invoke(outer: Job, args: Arguments, recheck: Recheck): Promise<Attempt> {
  const { host, scope, call, tool } = outer;
  const { signal } = outer.ctx;
  const { timeoutMs } = tool.options;
  const inner: Inner | undefined = scope.middleware.some(wrapsTools) ? {} : undefined;
  const isNested = tool.role === 'agent';
  const stop = timeoutMs !== undefined || (inner && isNested) ? new AbortController() : undefined;
  const job = stop ? { ...outer, ctx: { ...outer.ctx, signal: AbortSignal.any([signal, stop.signal]) } } : outer;
  const running = attemptOf(
    inner ? withMiddleware(job, args, recheck, inner) : () => tool.run(args.value, job.ctx, host.siteFor(call.id)),
  );
  let attempt: Attempt;
  try {
    attempt = await (timeoutMs
      ? pTimeout(running, { milliseconds: timeoutMs, signal, fallback: () => TIMED_OUT })
      : untilAborted(running, signal));
  } catch {
    attempt = await pTimeout(running, { milliseconds: isNested ? Infinity : GRACE_MS, fallback: () => TIMED_OUT });
  }
  const isCutOff = attempt === TIMED_OUT || (isNested && inner?.running !== undefined);
  if (isCutOff)
    stop?.abort(new DOMException(`The tool timed out${timeoutMs ? ` after ${timeoutMs} ms` : ''}.`, 'TimeoutError'));
  // A nested agent writes to the journal, so it is always waited for. It settles promptly by itself.
  if (isCutOff && isNested) {
    scope.run.wake();
    const late = await (inner ? inner.running?.then(ignore, ignore) : running);
    if (late?.ended === 'threw' && scope.run.callbackErrors.has(late.error)) return late;
  }
  // Code would take what middleware made of it for a call that did not act.
  if (isNested && inner?.failure && isUnderCode(scope.run.view, call)) return inner.failure;
  if (inner?.isAsking) return PAUSED_ATTEMPT;
  if (inner?.wait && attempt === TIMED_OUT) return { ended: 'returned', value: inner.wait };
  if (attempt.ended !== 'returned') signal.throwIfAborted();
  return attempt;
}

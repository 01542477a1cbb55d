// What turnloop's own packages share. It is not public API, and may change in any release.
export { checkAgent } from './agent/agent.ts';
export { SUMMARY_INSTRUCTIONS } from './engine/turn/compaction.ts';
export { hasExpired } from './journal/decisions.ts';
export type { EntryOf, SessionBase } from './journal/entries.ts';
export { eventsOf } from './journal/events.ts';
export { apply, applySaved, fold, threadOf } from './journal/fold.ts';
export { baseAfter } from './journal/snapshot.ts';
export {
  type Call,
  callsOf,
  childOf,
  pendingOf,
  questionOf,
  type RunView,
  savedOutputOf,
  standingDecision,
  standingKey,
  stepNameOf,
  type Thread,
} from './journal/view.ts';
export { classifyError, type FailedReply, retryAfterMs } from './model/failures.ts';
export { FUNCTIONS_ONLY, NATIVE_FEATURES } from './model/model.ts';
export { type AttemptResult, attemptRun } from './runner/attempt.ts';
export { agentNamed, type RunnerCore, withTeams } from './runner/core.ts';
export { type OptionsFor, RUN_RULES } from './runner/options.ts';
export { dispatch, sendMessage } from './runner/posting.ts';
export { DEFAULT_MAX_ATTEMPTS, INFRASTRUCTURE_FAILURES, isTransient, retryDelayMs } from './runner/retries.ts';
export { coreOf } from './runner/runner.ts';
export { checkSchedules, scheduledRunId } from './runner/schedules.ts';
export { createRun } from './runner/start.ts';
export { refTarget } from './schema/nodes.ts';
export { isPattern } from './schema/plain.ts';
export { needStore } from './store/open.ts';
export { packEntry, unpackEntry } from './store/payloads.ts';
export { inStore, isServiceStore, needServiceStore } from './store/store.ts';
export { publicSummary, storedSummaryOf, summaryOf } from './store/summary.ts';
export { inNamespace } from './tools/namespace.ts';
export {
  type CallSite,
  type SavedStep,
  type Script,
  type ScriptHost,
  type StepResult,
  TOOL_RULES,
} from './tools/tool.ts';
export { onAbort } from './util/abort.ts';
export { configError, messageOf } from './util/errors.ts';
export { digest, isObject, type JsonObject, type MaybePromise } from './util/json.ts';
export { LIMITS } from './util/limits.ts';
export { checkOptions, is, rule, type Rule, type Rules } from './util/options.ts';
export { parseExactJson } from './util/parse-json.ts';
export { importPeer } from './util/peer.ts';
export { headOf } from './util/text.ts';
export { argumentsOf, isCall, isCallOutput, isFromModel, kindOf, pairId } from './wire/calls.ts';
export { assistantMessage, isMessage, qualifiedName, SUMMARY_HEADING, textOf } from './wire/items.ts';
export { jsonArguments } from './wire/kinds/function.ts';
export { detach } from './wire/repair.ts';

// What turnloop's own packages share. It is not public API, and may change in any release.
export { checkAgent } from './agent/agent.ts';
export { SUMMARY_INSTRUCTIONS } from './engine/turn/compaction.ts';
export { hasExpired } from './journal/decisions.ts';
export type { EntryOf } from './journal/entries.ts';
export { eventsOf } from './journal/events.ts';
export { apply, applySaved, fold, threadOf } from './journal/fold.ts';
export { baseAfter } from './journal/snapshot.ts';
export {
  type Call,
  callsOf,
  pendingOf,
  type RunView,
  savedOutputOf,
  standingDecision,
  standingKey,
  stepNameOf,
  type Thread,
} from './journal/view.ts';
export { classifyError, type FailedReply, retryAfterMs } from './model/failures.ts';
export { NATIVE_FEATURES } from './model/model.ts';
export { attemptRun } from './runner/attempt.ts';
export { agentNamed, withTeams } from './runner/core.ts';
export { RUN_RULES } from './runner/options.ts';
export { dispatch, sendMessage } from './runner/posting.ts';
export { DEFAULT_MAX_ATTEMPTS, INFRASTRUCTURE_FAILURES, isTransient, retryDelayMs } from './runner/retries.ts';
export { coreOf } from './runner/runner.ts';
export { checkSchedules, scheduledRunId } from './runner/schedules.ts';
export { createRun } from './runner/start.ts';
export { refTarget } from './schema/nodes.ts';
export { isPattern } from './schema/plain.ts';
export { packEntry, unpackEntry } from './store/payloads.ts';
export { inStore, isServiceStore, leaseKeyOf, needServiceStore } from './store/store.ts';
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
export { Attached } from './util/attached.ts';
export { configError, hasCode, messageOf } from './util/errors.ts';
export { digest, isObject } from './util/json.ts';
export { LIMITS } from './util/limits.ts';
export { checkOptions, is, rule, type Rule, type Rules } from './util/options.ts';
export { parseExactJson } from './util/parse-json.ts';
export { importPeer } from './util/peer.ts';
export { headOf } from './util/text.ts';
export { argumentsOf, isCall, isCallOutput, isFromModel, kindOf, pairId } from './wire/calls.ts';
export { assistantMessage, isMessage, qualifiedName, SUMMARY_HEADING, textOf } from './wire/items.ts';
export { jsonArguments } from './wire/kinds/function.ts';
export { detach } from './wire/repair.ts';

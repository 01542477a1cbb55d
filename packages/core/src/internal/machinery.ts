// Only for the four packages that are parts of it: the inspector and replay read views,
// Temporal makes a worker's attempts, and code mode is a script.
export { checkAgent } from '../agent/agent.ts';
export { SUMMARY_INSTRUCTIONS } from '../engine/turn/compaction.ts';
export { hasExpired } from '../journal/decisions.ts';
export type { EntryOf } from '../journal/entries.ts';
export { apply, applySaved, fold, savedBaseOf, threadOf } from '../journal/fold.ts';
export { baseAfter } from '../journal/snapshot.ts';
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
} from '../journal/view.ts';
export { attemptRun } from '../runner/attempt.ts';
export { agentNamed, withTeams } from '../runner/core.ts';
export { RUN_RULES } from '../runner/options.ts';
export { dispatch, sendMessage } from '../runner/posting.ts';
export { DEFAULT_MAX_ATTEMPTS, INFRASTRUCTURE_FAILURES, isTransient, retryDelayMs } from '../runner/retries.ts';
export { coreOf } from '../runner/runner.ts';
export { checkSchedules, scheduledRunId } from '../runner/schedules.ts';
export { createRun } from '../runner/start.ts';
export { inStore, isServiceStore, leaseKeyOf, needServiceStore } from '../store/store.ts';
export { publicSummary, storedSummaryOf, summaryOf } from '../store/summary.ts';
export { inNamespace } from '../tools/namespace.ts';
export type { CallSite, SavedStep, Script, ScriptHost, StepResult } from '../tools/tool.ts';
export { SUMMARY_HEADING } from '../wire/items.ts';

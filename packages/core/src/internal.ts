// What turnloop's own packages share. It is not public API, and may change in any release.
export { configError, messageOf } from './errors.ts';
export { assistantMessage, isFromModel, isMessage, SUMMARY_HEADING, textOf } from './items.ts';
export type { EntryOf } from './journal/entries.ts';
export { eventsOf } from './journal/events.ts';
export { apply, fold, threadOf } from './journal/fold.ts';
export { detach } from './journal/history.ts';
export { summaryOf } from './journal/journal.ts';
export type { Call, RunView, Thread } from './journal/view.ts';
export { digest, isObject, type JsonObject, type MaybePromise } from './json.ts';
export { LIMITS } from './limits.ts';
export { FUNCTIONS_ONLY, NATIVE_FEATURES } from './model/model.ts';
export { checkOptions, is, rule, type Rule, type Rules } from './options.ts';
export { argumentsOf } from './run/result.ts';
export { packEntry, unpackEntry } from './stores/payloads.ts';
export { isCall, isCallOutput, kindOf, pairId } from './tools/calls.ts';
export { qualifiedName, TOOL_RULES } from './tools/tool.ts';
export { importPeer } from './peer.ts';
export { checkAgent } from './agent/agent.ts';
export { type OptionsFor, RUN_RULES } from './run/options.ts';
export { SUMMARY_INSTRUCTIONS } from './run/compaction.ts';
export { isContextOverflow, retryAfterMs } from './model/failures.ts';
export {
  type ChatTurn,
  isMedia,
  moveMedia,
  readableArguments,
  splitDataUrl,
  textPart,
  toTurns,
  unreadableMedia,
} from './model/turns.ts';
export { onAbort } from './abort.ts';
export { hasExpired } from './journal/decisions.ts';
export { target as refTarget } from './schema/nodes.ts';
export { isPattern } from './schema/plain.ts';

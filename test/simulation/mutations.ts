/** A safeguard taken out of the core: in `file`, the one place that reads `from` then reads `to`. */
export interface Mutation {
  file: string;
  from: string;
  to: string;
}

export const MUTATIONS: Record<string, Mutation> = {
  'next-message-erases-outcome': {
    file: 'store/sessions.ts',
    from: 'undecided: undecidedOutcomes(journal.view)',
    to: 'undecided: []',
  },
  'repeat-does-not-pause': {
    file: 'engine/calls/approval.ts',
    from: 'if (await isRepeatOf(outcome, job, args))',
    to: 'if (false)',
  },
  'state-forgets-inherited-start': {
    file: 'store/journal.ts',
    from: 'const entries = this.#entries.slice();',
    to: `const entries = this.#entries.filter(
      (it, at) => at < this.#saved || it.type !== 'call_started' || this.view.calls[it.call].state.phase !== 'started');`,
  },
  'poller-does-not-look-again': {
    file: 'runner/ready.ts',
    from: '!mayResume(journal) || journal.view.block',
    to: 'false',
  },
  'start-ignores-cancel': {
    file: 'store/lease.ts',
    from: "batch.summary.runId === this.#runId ? status : 'held'",
    to: "'held'",
  },
  'effect-without-lease-check': {
    file: 'engine/step.ts',
    from: "lease && sideEffectsOf(job.tool) !== 'none' && !lease.isFresh(renewals)",
    to: 'false',
  },
  'lost-acknowledgement-drops-result': {
    file: 'store/journal.ts',
    from: 'const entries = this.#entries.slice();',
    to: 'const entries = this.#entries.slice(0, Math.max(this.#saved, this.#opened));',
  },
  'lost-lease-drops-result': { file: 'store/open.ts', from: 'recoverResults(journal, state);', to: '' },
  'resume-repeats-unsafe-call': {
    file: 'engine/calls/outcomes.ts',
    from: "state.sideEffects === 'unsafe' || sideEffectsOf(job.tool) === 'unsafe'",
    to: 'false',
  },
  'slow-renewal-is-trusted': { file: 'store/lease.ts', from: 'renewals < SLOW_ANSWERS', to: 'renewals < 1' },
  'inner-calls-go-unmentioned': {
    file: 'journal/history.ts',
    from: 'problem + describeInnerCalls(view, call)',
    to: 'problem',
  },
  'lost-ending-strands-message': { file: 'store/journal.ts', from: ' || entries.some(isEnding)', to: '' },
  'worker-goes-past-block': {
    file: 'runner/attempt.ts',
    from: 'if (view.block) return blockedEntry(view.block);',
    to: '',
  },
  'pause-ignores-inbox': { file: 'store/journal.ts', from: 'known: last?.known ?? inbox.known,', to: '' },
  'message-stays-in-inbox': { file: 'store/inbox.ts', from: "case 'message_received':", to: '' },
  'signal-id-is-ignored': {
    file: 'runner/posting.ts',
    from: 'signalPostId(runId, id)',
    to: 'signalPostId(runId, crypto.randomUUID())',
  },
  'timeout-beats-earlier-signal': {
    file: 'engine/calls/outcomes.ts',
    from: 'isDue && inbox && !signalFor(run, wait)',
    to: 'false',
  },
  'stopped-worker-fails-run': { file: 'runner/drive.ts', from: "code === 'aborted' && releasesOnAbort", to: 'false' },
  'crash-loses-announcement': { file: 'store/summary.ts', from: 'announcing?.at ?? Infinity', to: 'Infinity' },
  'prune-drops-history': { file: 'runner/erasing.ts', from: 'if (savedBaseOf(entries)) continue;', to: 'continue;' },
  'prune-drops-outcome': { file: 'runner/erasing.ts', from: ' && run.interruptions.length === 0', to: '' },
  'replay-changes-order': {
    file: 'engine/script/run.ts',
    from: 'this.#state = state;',
    to: 'this.#state = state; state.finished.reverse();',
  },
};

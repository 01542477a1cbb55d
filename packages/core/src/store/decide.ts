// Every decision on a stored run goes through the inbox, whose unique ids make the first one win.
import { newDecisions } from '../journal/decisions.ts';
import { own } from '../util/json.ts';
import { decisionPostId, postTo } from './inbox.ts';
import type { Journal } from './journal.ts';
import { type Post, runNotFound } from './store.ts';

/** Checks decisions against the journal and the inbox, and records those that are new. */
export async function recordDecisions(
  journal: Journal,
  given: readonly unknown[],
  now: number,
  inbox = journal.inbox,
): Promise<void> {
  const { runId, view } = journal;
  const decisions = newDecisions(view, given, now);
  if (inbox && decisions.length > 0) {
    const posts = decisions.map((decision): Post => {
      const { id: subject } = decision;
      return {
        id: decisionPostId(runId, subject),
        kind: 'decision',
        runId,
        subject,
        metadata: view.start.metadata,
        at: Date.now(),
        body: JSON.stringify(decision),
      };
    });
    // A question can be decided by others only once it is saved.
    await journal.commit();
    const posting = postTo(inbox.store, inbox.key, posts);
    const status = await (journal.lease?.bounded(posting) ?? posting);
    if (status === 'refused') throw runNotFound(runId);
    if (status === 'duplicate') throw new DecidedMeanwhile();
    inbox.add(posts);
  }
  for (const decision of decisions) if (own(view.waits, decision.id)) journal.record({ type: 'decided', decision });
}

/** Someone else has decided one of the same questions since the journal was read. */
export class DecidedMeanwhile extends Error {}

/** For the holder of the lease, who finds any rival decision in the inbox. */
export async function decideAsHolder(journal: Journal, given: readonly unknown[], now: number): Promise<void> {
  for (let known = -1; ;) {
    try {
      return await recordDecisions(journal, given, now);
    } catch (error) {
      if (!(error instanceof DecidedMeanwhile)) throw error;
      await journal.lease!.bounded(journal.inbox!.refresh());
      journal.takeDecisions();
      // A rival that has left the inbox was taken by another holder.
      if (known === journal.view.length) throw journal.lease!.lost();
      known = journal.view.length;
    }
  }
}

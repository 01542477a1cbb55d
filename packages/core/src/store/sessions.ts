// How the runs of a session follow each other.
import { type Entry, type EntryBody, type EntryOf, FORMAT_VERSION, type SessionBase } from '../journal/entries.ts';
import { begin, fold, savedBaseOf } from '../journal/fold.ts';
import { questionsLeftBy, undecidedOutcomes } from '../journal/outcomes.ts';
import { baseAfter, fromSnapshot } from '../journal/snapshot.ts';
import { startOf } from '../journal/state.ts';
import { isEnded } from '../journal/view.ts';
import { isSameJson } from '../util/json.ts';
import { ANY_KEY, type MessageBody, tellOfPost } from './inbox.ts';
import { Journal, needsNextRun } from './journal.ts';
import type { HeldLease } from './lease.ts';
import type { LoadedBase } from './recent-sessions.ts';
import { inStore, isUnfinished, readRun, type RunStore, type StoredSummary } from './store.ts';
import { storedSummaryOf } from './summary.ts';

/** What a run takes over from the run `after` and those before it: a snapshot, and any journals since. */
export async function loadBase(
  store: RunStore,
  after: string | undefined,
  snapshot: Promise<string | undefined> | undefined,
): Promise<LoadedBase> {
  const cached = fromSnapshot(await snapshot);
  const chain = new Map<string, Entry[]>();
  let id = after;
  while (id !== undefined && id !== cached?.runId && !chain.has(id)) {
    const entries = await readRun(store, id);
    chain.set(id, entries);
    id = savedBaseOf(entries) ? undefined : startOf(entries).after;
  }
  const oldest = id !== undefined && id === cached?.runId ? cached.base : undefined;
  const base = [...chain.values()].reduceRight((before, entries) => baseAfter(fold(entries, before)), oldest);
  return { base, runsSinceSnapshot: chain.size };
}

/** A snapshot that cannot be read is as good as none. */
export const readSnapshot = (store: RunStore, session: string | undefined): Promise<string | undefined> | undefined =>
  session === undefined ? undefined : store.readSnapshot?.(session).catch(() => undefined);

/** What a saved run took over from its session. */
export async function baseOf(store: RunStore, entries: readonly Entry[]): Promise<SessionBase | undefined> {
  const { after, session } = startOf(entries);
  if (after === undefined || savedBaseOf(entries)) return undefined;
  return (await loadBase(store, after, readSnapshot(store, session))).base;
}

export async function latestRun(store: RunStore, session: string): Promise<StoredSummary | undefined> {
  return (await inStore(() => store.list({ session, limit: 1 })))[0];
}

/** Another run of the session whose lease this is, with the decisions that were posted for it. */
export async function openSibling(lease: HeldLease, runId: string): Promise<Journal> {
  const entries = await readRun(lease.store, runId);
  const journal = new Journal(entries, fold(entries), entries.length, lease);
  journal.takeDecisions();
  return journal;
}

/** Records a question about all that may have acted, in a run that stops here. */
export function askAboutUnfinished(journal: Journal): void {
  for (const { thread, ...question } of questionsLeftBy(journal.view)) journal.record(question, thread);
}

/** The entry that cancels a run. The questions about what it leaves unknown are recorded first. */
export function cancellationOf(
  journal: Journal,
  fields: { by?: string; reason?: string; supersededBy?: string },
): EntryBody {
  if (journal.view.status === 'cancelled') return { type: 'run_cancelled', ...fields };
  const { start, root } = journal.view;
  // Otherwise the messages that the run was made for would make it again.
  if (root.state.phase === 'input' && fields.supersededBy === undefined) {
    for (const post of journal.inbox?.unread('message', undefined) ?? []) {
      const { id, mode } = journal.inbox!.bodyOf<MessageBody>(post);
      // A later message that was queued may be for a workflow, which would have left it for a run of its own.
      if (mode === 'queue' ? id === start.messages?.[0] : start.messages?.includes(id))
        journal.record({ type: 'message_dropped', id, reason: 'The run was cancelled before it read this message.' });
    }
  }
  askAboutUnfinished(journal);
  return { type: 'run_cancelled', ...fields, undecided: undecidedOutcomes(journal.view) };
}

/** Ends a run that crashed or failed, so that it cannot come back after its session has gone on. */
export async function supersede(lease: HeldLease, latest: StoredSummary | undefined, nextRunId: string): Promise<void> {
  if (!latest || isEnded(latest.status)) return;
  const journal = await openSibling(lease, latest.runId);
  if (isEnded(journal.view.status)) return;
  journal.record(cancellationOf(journal, { supersededBy: nextRunId }));
  await journal.commit();
}

/** Makes a `ready` run of the session's unread messages, unless a run is there to read them. Gives that run. */
export async function startFromInbox(lease: HeldLease, session: string): Promise<StoredSummary | undefined> {
  const inbox = lease.inbox!;
  const latest = await latestRun(lease.store, session);
  if (latest && isUnfinished(latest)) return latest;
  await inbox.refresh();
  const unread = inbox.unread('message', undefined);
  const [first] = unread;
  if (!first) return undefined;
  // One run has one agent and one set of labels.
  const other = inbox.bodyOf<MessageBody>(first).alone
    ? 1
    : unread.findIndex((post) => post.subject !== first.subject || !isSameJson(post.metadata, first.metadata));
  const retry = latest?.status === 'failed' || undefined;
  const bodies = unread.slice(0, other < 0 ? undefined : other).map((post) => inbox.bodyOf<MessageBody>(post));
  const start: EntryOf<'run_started'> = {
    type: 'run_started',
    version: FORMAT_VERSION,
    runId: newRunId(),
    agent: first.subject,
    input: [],
    messages: bodies.map(({ id }) => id),
    retry,
    newestPost: retry && unread.at(-1)!.id,
    session,
    after: latest?.runId,
    keepAgent: bodies[0]!.keepAgent,
    metadata: first.metadata,
    queued: true,
    driver: bodies[0]!.driver ?? latest?.work?.driver,
    at: Date.now(),
  };
  await supersede(lease, latest, start.runId);
  const journal = new Journal([start], begin(start), 0, lease);
  await journal.commit();
  return storedSummaryOf(journal.view);
}

export const newRunId = (): string => `run_${crypto.randomUUID()}`;

/** Closes a journal. If its run has ended with messages unread, they first make the session's next run. */
export async function closeAndGoOn(journal: Journal): Promise<void> {
  const { lease, inbox, view } = journal;
  const { session } = view.start;
  const messages =
    (session !== undefined && journal.isOpen && journal.isSaved && inbox?.unread('message', undefined)) || [];
  const goesOn = messages.length > 0 && needsNextRun(view, storedSummaryOf(view), messages);
  // If this fails, the messages stay marked as unattended, and a worker makes the run.
  if (goesOn) await lease!.bounded(startFromInbox(lease!, session!)).catch(() => {});
  await journal.close();
  if (goesOn) tellOfPost(lease!.store, ANY_KEY);
}

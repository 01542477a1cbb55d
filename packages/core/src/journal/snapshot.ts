// What a session's next run takes over from the view of the last one, and that as text for a store to cache.
import { own } from '../util/json.ts';
import type { SessionBase } from './entries.ts';
import { isSettled, replaceHistory, settledHistory } from './history.ts';
import type { Question, RunView } from './view.ts';

/** Raise it whenever the fold would make another base of the same entries. Older snapshots are then ignored. */
const SNAPSHOT_VERSION = 2;

/** It depends on nothing that is appended after a run has ended, since later runs' entries count on its positions. */
export function baseAfter(view: RunView): SessionBase {
  const { root, ending, start } = view;
  const thread = { ...root };
  if (!isSettled(root)) replaceHistory(thread, settledHistory(view, root));
  const leftOpen = (ending?.type === 'run_cancelled' && ending.undecided) || [];
  const undecided = view.earlier.concat(
    leftOpen.map((id) => {
      const { interruption } = (own(view.decided, id)?.question ?? view.waits[id]) as Question;
      return { runId: start.runId, interruption, item: own(view.calls, interruption.callId)?.item };
    }),
  );
  return {
    history: thread.history,
    authors: thread.authors,
    loaded: thread.loaded,
    seen: Math.min(root.seen, thread.history.length),
    contextTokens: root.contextTokens,
    agent: root.state.phase === 'input' ? (view.previousAgent ?? root.agent) : root.agent,
    undecided,
    announced: view.announced.filter((id) => undecided.some(({ interruption }) => interruption.id === id)),
  };
}

const CHECKSUM_LENGTH = 8;

/** It takes four bytes at a time, since every message of a session pays for it twice. */
function checksum(text: string): string {
  const bytes = new Uint8Array(text.length * 3 + 3);
  const { written } = new TextEncoder().encodeInto(text, bytes);
  const words = new Int32Array(bytes.buffer, 0, (written + 3) >> 2);
  let sum = written;
  for (let at = 0; at < words.length; at++) sum = Math.imul(((sum << 13) | (sum >>> 19)) ^ words[at]!, 0x5bd1e995);
  return (sum >>> 0).toString(16).padStart(CHECKSUM_LENGTH, '0');
}

export function toSnapshot(view: RunView): string {
  const text = JSON.stringify({ version: SNAPSHOT_VERSION, runId: view.start.runId, base: baseAfter(view) });
  return checksum(text) + text;
}

/** Nothing, for a snapshot that is damaged or of another version. */
export function fromSnapshot(snapshot: string | undefined): { runId: string; base: SessionBase } | undefined {
  if (typeof snapshot !== 'string') return undefined;
  const text = snapshot.slice(CHECKSUM_LENGTH);
  if (!text || !snapshot.startsWith(checksum(text))) return undefined;
  const saved = JSON.parse(text) as { version: number; runId: string; base: SessionBase };
  return saved.version === SNAPSHOT_VERSION ? saved : undefined;
}

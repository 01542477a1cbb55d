// A resume must get past content that the provider refuses, or one attachment would end a run for good.
import { REFUSED_RESULT, toEdit, unansweredFrom, withoutAttachments } from '../../journal/history.ts';
import { usesServerState } from '../../journal/view.ts';
import type { ProviderError } from '../../model/errors.ts';
import { isContentRefusal } from '../../model/failures.ts';
import { isCallOutput, kindOf } from '../../wire/calls.ts';
import type { Item } from '../../wire/items.ts';
import type { Frame } from '../frame.ts';

const withoutResult = (item: Item): Item =>
  isCallOutput(item) && kindOf(item).namedType && item.output !== REFUSED_RESULT
    ? { ...item, output: REFUSED_RESULT }
    : item;

/** Takes the newest attachments out of the history, or else the newest results. Gives whether there were any. */
export function leaveOutRefused(frame: Frame, error: unknown): boolean {
  const { thread, run } = frame;
  const isRefusal = isContentRefusal(error) && !(error as ProviderError).contextOverflow;
  if (!isRefusal || !run.followsFailure || thread.openRequest || usesServerState(run.view, thread)) return false;
  const { history } = thread;
  const start = unansweredFrom(history, thread.authors);
  for (const change of [withoutAttachments, withoutResult]) {
    const edited = history.map((item, at) => (at < start ? item : change(item)));
    if (edited.every((item, at) => item === history[at])) continue;
    frame.record({ type: 'history_edited', history: toEdit(history, edited) });
    frame.warn(
      'The provider refused an attachment or a result again, so the model is told that it is left out.',
      error,
    );
    return true;
  }
  return false;
}

// Tells a worker's `onInterruption` of each question, at least once.
import pTimeout from 'p-timeout';
import type { Execution } from '../engine/execution.ts';
import { callbackError } from '../engine/scope.ts';
import type { EarlierOutcome, Interruption } from '../journal/entries.ts';
import { pendingOf } from '../journal/view.ts';
import { inStore, type RunSummary } from '../store/store.ts';
import { publicSummary, summaryOf } from '../store/summary.ts';
import { copyOf } from '../util/json.ts';
import { Slots } from '../util/slots.ts';
import { retryDelayMs } from './retries.ts';

const CALLBACK_MS = 30_000;
/** A question that a pause is about to follow is announced after that pause. */
const LIVE_DELAY_MS = 100;

export class Announcer {
  readonly #run: Execution;
  readonly #tell: (interruption: Interruption, run: RunSummary) => unknown;
  readonly #onError: (error: unknown) => void;
  readonly #turn = new Slots(1);
  /** Told, though perhaps not recorded yet. */
  readonly #told = new Set<string>();
  /** Their callback is still at work. It may be waiting for this very run to be cancelled. */
  readonly #telling = new Set<string>();
  #isEnding = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    run: Execution,
    tell: (interruption: Interruption, run: RunSummary) => unknown,
    onError: (error: unknown) => void,
  ) {
    this.#run = run;
    this.#tell = tell;
    this.#onError = onError;
  }

  /** The run's own questions that are left to a person, and those that earlier runs of its session left. */
  #unannounced(): EarlierOutcome[] {
    const { view, considered, journal } = this.#run;
    const owned = pendingOf(view).map((interruption) => ({ runId: journal.runId, interruption }));
    const announced = new Set(view.announced);
    const isLeft = ({ interruption: { id } }: EarlierOutcome): boolean =>
      view.status !== 'running' || considered.has(id);
    return [...view.earlier, ...owned].filter((it) => !announced.has(it.interruption.id) && isLeft(it));
  }

  get isOwed(): boolean {
    const { view } = this.#run;
    const ids = [...pendingOf(view), ...view.earlier.map((it) => it.interruption)].map(({ id }) => id);
    return ids.some((id) => !view.announced.includes(id));
  }

  /** Announces while the run is at work. */
  soon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // A store that fails is reported by the run itself.
      if (this.#run.journal.isOpen) this.now().catch(() => {});
    }, LIVE_DELAY_MS);
  }

  now(): Promise<void> {
    return this.#turn.use(async () => {
      const { journal, view, signal } = this.#run;
      const owed = this.#unannounced();
      if (owed.length === 0 && (view.status === 'running' || !view.announcing)) return;
      await journal.commit();
      for (const question of owed) await this.#announce(question, signal);
      if (!journal.isOpen || signal.aborted) return;
      const ids = owed.map((it) => it.interruption.id).filter((id) => this.#told.has(id));
      const retryAt = ids.length < owed.length ? Date.now() + retryDelayMs(view.announcing?.failures ?? 0) : undefined;
      journal.record({ type: 'announced', ids, retryAt });
      await journal.commit();
    });
  }

  /** Announces the unknown outcomes of a run that is about to end, so that a crash cannot skip them. Gives whether any were new. */
  beforeEnd(): Promise<boolean> {
    return this.#turn.use(async () => {
      const { journal, view } = this.#run;
      const isOwed = ({ id, kind }: Interruption): boolean =>
        kind === 'unknown_outcome' && !view.announced.includes(id) && !this.#told.has(id) && !this.#telling.has(id);
      const owed = this.#isEnding ? [] : pendingOf(view).filter(isOwed);
      this.#isEnding = true;
      if (owed.length === 0) return false;
      await journal.commit();
      for (const interruption of owed) await this.#announce({ runId: journal.runId, interruption }, undefined);
      journal.record({ type: 'announced', ids: owed.map(({ id }) => id).filter((id) => this.#told.has(id)) });
      return true;
    });
  }

  async #announce({ runId, interruption }: EarlierOutcome, signal: AbortSignal | undefined): Promise<void> {
    const { journal, view } = this.#run;
    if (this.#told.has(interruption.id)) return;
    try {
      const earlier = runId === journal.runId ? undefined : await inStore(() => journal.inbox!.store.get(runId));
      const run = earlier ? publicSummary(earlier) : copyOf(summaryOf(view));
      this.#telling.add(interruption.id);
      const telling = (async () => this.#tell(copyOf(interruption), run))().finally(() =>
        this.#telling.delete(interruption.id),
      );
      await pTimeout(telling, { milliseconds: CALLBACK_MS, signal }).catch((error: unknown) => {
        throw callbackError('onInterruption', error);
      });
      this.#told.add(interruption.id);
    } catch (error) {
      if (!signal?.aborted) this.#onError(error);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
  }
}

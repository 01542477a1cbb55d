import { setTimeout as sleep } from 'node:timers/promises';
import { type Agent, type Runner, type RunOptions, type RunSummary, type StreamedRun, TurnloopError } from 'turnloop';
import { messageOf } from 'turnloop/internal';
import { excerpt } from '../text.ts';
import { waitText } from '../timeline/question.ts';
import { currentUser } from '../user.ts';
import { askDecision } from './ask.ts';
import type { Printer } from './printer.ts';
import type { Prompter } from './prompter.ts';
import { printStream } from './stream.ts';

const POLL_MS = 250;

export type Turn = { message: string } | { runId: string };

/** One session at a terminal: its runs, their questions, and the messages that are typed while they work. */
export class Conversation {
  readonly #runner: Runner;
  readonly #options: RunOptions & { session: string };
  readonly #prompter: Prompter;
  readonly #out: Printer;
  /** The ids of the messages that were sent from here. The runner may serve other sessions too. */
  readonly #unread = new Set<string>();
  #speaker: Agent;
  /** Messages are saved one after another, which keeps their order. */
  #sending = Promise.resolve();

  constructor(
    agent: Agent,
    runner: Runner,
    options: RunOptions & { session: string },
    prompter: Prompter,
    out: Printer,
  ) {
    this.#speaker = agent;
    this.#runner = runner;
    this.#options = options;
    this.#prompter = prompter;
    this.#out = out;
  }

  async unfinishedRun(): Promise<RunSummary | undefined> {
    const [latest] = await this.#runner.runs.list({ session: this.#options.session, limit: 1 });
    return latest?.status === 'completed' || latest?.status === 'cancelled' ? undefined : latest;
  }

  /** Takes a run through its pauses, to its end or to the end of the input. */
  async take(turn: Turn): Promise<void> {
    const { session, metadata, signal, ...live } = this.#options;
    const stop = new AbortController();
    this.#prompter.onInterrupt = () => stop.abort();
    const each = { ...live, signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal };
    const names = new Map<string | undefined, string>();
    const agent = this.#speaker;
    for (let next: Turn | undefined = turn; next;) {
      const stream: StreamedRun<unknown> =
        'message' in next
          ? this.#runner.runStreamed(agent, next.message, { ...each, session, metadata })
          : this.#runner.resumeStreamed(agent, next.runId, each);
      const { status, runId, interruptions, lastAgent } = await this.#listening(
        agent,
        printStream(stream, this.#out, names),
      );
      if (status === 'completed') {
        this.#speaker = lastAgent as Agent;
        // A message that came too late for this run has made another.
        next = await this.unfinishedRun();
      } else {
        const goesOn =
          interruptions.length > 0
            ? this.#decide(runId, interruptions)
            : this.#listening(agent, this.#wait(runId, each.signal));
        next = (await goesOn) ? { runId } : undefined;
      }
    }
  }

  /** Passes on what is typed during the work. It is all saved before anything else is asked. */
  async #listening<Result>(agent: Agent, work: Promise<Result>): Promise<Result> {
    this.#prompter.onMessage = (text) => void (this.#sending = this.#sending.then(() => this.#send(agent, text)));
    const stopObserving = this.#runner.on('message', ({ id, status, reason }) => {
      if (this.#unread.delete(id) && status === 'dropped')
        this.#out.line(['bad', `A guardrail dropped your message: ${reason}`]);
    });
    try {
      return await work;
    } finally {
      stopObserving();
      this.#prompter.onMessage = undefined;
      await this.#sending;
    }
  }

  async #send(agent: Agent, text: string): Promise<void> {
    const { session, metadata, keepAgent } = this.#options;
    const id = `msg_${crypto.randomUUID()}`;
    this.#unread.add(id);
    try {
      await this.#runner.runs.send(session, text, { agent, id, metadata, keepAgent });
      this.#out.line(['faint', `Sent, to be read at the next step: ${excerpt(text, 60)}`]);
    } catch (error) {
      if (!(error instanceof TurnloopError && error.code === 'unsupported_feature'))
        return this.#out.line(['bad', `Not sent: ${messageOf(error)}`]);
      this.#prompter.onMessage = undefined;
      this.#prompter.keep(text);
      this.#out.line(['faint', 'This store has no inbox, so your message is sent after this reply.']);
    }
  }

  /** False if the input ended first. */
  async #decide(runId: string, questions: RunSummary['interruptions']): Promise<boolean> {
    for (const question of questions) {
      const answer = await askDecision(question, this.#prompter, this.#out);
      if (!answer) return this.#leave(runId, 'a decision');
      // Saved one by one, so that none is lost. If the tool refuses an edit, the run asks again.
      await this.#runner.runs.decide(runId, [{ ...answer, id: question.id, by: currentUser() }]);
    }
    return true;
  }

  /** Waits until a signal has come or a time is due. Without a person to stop it, it waits for nothing endless. */
  async #wait(runId: string, signal: AbortSignal): Promise<boolean> {
    const { waits = [] } = await this.#runner.runs.get(runId);
    const due = Math.min(...waits.map(({ until }) => until ?? Infinity));
    for (const wait of waits) this.#out.line(['waiting', `Waiting for ${waitText(wait)}.`]);
    while (Date.now() < due && (await this.#runner.runs.get(runId)).status === 'interrupted') {
      if (signal.aborted) throw new TurnloopError('aborted', 'The wait was stopped.');
      if (this.#prompter.isInteractive ? this.#prompter.hasEnded : due === Infinity)
        return this.#leave(runId, 'a signal or a time');
      await sleep(POLL_MS);
    }
    return true;
  }

  #leave(runId: string, awaited: string): false {
    this.#out.line(['waiting', `Run ${runId} is left waiting for ${awaited}.`]);
    return false;
  }
}

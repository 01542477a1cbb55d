// What the agent's code did in a run, as named steps. Ids, times, retries, crashes and resumes leave no mark in it,
// so a recording and its replay have the same outline.
import type { ApprovalAnswer, Entry, Item, ModelResponse, SessionBase } from 'turnloop/core';
import { apply, argumentsOf, type Call, type EntryOf, fold, isMessage, kindOf } from 'turnloop/internal';
import { qualifiedName, type RunView, SUMMARY_HEADING, textOf, type Thread, threadOf } from 'turnloop/internal';
import { callsOf, pendingOf, stepNameOf } from 'turnloop/internal';
import { describeResult, resultOf } from './results.ts';

export interface Step {
  lines: readonly string[];
  /** `start` when the step was left unfinished, and `nothing` when what it worked on was never saved. */
  compare: 'all' | 'start' | 'nothing';
  topic?: 'instructions' | 'tools';
  /** Shown in a diff, but not compared. */
  detail?: string;
}

/** A message from `runs.send`, as its guardrails left it. */
export interface Message {
  id: string;
  items: Item[];
}

interface Progress {
  prefix: string;
  turn: number;
  history: Item[] | undefined;
  instructions: string[];
  tools: string[];
  /** The last response, if it made no call and nothing has come after it. */
  lastWords?: ModelResponse | undefined;
}

const nameOf = (call: Item): string => qualifiedName(kindOf(call).target(call));

const describeItem = (item: Item): string =>
  isMessage(item) ? `${item.role}: ${JSON.stringify(textOf(item.content))}` : `${item.type} ${item.name ?? ''}`.trim();

export class Outline {
  readonly view: RunView;
  /** By name, in the order of their beginning. */
  readonly steps: Map<string, Step> = new Map();
  /** By the name of their turn. */
  readonly responses: Map<string, ModelResponse> = new Map();
  readonly summaries: Map<string, string[]> = new Map();
  /** By the name of their call. */
  readonly calls: Map<string, Call> = new Map();
  readonly answers: Map<string, ApprovalAnswer> = new Map();
  /** What tools with `endsRun` returned, by the name of their call. Unlike other results, it is saved as a value. */
  readonly endings: Map<string, unknown> = new Map();
  /** By the name of the turn that they joined before. */
  readonly messages: Map<string, Message[]> = new Map();
  /** Calls that a new message, an earlier run's unknown outcome or middleware held back. A replay has none of these. */
  readonly preempted: Set<string> = new Set();
  /** For each finished step, the one of the same function that finished just before it. */
  readonly finishedAfter: Map<string, string | undefined> = new Map();
  /** When a model's code began, by the name of its call. */
  readonly scriptStarts: Map<string, number> = new Map();
  readonly #lastFinished = new Map<string | undefined, string>();
  readonly #held: Message[] = [];
  /** What the runtime told the model of a response that was not kept, or of another run. A replay has neither. */
  readonly #notes = new Set<string>();
  readonly #names = new Map<string, string>();
  readonly #progress = new Map<string | undefined, Progress>();
  readonly #asked = new Set<string>();
  /** Calls whose arguments middleware changed. It does not run in a replay, so they are compared up to that point. */
  readonly #rewritten = new Set<string>();
  /** Steps whose value a guardrail replaced. The journal has only the replacement. */
  readonly #replaced = new Set<string>();

  /** What a fork inherited is part of `opening`. It counts its turns, but has no steps: other code took those. */
  constructor(opening: readonly Entry[], previous: SessionBase | undefined) {
    this.view = fold(opening.slice(0, 1), previous);
    for (const entry of opening.slice(1)) this.add(entry);
    this.steps.clear();
  }

  callName(callId: string): string {
    return this.#names.get(callId)!;
  }

  /** The name of the turn that a thread takes next, or of one so many turns after that. */
  turnName(thread: string | undefined, later: number = 0): string {
    const { prefix, turn } = this.#progressOf(thread);
    return `${prefix}turn ${turn + later}`;
  }

  /** The name of the call that runs a step's function, which the outermost workflow lacks. */
  ownerOf({ thread }: Call): string | undefined {
    return thread && this.callName(thread);
  }

  #progressOf(thread: string | undefined): Progress {
    if (!this.#progress.has(thread)) {
      const prefix = thread === undefined ? '' : `${this.callName(thread)} > `;
      this.#progress.set(thread, { prefix, turn: 1, history: undefined, instructions: [], tools: [] });
    }
    return this.#progress.get(thread)!;
  }

  #set(name: string, lines: readonly string[], rest: Partial<Step> = {}): void {
    this.steps.set(name, { lines, compare: this.#replaced.has(name) ? 'nothing' : 'all', ...rest });
  }

  #setCall(callId: string, last: string[], rest?: Partial<Step>): void {
    if (this.#rewritten.has(callId)) return;
    this.#set(this.callName(callId), this.#asked.has(callId) ? ['asks for approval', ...last] : last, rest);
  }

  add(entry: Entry): void {
    const { view } = this;
    const historyBefore = entry.type === 'model_responded' ? this.#history(threadOf(view, entry)) : [];
    apply(view, entry);
    const thread = threadOf(view, entry);
    const progress = this.#progressOf(entry.thread);
    switch (entry.type) {
      case 'guardrail_checked':
        return this.#guardrail(entry, progress);
      case 'input_accepted':
        progress.history = thread.history;
        if (!entry.unchecked) this.#set(`${progress.prefix}input guardrails`, ['pass']);
        return this.#set(`${progress.prefix}input`, (entry.replacement ?? thread.input).map(describeItem));
      case 'message_received':
        return void this.#held.push({ id: entry.id, items: entry.items });
      case 'correction_added':
      case 'outcome_settled':
        return void this.#notes.add(describeItem(thread.held.at(-1)!.item));
      case 'held_joined':
        return this.#joined(entry.thread, progress);
      case 'history_edited':
        // The provider refused something, which says nothing about the agent.
        this.#replaced.add(`${this.turnName(entry.thread)}, history`);
        progress.history = thread.history;
        return;
      case 'script_started':
        // A replay is given the outermost workflow's input with the defaults already in it.
        if (entry.inputWithDefaults && entry.thread === undefined) this.#set('input', thread.input.map(describeItem));
        if (entry.thread !== undefined) this.scriptStarts.set(this.callName(entry.thread), entry.at);
        return;
      case 'step_requested':
        return this.#requested(view.calls[entry.call]!, entry, progress);
      case 'configured':
        if (entry.instructions !== undefined) progress.instructions = entry.instructions.split(/\r?\n/);
        if (entry.tools) progress.tools = entry.tools.toSorted();
        return;
      case 'model_responded':
        return this.#responded(entry, thread, progress, historyBefore);
      case 'interrupted': {
        const { kind, callId } = entry.interruption;
        if (kind === 'unknown_outcome' && callId && view.calls[callId]!.attempts === 0)
          this.preempted.add(this.callName(callId));
        if (kind !== 'approval' && kind !== 'safety_check') return;
        if (entry.rewritten) {
          this.#rewritten.add(callId!);
          this.preempted.add(this.callName(callId!));
        }
        this.#asked.add(callId!);
        this.answers.delete(this.callName(callId!));
        return this.#setCall(callId!, [], { compare: 'start' });
      }
      case 'run_paused':
        for (const interruption of pendingOf(view)) {
          if (interruption.kind !== 'unknown_outcome' && interruption.callId)
            this.#setCall(interruption.callId, ['waits for a decision']);
        }
        return;
      case 'decided': {
        const { id, ...answer } = entry.decision;
        const { kind, callId } = view.decided[id]!.question.interruption;
        if (kind === 'unknown_outcome' || !callId) return;
        // Each call that an `always` covered has a recorded decision of its own.
        if ('always' in answer) delete answer.always;
        this.answers.set(this.callName(callId), answer);
        return this.#setCall(callId, [], { compare: 'start' });
      }
      case 'call_started': {
        const { attempts, item, asker } = view.calls[entry.call]!;
        if (entry.rewritten) this.#rewritten.add(entry.call);
        // A sleep's length is often worked out from the clock.
        if (attempts > 1 || asker.kind === 'sleep') return;
        return this.#setCall(entry.call, [`runs with ${JSON.stringify(entry.arguments ?? argumentsOf(item))}`]);
      }
      case 'call_finished':
        if (entry.repeats) this.preempted.add(this.callName(entry.call));
        if (entry.ends) this.endings.set(this.callName(entry.call), entry.ends.output);
        return this.#finished(view.calls[entry.call]!);
      case 'handed_off':
        return this.#set(`${this.turnName(entry.thread)}, handoff`, [`to ${thread.agent}`]);
      case 'compacted': {
        const turn = this.turnName(entry.thread);
        const summary = textOf(entry.summary.content).slice(SUMMARY_HEADING.length);
        return void this.summaries.set(turn, [...(this.summaries.get(turn) ?? []), summary]);
      }
      case 'answered': {
        const text = entry.output === undefined ? (thread.answer ?? '') : JSON.stringify(entry.output, null, 2);
        return this.#set(`${progress.prefix}answer`, text.split('\n'));
      }
      default:
    }
  }

  #guardrail({ stage, name, verdict, call, thread }: EntryOf<'guardrail_checked'>, { prefix }: Progress): void {
    // A call that starts while its response is still streaming is checked before the journal knows it.
    if (call !== undefined && !this.#names.has(call)) return;
    const isMessageCheck = stage === 'input' && !prefix && this.#checksMessage();
    // A message that was dropped is not in the journal, so it cannot be sent again.
    if (isMessageCheck && verdict === 'block') return;
    if (verdict === 'block' && stage === 'input') this.#set(`${prefix}input guardrails`, [`"${name}" blocks the run`]);
    if (stage === 'tool_input') {
      if (verdict === 'block') this.#setCall(call!, [`guardrail "${name}" blocks the run`]);
      return;
    }
    const subject = call ? `${this.callName(call)}, result` : `${prefix}${stage === 'input' ? 'input' : 'answer'}`;
    if (isMessageCheck && this.steps.get(`${subject}, guardrail "${name}"`)?.compare === 'all') return;
    // The replacement gives the guardrail nothing to find, so all that can be checked is that it still runs.
    this.#set(`${subject}, guardrail "${name}"`, ['runs'], { compare: verdict === 'replace' ? 'all' : 'nothing' });
    // A workflow gives its agent the whole input again, so what the guardrail leaves of that can be compared.
    if (verdict !== 'replace' || (stage === 'input' && thread && this.view.calls[thread]!.asker.kind === 'run')) return;
    this.#replaced.add(subject);
    if (stage === 'output' && prefix) this.#replaced.add(prefix.replace(/ > $/, ', result'));
  }

  #checksMessage(): boolean {
    const { start, root } = this.view;
    return Boolean(start.messages) || (root.state.phase !== 'input' && root.uncheckedFrom === undefined);
  }

  #joined(thread: string | undefined, progress: Progress): void {
    if (thread !== undefined || this.#held.length === 0) return;
    const turn = this.turnName(thread);
    const messages = [...(this.messages.get(turn) ?? []), ...this.#held.splice(0)];
    this.messages.set(turn, messages);
    progress.lastWords = undefined;
    this.#set(
      `${turn}, messages`,
      messages.flatMap(({ items }) => items.map(describeItem)),
    );
  }

  #requested(call: Call, { name: step, kind }: EntryOf<'step_requested'>, { prefix }: Progress): void {
    const name = `${prefix}step ${JSON.stringify(step)}`;
    this.#names.set(call.id, name);
    this.calls.set(name, call);
    const lines = { step: 'runs a function', sleep: 'sleeps', wait: 'waits for a signal', call: 'calls', run: 'runs' };
    this.#set(`${name}, kind`, [
      kind === 'call' || kind === 'run' ? `${lines[kind]} ${nameOf(call.item)}` : lines[kind],
    ]);
  }

  /** A history that only grew follows from the other steps. */
  #history(thread: Thread): string[] {
    const isRewritten = thread.history !== this.#progressOf(thread.id).history;
    if (!isRewritten) return ['(all of it: no summary and no filter)'];
    return thread.history.map(describeItem).filter((line) => !this.#notes.has(line));
  }

  #responded(entry: EntryOf<'model_responded'>, thread: Thread, progress: Progress, history: string[]): void {
    const turn = this.turnName(thread.id);
    this.#set(`${progress.prefix}input guardrails`, ['pass']);
    this.#set(`${turn}, instructions`, progress.instructions, { topic: 'instructions' });
    this.#set(`${turn}, tools`, progress.tools, { topic: 'tools' });
    this.#set(`${turn}, history`, history);
    if (entry.withheld) return;
    const response = { id: entry.responseId, items: entry.items, usage: entry.usage };
    this.responses.set(turn, response);
    // The journal does not say that a response asked to be continued, but only such a one is followed by another.
    if (progress.lastWords) progress.lastWords.continues = true;
    progress.lastWords = entry.calls ? undefined : response;
    for (const [index, call] of callsOf(this.view, thread).entries()) {
      const name = `${turn}, call ${index + 1} (${nameOf(call.item)})`;
      this.#names.set(call.id, name);
      this.calls.set(name, call);
    }
    progress.turn++;
    progress.history = thread.history;
  }

  #finished(call: Call): void {
    const name = this.callName(call.id);
    const lines = describeResult(call);
    if (stepNameOf(call) !== undefined) {
      this.finishedAfter.set(name, this.#lastFinished.get(call.thread));
      this.#lastFinished.set(call.thread, name);
    }
    if (this.view.isPreempted && resultOf(call)!.status === 'rejected') this.preempted.add(name);
    if (call.attempts === 0 && this.preempted.has(name)) return void this.steps.delete(name);
    if (call.attempts === 0)
      return this.#setCall(call.id, [`does not run (${resultOf(call)!.status})`], { detail: lines.join(' ') });
    // What a tool threw is never saved, so today's `formatError` cannot be held to the recorded text.
    this.#set(`${name}, result`, lines, resultOf(call)!.status === 'completed' ? {} : { compare: 'nothing' });
  }
}

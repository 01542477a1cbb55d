// What the agent's code did in a run, as named steps. Ids, times, retries, crashes and resumes leave no mark in it,
// so a recording and its replay have the same outline.
import type { ApprovalAnswer, Entry, Item, ModelResponse } from 'turnloop/core';
import { apply, argumentsOf, type Call, type EntryOf, fold, isMessage, kindOf } from 'turnloop/internal';
import { qualifiedName, type RunView, SUMMARY_HEADING, textOf, type Thread, threadOf } from 'turnloop/internal';
import { callsOf, pendingOf, type SessionBase } from 'turnloop/internal';
import { describeResult, resultOf } from './results.ts';

export interface Step {
  lines: readonly string[];
  /** `start` when the step was left unfinished, and `nothing` when what it worked on was never saved. */
  compare: 'all' | 'start' | 'nothing';
  topic?: 'instructions' | 'tools';
  /** Shown in a diff, but not compared. */
  detail?: string;
}

interface Progress {
  prefix: string;
  turn: number;
  history: Item[] | undefined;
  instructions: string[];
  tools: string[];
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
  readonly #names = new Map<string, string>();
  readonly #progress = new Map<string | undefined, Progress>();
  readonly #asked = new Set<string>();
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

  /** The name of the turn that a thread takes next. */
  turnName(thread: string | undefined): string {
    const { prefix, turn } = this.#progressOf(thread);
    return `${prefix}turn ${turn}`;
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
      case 'configured':
        if (entry.instructions !== undefined) progress.instructions = entry.instructions.split(/\r?\n/);
        if (entry.tools) progress.tools = entry.tools.toSorted();
        return;
      case 'model_responded':
        return this.#responded(entry, thread, progress, historyBefore);
      case 'interrupted': {
        const { kind, callId } = entry.interruption;
        if (kind !== 'approval' && kind !== 'safety_check') return;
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
        const { attempts, item } = view.calls[entry.call]!;
        if (attempts > 1) return;
        return this.#setCall(entry.call, [`runs with ${JSON.stringify(entry.arguments ?? argumentsOf(item))}`]);
      }
      case 'call_finished':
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

  #guardrail({ stage, name, verdict, call }: EntryOf<'guardrail_checked'>, { prefix }: Progress): void {
    // A call that starts while its response is still streaming is checked before the journal knows it.
    if (call !== undefined && !this.#names.has(call)) return;
    if (verdict === 'block' && stage === 'input') this.#set(`${prefix}input guardrails`, [`"${name}" blocks the run`]);
    if (stage === 'tool_input') {
      if (verdict === 'block') this.#setCall(call!, [`guardrail "${name}" blocks the run`]);
      return;
    }
    const subject = call ? `${this.callName(call)}, result` : `${prefix}${stage === 'input' ? 'input' : 'answer'}`;
    // The replacement gives the guardrail nothing to find, so all that can be checked is that it still runs.
    this.#set(`${subject}, guardrail "${name}"`, ['runs'], { compare: verdict === 'replace' ? 'all' : 'nothing' });
    if (verdict !== 'replace') return;
    this.#replaced.add(subject);
    if (stage === 'output' && prefix) this.#replaced.add(prefix.replace(/ > $/, ', result'));
  }

  /** A history that only grew follows from the other steps. */
  #history(thread: Thread): string[] {
    const isRewritten = thread.history !== this.#progressOf(thread.id).history;
    return isRewritten ? thread.history.map(describeItem) : ['(all of it: no summary and no filter)'];
  }

  #responded(entry: EntryOf<'model_responded'>, thread: Thread, progress: Progress, history: string[]): void {
    const turn = this.turnName(thread.id);
    this.#set(`${progress.prefix}input guardrails`, ['pass']);
    this.#set(`${turn}, instructions`, progress.instructions, { topic: 'instructions' });
    this.#set(`${turn}, tools`, progress.tools, { topic: 'tools' });
    this.#set(`${turn}, history`, history);
    if (entry.withheld) return;
    this.responses.set(turn, { id: entry.responseId, items: entry.items, usage: entry.usage });
    for (const [index, call] of callsOf(this.view, thread).entries()) {
      const name = `${turn}, call ${index + 1} (${nameOf(call.item)})`;
      this.#names.set(call.id, name);
      this.calls.set(name, call);
    }
    progress.turn++;
    progress.history = thread.history;
  }

  #finished(call: Call): void {
    const lines = describeResult(call);
    if (call.attempts === 0)
      return this.#setCall(call.id, [`does not run (${resultOf(call)!.status})`], { detail: lines.join(' ') });
    // What a tool threw is never saved, so today's `formatError` cannot be held to the recorded text.
    this.#set(
      `${this.callName(call.id)}, result`,
      lines,
      resultOf(call)!.status === 'completed' ? {} : { compare: 'nothing' },
    );
  }
}

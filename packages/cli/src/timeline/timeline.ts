import { isDeepStrictEqual } from 'node:util';
import type { Entry, Interruption, Item, RunSummary, Usage } from 'turnloop/core';
import {
  applySaved,
  argumentsOf,
  type EntryOf,
  fold,
  isCallOutput,
  isMessage,
  pairId,
  type RunView,
  summaryOf,
  threadOf,
} from 'turnloop/internal';
import { startsWorkflow } from '../summary.ts';
import { count } from '../text.ts';
import { argumentFields, contentOf, nameOf } from './content.ts';
import { circumstancesOf, field, KIND_NAMES, subjectOf, VERBS, waitText } from './question.ts';
import { remarkOn, tokensOf } from './remarks.ts';
import type { Step } from './step.ts';

export interface Overview extends RunSummary {
  usage: Usage;
  toolCalls: number;
  isWorkflow: boolean;
}

/** A journal does not know that its process has died, or that a post has woken it. The store's summary does. */
export const withNews = (overview: Overview, { updatedAt, status, stalled }: RunSummary): Overview =>
  updatedAt < overview.updatedAt ? overview : { ...overview, status, stalled };

/** A journal as steps that people can read. It takes entries as they come, and knows which steps they changed. */
export class Timeline {
  readonly steps: Step[] = [];
  /** Data URLs. Steps refer to them by place, so that a step stays small. */
  readonly images: string[] = [];
  readonly #view: RunView;
  /** For each entry, the steps that it made or changed. */
  readonly #changes: Step[][] = [];
  readonly #calls = new Map<string | undefined, Step>();
  /** When each running call last started. */
  readonly #startedAt = new Map<Step, number>();
  /** The questions and waits that are still open, by the view's key for each. */
  readonly #waits = new Map<string, Step>();
  /** When each thread was last free to ask its model. */
  readonly #freeAt = new Map<string | undefined, number>();
  /** The agents of the nested threads that began without their input. */
  readonly #withoutInput = new Map<string | undefined, string>();
  #resumedAt = 0;
  #isWorkflow = false;
  #entry: Entry;

  constructor(entries: readonly Entry[]) {
    // Folding it whole first reports a corrupt journal as such.
    fold(entries);
    this.#view = fold(entries.slice(0, 1));
    this.#entry = entries[0]!;
    this.extend(entries);
  }

  /** How many entries it has taken. */
  get position(): number {
    return this.#changes.length;
  }

  get overview(): Overview {
    const { usage, toolCalls } = this.#view;
    return { ...summaryOf(this.#view), usage, toolCalls, isWorkflow: this.#isWorkflow };
  }

  endsWith(entry: Entry | undefined): boolean {
    return entry?.type === this.#entry.type && entry.at === this.#entry.at;
  }

  changedSince(position: number): Step[] {
    return [...new Set(this.#changes.slice(position).flat())];
  }

  extend(entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (this.position > 0) applySaved(this.#view, entry);
      this.#changes.push([]);
      this.#entry = entry;
      this.#describe(entry);
      this.#closeWaits(entry);
    }
  }

  #add(kind: Step['kind'], title: string, details: Partial<Step> = {}, under = this.#entry.thread): Step {
    const parent = this.#calls.get(under)?.id;
    const step = { id: this.steps.length, parent, at: this.#entry.at, kind, title, fields: [], images: [], ...details };
    this.steps.push(step);
    return this.#change(step, {});
  }

  #change(step: Step, details: Partial<Step>): Step {
    this.#changes.at(-1)!.push(step);
    return Object.assign(step, details);
  }

  #fill(step: Step, item: Item): void {
    const { fields, images } = contentOf(item);
    step.fields.push(...fields);
    for (const image of images) step.images.push(this.images.push(image) - 1);
  }

  #describe(entry: Entry): void {
    if (/^(input_accepted|held_joined|call_finished|handed_off|compacted)$/.test(entry.type))
      this.#freeAt.set(entry.thread, entry.at);
    switch (entry.type) {
      case 'run_started':
        return this.#input(entry.input);
      case 'agent_started':
        if (entry.input.length > 0) this.#add('agent', entry.agent);
        else this.#withoutInput.set(entry.thread, entry.agent);
        return this.#input(entry.input);
      case 'input_accepted': {
        // The input of a run that was queued or sent, or of a workflow's agent, is saved only now, after its guardrails.
        const agent = this.#withoutInput.get(entry.thread);
        if (agent !== undefined) this.#add('agent', agent);
        return this.#input(entry.posts || agent !== undefined ? (entry.replacement ?? []) : []);
      }
      case 'message_received':
        for (const item of entry.items)
          this.#fill(this.#add('input', item.role ?? item.type!, { state: entry.interrupts && 'interrupts' }), item);
        return;
      case 'step_requested':
        return this.#requested(entry);
      case 'call_waiting':
        return this.#waiting(entry);
      case 'model_responded':
        return this.#responded(entry);
      case 'interrupted':
        return this.#asked(entry.interruption);
      case 'decided':
        return this.#decided(entry);
      case 'call_started':
        return this.#started(entry);
      case 'call_withdrawn':
        this.#startedAt.delete(this.#change(this.#calls.get(entry.call)!, { state: 'proposed', span: undefined }));
        return;
      case 'call_finished':
        return this.#finished(entry);
      case 'compacted':
        return this.#fill(this.#add('note', 'History compacted'), entry.summary);
      case 'guardrail_checked':
        this.#add(
          'guardrail',
          `${entry.name} (${entry.stage.replace('_', ' ')})`,
          { state: entry.verdict },
          entry.call,
        );
        return;
      case 'handed_off': {
        const { agent } = threadOf(this.#view, entry);
        this.#add('handoff', `to ${agent}${entry.history ? ', with a filtered history' : ''}`);
        return;
      }
      default:
        return this.#note(entry);
    }
  }

  #note(entry: Entry): void {
    if (startsWorkflow(entry)) this.#isWorkflow = true;
    // A call that has steps of its own pauses with them.
    if (entry.type === 'run_paused')
      for (const step of this.#startedAt.keys()) this.#change(step, { state: 'waiting' });
    if (entry.type === 'run_resumed') this.#resumedAt = entry.at;
    if (entry.type === 'run_failed' || entry.type === 'run_cancelled') this.#stopped();
    const remark = remarkOn(entry);
    if (remark) this.#add('note', remark.title, remark);
  }

  /** A call that started and has no outcome may have acted, so it must not look as if it never ran. */
  #stopped(): void {
    const isFinal = this.#view.status === 'cancelled';
    for (const [id, call] of Object.entries(this.#view.calls)) {
      if (call.state.phase === 'finished' || (call.state.phase !== 'started' && !isFinal)) continue;
      const step = this.#calls.get(id)!;
      const state = step.kind === 'wait' ? 'given up' : call.attempts > 0 ? 'unfinished' : 'not run';
      this.#stopClock(this.#change(step, { state }));
    }
  }

  /** A workflow's step, or a call from code that the model wrote. */
  #requested({ call, name, kind, item }: EntryOf<'step_requested'>): void {
    const isWait = kind === 'sleep' || kind === 'wait';
    const title =
      kind === 'call' && !name.includes(nameOf(item))
        ? `${nameOf(item)} (${name})`
        : kind === 'call'
          ? nameOf(item)
          : name;
    this.#calls.set(
      call,
      this.#add(isWait ? 'wait' : 'call', title, { state: 'proposed', fields: isWait ? [] : argumentFields(item) }),
    );
  }

  #started({ call, at, arguments: args }: EntryOf<'call_started'>): void {
    const step = this.#calls.get(call)!;
    if (step.kind === 'wait') return;
    const { item } = this.#view.calls[call]!;
    const changed = isDeepStrictEqual(args, argumentsOf(item)) ? undefined : args;
    // A call with steps of its own starts again after each pause, and spans them all.
    const from = Object.hasOwn(this.#view.threads, call) ? (step.span?.from ?? at) : at;
    this.#change(step, {
      state: 'running',
      span: { from },
      fields: [...argumentFields(item), ...field('ran with', changed)],
    });
    this.#startedAt.set(step, at);
  }

  /** The call is not at work any more. Gives how long it was, if it was. */
  #stopClock(step: Step): number | undefined {
    const { at } = this.#entry;
    const began = this.#startedAt.get(step);
    if (this.#startedAt.delete(step)) step.span = { from: step.span!.from, to: at };
    return began && at - began;
  }

  #finished({ call, status = 'completed', items, reconciled }: EntryOf<'call_finished'>): void {
    const step = this.#calls.get(call)!;
    this.#change(step, { state: status.replace('_', ' '), durationMs: this.#stopClock(step) ?? step.durationMs });
    for (const item of items) this.#fill(step, item);
    if (reconciled) this.#add('note', 'The tool looked this result up', {}, call);
  }

  #waiting(entry: EntryOf<'call_waiting'>): void {
    const call = this.#calls.get(entry.call)!;
    this.#change(call, { state: 'waiting', durationMs: this.#stopClock(call) });
    const [title, span] = [`Wait for ${waitText(entry)}`, { from: entry.at }];
    const isTimer = entry.key === undefined;
    this.#waits.set(
      entry.call,
      call.kind === 'wait'
        ? this.#change(call, { title: isTimer ? `${call.title}: ${waitText(entry)}` : title, span })
        : this.#add('wait', title, { span }, entry.call),
    );
  }

  #closeWaits({ type, at }: Entry): void {
    if (!/^(interrupted|call_finished|run_cancelled|limits_set)$/.test(type)) return;
    for (const [key, step] of this.#waits) {
      if (Object.hasOwn(this.#view.waits, key)) continue;
      const { from } = step.span!;
      this.#change(step, { span: { from, to: at }, durationMs: at - from });
      this.#waits.delete(key);
    }
  }

  /** An input may be a whole conversation. What is new in it comes after the model's last word. */
  #input(items: readonly Item[]): void {
    const start = items.slice(0, -1).findLastIndex((item) => !isMessage(item) || item.role === 'assistant') + 1;
    if (start > 0) this.#add('note', `The input begins with ${count(start, 'earlier item')}`);
    for (const item of items.slice(start)) this.#fill(this.#add('input', item.role ?? item.type!), item);
  }

  #responded(entry: EntryOf<'model_responded'>): void {
    const { agent, model, turns } = threadOf(this.#view, entry);
    const calls = (entry.calls ?? []).map((id) => this.#view.calls[id]!);
    const from = Math.max(this.#freeAt.get(entry.thread) ?? entry.at, this.#resumedAt);
    this.#add('turn', `${turns} · ${agent} · ${model}`, {
      state: entry.withheld && 'withheld',
      durationMs: entry.at - from,
      span: { from, to: entry.at },
      tokens: tokensOf(entry.usage),
    });
    this.#freeAt.set(entry.thread, entry.at);
    const local = new Map(calls.map((call) => [call.item, call.id]));
    const hosted = new Map<string, Step>();
    for (const item of entry.items) {
      const asked = isCallOutput(item) ? hosted.get(pairId(item)) : undefined;
      if (asked) this.#fill(asked, item);
      else if (isMessage(item)) this.#fill(this.#add('message', agent), item);
      else if (item.type === 'reasoning') this.#fill(this.#add('reasoning', agent), item);
      else if (item.type === 'compaction') this.#add('note', 'History compacted');
      else {
        const kind = item.type === 'tool_search_call' ? 'search' : 'call';
        const step = this.#add(kind, nameOf(item), { state: 'proposed', fields: argumentFields(item) });
        if (local.has(item)) this.#calls.set(local.get(item), step);
        else {
          step.state = item.error || item.status === 'failed' ? 'failed' : 'hosted';
          this.#fill(step, item);
          hosted.set(pairId(item), step);
        }
      }
    }
  }

  #asked(question: Interruption): void {
    const call = this.#calls.get(question.callId);
    // Nobody knows when a call that was cut off stopped working.
    if (call && this.#startedAt.delete(call)) call.span = undefined;
    if (call) this.#change(call, { state: 'waiting' });
    const title = `${KIND_NAMES[question.kind]}: ${subjectOf(question)}`;
    // Without the editor's own preview, the patch is the one that the call already shows.
    const fields = circumstancesOf(question).filter(({ format }) => format !== 'diff' || question.preview);
    this.#waits.set(
      question.id,
      this.#add('question', title, { fields, span: { from: this.#entry.at } }, question.callId),
    );
  }

  #decided({ decision }: EntryOf<'decided'>): void {
    const { callId } = this.#view.decided[decision.id]!.question.interruption;
    const state = VERBS[decision.decision];
    const call = this.#calls.get(callId);
    if (call) this.#change(call, { state });
    const fields = [
      ...field('edited', 'arguments' in decision ? decision.arguments : undefined),
      // On a run that has ended, no result follows.
      ...field('result', 'output' in decision && this.#view.status === 'cancelled' ? decision.output : undefined),
      ...field('reason', 'reason' in decision ? decision.reason : undefined, 'prose'),
    ];
    const answers = this.#waits.get(decision.id)!.id;
    this.#waits.delete(decision.id);
    const always = 'always' in decision && decision.always ? ', for the rest of the run' : '';
    this.#add('decision', `${state}${decision.by ? ` by ${decision.by}` : ''}${always}`, { fields, answers }, callId);
  }
}

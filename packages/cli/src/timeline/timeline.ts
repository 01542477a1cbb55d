import { isDeepStrictEqual } from 'node:util';
import type { Entry, Interruption, Item, RunSummary, Usage } from 'turnloop/core';
import {
  apply,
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
import { count } from '../text.ts';
import { argumentFields, contentOf, nameOf } from './content.ts';
import { circumstancesOf, field, KIND_NAMES, subjectOf, VERBS } from './question.ts';
import type { Step } from './step.ts';

export interface Overview extends RunSummary {
  usage: Usage;
  toolCalls: number;
}

/** A journal as steps that people can read. It takes entries as they come, and knows which steps they changed. */
export class Timeline {
  readonly steps: Step[] = [];
  /** Data URLs. Steps refer to them by place, so that a step stays small. */
  readonly images: string[] = [];
  readonly #view: RunView;
  /** For each entry, the steps that it made or changed. */
  readonly #changes: Step[][] = [];
  readonly #calls = new Map<string | undefined, Step>();
  /** When each running call started. */
  readonly #startedAt = new Map<Step, number>();
  /** When each thread was last free to ask its model. */
  readonly #freeAt = new Map<string | undefined, number>();
  #resumedAt = 0;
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
    return { ...summaryOf(this.#view), usage: this.#view.usage, toolCalls: this.#view.toolCalls };
  }

  endsWith(entry: Entry | undefined): boolean {
    return entry?.type === this.#entry.type && entry.at === this.#entry.at;
  }

  changedSince(position: number): Step[] {
    return [...new Set(this.#changes.slice(position).flat())];
  }

  extend(entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (this.position > 0) apply(this.#view, entry);
      this.#changes.push([]);
      this.#entry = entry;
      this.#describe(entry);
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
    if (/^(input_accepted|call_finished|handed_off|compacted)$/.test(entry.type))
      this.#freeAt.set(entry.thread, entry.at);
    switch (entry.type) {
      case 'run_started':
        return this.#input(entry.input);
      case 'agent_started':
        this.#add('agent', entry.agent);
        return this.#input(entry.input);
      case 'model_responded':
        return this.#responded(entry);
      case 'interrupted':
        return this.#asked(entry.interruption);
      case 'decided':
        return this.#decided(entry);
      case 'call_started': {
        const step = this.#change(this.#calls.get(entry.call)!, { state: 'running' });
        const { item } = this.#view.calls[entry.call]!;
        const changed = isDeepStrictEqual(entry.arguments, argumentsOf(item)) ? undefined : entry.arguments;
        step.fields = [...argumentFields(item), ...field('ran with', changed)];
        this.#startedAt.set(step, entry.at);
        return;
      }
      case 'call_withdrawn':
        this.#startedAt.delete(this.#change(this.#calls.get(entry.call)!, { state: 'proposed' }));
        return;
      case 'call_finished': {
        const step = this.#calls.get(entry.call)!;
        const began = this.#startedAt.get(step);
        this.#startedAt.delete(step);
        const state = (entry.status ?? 'completed').replace('_', ' ');
        this.#change(step, { state, durationMs: began && entry.at - began });
        for (const item of entry.items) this.#fill(step, item);
        return;
      }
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
    if (entry.type === 'configured' && (entry.instructions || entry.tools?.length)) {
      const fields = [
        ...field('instructions', entry.instructions, 'prose'),
        ...field('tools', entry.tools?.join(', ')),
      ];
      this.#add('note', 'Configured', { fields });
    } else if (entry.type === 'run_resumed') {
      this.#resumedAt = entry.at;
      this.#add('note', 'Resumed');
    } else if (entry.type === 'limits_set') {
      this.#add('note', 'Limits set', {
        fields: [...field('turns', entry.maxTurns), ...field('budget', entry.budget)],
      });
    } else if (entry.type === 'summary_written') {
      const tokens = { input: entry.usage.inputTokens, output: entry.usage.outputTokens };
      this.#add('note', `Summary written by ${entry.model}`, { tokens });
    } else if (entry.type === 'compacted') {
      this.#fill(this.#add('note', 'History compacted'), entry.summary);
    } else if (entry.type === 'run_failed') {
      this.#stopped('Run stopped', { state: 'failed', fields: field(entry.code, entry.message, 'prose') });
    } else if (entry.type === 'run_cancelled') {
      const { by, reason, supersededBy } = entry;
      const fields = [...field('reason', reason, 'prose'), ...field('superseded by', supersededBy)];
      this.#stopped(`Run cancelled${by ? ` by ${by}` : ''}`, { fields });
    }
  }

  /** A call that started and has no outcome may have acted, so it must not look as if it never ran. */
  #stopped(title: string, details: Partial<Step>): void {
    const isFinal = this.#view.status === 'cancelled';
    for (const [id, call] of Object.entries(this.#view.calls)) {
      if (call.state.phase === 'finished' || (call.state.phase !== 'started' && !isFinal)) continue;
      this.#change(this.#calls.get(id)!, { state: call.attempts > 0 ? 'unfinished' : 'not run' });
    }
    this.#add('note', title, details);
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
    this.#add('turn', `${turns} · ${agent} · ${model}`, {
      state: entry.withheld && 'withheld',
      durationMs: entry.at - Math.max(this.#freeAt.get(entry.thread) ?? entry.at, this.#resumedAt),
      tokens: { input: entry.usage.inputTokens, output: entry.usage.outputTokens },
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
    if (call) this.#startedAt.delete(this.#change(call, { state: 'waiting' }));
    const title = `${KIND_NAMES[question.kind]}: ${subjectOf(question)}`;
    // Without the editor's own preview, the patch is the one that the call already shows.
    const fields = circumstancesOf(question).filter(({ format }) => format !== 'diff' || question.preview);
    this.#add('question', title, { fields }, question.callId);
  }

  #decided({ decision }: EntryOf<'decided'>): void {
    const { callId } = this.#view.decided[decision.id]!.question.interruption;
    const state = VERBS[decision.decision];
    const call = this.#calls.get(callId);
    if (call) this.#change(call, { state });
    const fields = [
      ...field('edited', 'arguments' in decision ? decision.arguments : undefined),
      ...field('reason', 'reason' in decision ? decision.reason : undefined, 'prose'),
    ];
    const always = 'always' in decision && decision.always ? ', for the rest of the run' : '';
    this.#add('decision', `${state}${decision.by ? ` by ${decision.by}` : ''}${always}`, { fields }, callId);
  }
}

import type { Writable } from 'node:stream';
import { styleText } from 'node:util';
import type { Interruption } from 'turnloop/core';
import { count, duration, oneLine, visible, visibleJson } from '../text.ts';
import { circumstancesOf, KIND_NAMES, subjectOf } from '../timeline/question.ts';
import { type Field, lineTone, type Step, type Tone, toneOf } from '../timeline/step.ts';

const STYLES = {
  good: 'green',
  bad: 'red',
  waiting: 'yellow',
  active: 'cyan',
  strong: 'bold',
  faint: 'dim',
} as const;

type Style = Tone | 'strong' | 'faint';
/** Text, or text with a style. */
type Span = string | readonly [Style, string];

const KIND_WIDTH = 10;

/** The only way to the terminal. Whatever it is given stays text: the colours are added after the escaping. */
export class Printer {
  readonly #stream: Writable;
  readonly #hasColour: boolean;
  #isMidLine = false;

  constructor(stream: Writable) {
    this.#stream = stream;
    // Asked once, since Node reads the environment each time.
    this.#hasColour = styleText('bold', 'x', { stream }) !== 'x';
  }

  #paint(span: Span): string {
    const [style, text] = typeof span === 'string' ? (['plain', span] as const) : span;
    const safe = visible(text).replaceAll('\n', ' ');
    if (style === 'plain' || !safe || !this.#hasColour) return safe;
    return styleText(STYLES[style], safe, { validateStream: false });
  }

  /** Exactly one line. */
  line(...spans: Span[]): void {
    this.endLine();
    this.#stream.write(`${spans.map((span) => this.#paint(span)).join('')}\n`);
  }

  /** Running text, as it streams in. A carriage return at the end of a piece belongs to the next one's line feed. */
  write(text: string): void {
    const safe = visible(text.replace(/\r$/, ''));
    if (safe) this.#isMidLine = !safe.endsWith('\n');
    this.#stream.write(safe);
  }

  endLine(): void {
    if (this.#isMidLine) this.write('\n');
  }

  json(value: unknown): void {
    this.#stream.write(`${visibleJson(value)}\n`);
  }

  table(header: string[], rows: Span[][]): void {
    const width = (span: Span): number => oneLine(typeof span === 'string' ? span : span[1]).length;
    const all = [header.map((name): Span => ['faint', name]), ...rows];
    const widths = header.map((_, column) => Math.max(...all.map((row) => width(row[column]!))));
    for (const row of all) {
      const last = row.findLastIndex(width);
      this.line(
        ...row.slice(0, last).flatMap((cell, at) => [cell, ' '.repeat(widths[at]! - width(cell) + 2)]),
        row[last]!,
      );
    }
  }

  /** Each line is behind a bar, so that none can pass for a step of its own. */
  fields(fields: readonly Field[], indent: string): void {
    for (const { label, text, format, omitted } of fields) {
      const lines = visible(text).trimEnd().split('\n');
      const bar: Span = ['faint', `${indent}│ `];
      if (label && lines.length > 1) this.line(bar, ['faint', `${label}:`]);
      const lead: Span = ['faint', !label ? '' : lines.length > 1 ? '  ' : `${label}: `];
      for (const line of lines) this.line(bar, lead, [format === 'diff' ? lineTone(line) : 'plain', line]);
      if (omitted) this.line(bar, ['faint', `… ${count(omitted, 'more character')}`]);
    }
  }

  step(step: Pick<Step, 'kind' | 'title' | 'fields'> & Partial<Step>, indent: string, time = ''): void {
    const { kind, title, state, durationMs, tokens, images = [] } = step;
    const facts = [
      durationMs !== undefined && duration(durationMs),
      tokens && `${tokens.input} in, ${tokens.output} out`,
      images.length > 0 && count(images.length, 'image'),
    ];
    this.line(
      ['faint', `${time}${indent}${kind.padEnd(KIND_WIDTH)}`],
      [kind === 'turn' || kind === 'note' ? 'faint' : 'strong', title],
      state ? [toneOf(state), `  ${state}`] : '',
      ...facts.map((fact): Span => ['faint', fact ? `  ${fact}` : '']),
    );
    this.fields(step.fields, ' '.repeat(time.length + indent.length + KIND_WIDTH));
  }

  /** Never shortened: an approver must see all that is approved. */
  question(question: Interruption): void {
    const { kind, agent, arguments: args } = question;
    this.line(['waiting', `${KIND_NAMES[kind]}: `], ['strong', subjectOf(question)], ['faint', `  agent ${agent}`]);
    if (args !== undefined) this.fields([{ label: 'arguments', text: visibleJson(args), format: 'code' }], '  ');
    this.fields(circumstancesOf(question), '  ');
  }
}

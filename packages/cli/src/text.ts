// How values are written for people. The terminal and the page share it, so it uses nothing from Node.

/** Characters that drive a terminal, change the reading order or draw nothing, but for those that prose and emoji need. */
const UNSEEN = /(?![\n\t\u00ad]|\p{Join_Control}|\ufe0e|\ufe0f)[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Every character that makes two different texts look the same by drawing nothing, or only a gap. */
const BLANK = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const escape = (character: string): string =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Text with every control character spelled out, apart from line ends and tabs. */
export const visible = (text: string): string => text.replaceAll('\r\n', '\n').replace(UNSEEN, escape);

/** Stricter than `visible`, for what a person approves: joiners and unusual spaces are spelled out too. */
export const spelledOut = (text: string): string => text.replace(BLANK, escape);

/** For names and ids, which must not be able to start a line of their own. */
export const oneLine = (text: string): string => visible(text).replace(/[\n\t]/g, ' ');

/** JSON that is safe to print. The escapes are JSON's own, so it parses to the same value. */
export const visibleJson = (value: unknown, indent?: number): string => spelledOut(JSON.stringify(value, null, indent));

export const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** The first `length` characters, without half of a surrogate pair. */
export const head = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, '');

/** One line of at most `length` characters, and an ellipsis if there was more. */
export const excerpt = (text: string, length: number): string =>
  oneLine(head(text, length)) + (text.length > length ? '…' : '');

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** It has no currency sign, since the money is that of the application's price table. */
export const money = (cost: number): string =>
  cost.toLocaleString(
    'en-US',
    cost < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;

export function duration(ms: number): string {
  if (ms < 1_000) return `${ms} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(1)} s`;
  if (ms < 3_600_000) return `${(ms / 60_000).toFixed(1)} min`;
  return ms < 86_400_000 ? `${(ms / 3_600_000).toFixed(1)} h` : `${(ms / 86_400_000).toFixed(1)} days`;
}

/** Local time, as `2026-01-31 09:05:00`. */
export const localTime = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');

export const localDate = (at: number): string => localTime(at).slice(0, 10);

/** Deciding needs no agent, but running does. Wherever a decision is made, this says how the run goes on. */
export const RESUME_CALL = 'await runner.resumeReady([agent]);';

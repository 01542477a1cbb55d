import { LIMITS } from './limits.ts';

export type JsonObject = Record<string, unknown>;
export type MaybePromise<T> = T | PromiseLike<T>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isThenable = <T>(value: MaybePromise<T>): value is PromiseLike<T> =>
  typeof (value as PromiseLike<T> | undefined)?.then === 'function';

/** JSON text, with a BigInt as its digits. Throws on a cycle. */
export function toJsonText(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) => (typeof part === 'bigint' ? String(part) : part)) ?? 'null';
}

/** A copy that is the same before and after saving. */
export const toJson = <T>(value: T): T => JSON.parse(toJsonText(value)) as T;

export function isTooDeep(value: unknown, room: number = LIMITS.jsonDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (room === 0) return true;
  const parts: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let at = 0; at < parts.length; at++)
    if (typeof parts[at] === 'object' && isTooDeep(parts[at], room - 1)) return true;
  return false;
}

/** A 64-bit digest that tells texts apart. It detects change; it does not resist a forger. */
export function digest(text: string): string {
  let a = 0x811c9dc5;
  let b = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    a = Math.imul(a ^ code, 0x01000193);
    b = Math.imul(((b << 13) | (b >>> 19)) ^ code, 0x5bd1e995) + a;
  }
  return [b, a].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** Goes on at once where the value is at hand. */
export const andThen = <T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> =>
  isThenable(value) ? value.then(next) : next(value);

export const isPlainObject = (value: unknown): value is JsonObject =>
  isObject(value) && (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;

/** Whether two JSON values are equal, whatever the order of their keys. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  const agrees = (key: string): boolean => isSameJson((a as JsonObject)[key], (b as JsonObject)[key]);
  return Array.isArray(a) === Array.isArray(b) && [...keys].every(agrees);
}

/**
 * What the application is given of the runtime's own data, so that changing it changes no run. Arrays, plain
 * objects, dates, maps and sets are copied; strings, errors and other instances are shared.
 */
export function copyOf<T>(value: T, copies: Map<unknown, unknown> = new Map(), room: number = LIMITS.jsonDepth * 2): T {
  if (typeof value !== 'object' || value === null || room === 0) return value;
  if (copies.has(value)) return copies.get(value) as T;
  if (!Array.isArray(value) && !isPlainObject(value)) {
    const kind: unknown = value.constructor;
    if (kind === Date) return new Date(value as unknown as Date) as T;
    if (kind !== Map && kind !== Set) return value;
    // One that holds itself keeps the original there.
    copies.set(value, value);
    const copy = new (kind as SetConstructor)(copyOf([...(value as unknown as Set<unknown>)], copies, room - 1));
    return copies.set(value, copy).get(value) as T;
  }
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as JsonObject;
  copies.set(value, copy);
  for (const key of Object.keys(copy)) {
    if (typeof copy[key] === 'object') copy[key] = copyOf(copy[key], copies, room - 1);
  }
  return copy as T;
}

/** The total length of the strings in a JSON value. */
export function textLength(value: unknown): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length : 0;
  let length = 0;
  if (Array.isArray(value)) for (const part of value) length += textLength(part);
  else for (const key in value) length += textLength((value as JsonObject)[key]);
  return length;
}

/** A record's own field. Keys come from outside, and `constructor` must not find Object's. */
export const own = <T>(record: Readonly<Record<string, T>>, key: string | undefined): T | undefined =>
  key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;

/** A JSON value with its strings changed. Whatever holds no changed string is shared with the original. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const parts = value.map((part: unknown) => mapStrings(part, change));
    return (parts.every((part, at) => part === value[at]) ? value : parts) as T;
  }
  let copy: JsonObject | undefined;
  for (const key in value) {
    const part = mapStrings(value[key], change);
    if (part !== value[key]) (copy ??= { ...value } as JsonObject)[key] = part;
  }
  return (copy ?? value) as T;
}

/** A faster `copyOf`, for what is known to be JSON. */
export function copyJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson) as T;
  const copy = { ...value } as JsonObject;
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyJson(copy[key]);
  return copy as T;
}

/** Whether a JSON value is within the depth, and has no string with half of a surrogate pair. */
export function isWellFormed(value: object, room: number): boolean {
  const parts: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at];
    if (typeof part === 'string' && !part.isWellFormed()) return false;
    if (typeof part === 'object' && part !== null && (room === 1 || !isWellFormed(part, room - 1))) return false;
  }
  return true;
}

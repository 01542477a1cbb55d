// The part of code mode that runs inside QuickJS. It gets there as source text, so it can use nothing outside itself.
import type { Delivery, Ending, Program } from './protocol.ts';

type EndEvent = { type: 'end' } & Ending;

export type GuestEvent =
  | { type: 'call'; tool: string; args: string }
  | { type: 'log'; text: string }
  | { type: 'ignored' | 'noticed'; call: number }
  | Exclude<EndEvent, { kind: 'limit' }>;

export interface Guest {
  /** Takes a `Program` without its code as JSON, and the function that its code compiled to. */
  start(program: string, main: () => Promise<unknown>): void;
  deliver(delivery: string): void;
  fail(error: unknown): void;
}

export function guest(emitJson: (event: string) => void): Guest {
  const { parse, stringify } = JSON;
  // Without a prototype, an event is out of reach of a `toJSON` that the code has added to all objects.
  const emit = (event: GuestEvent): void => emitJson(stringify({ __proto__: null, ...event }));
  const waiting = new Map<number, (delivery: Delivery) => void>();
  let limits: Pick<Program, 'maxDepth' | 'argumentsLength'>;
  let calls = 0;
  let missing: string | undefined;

  /** From 1e21 on, a number with few digits is taken for a measurement, such as 6.02e23. */
  const isExact = (value: number): boolean =>
    Math.abs(value) <= Number.MAX_SAFE_INTEGER || (Math.abs(value) >= 1e21 && Number(value.toPrecision(15)) === value);

  const inexact = (value: number | bigint): Error =>
    new RangeError(`An integer near ${value} is too large to keep exactly. Give it as a string.`);

  const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

  function asJson(value: unknown): unknown {
    // A BigInt is never a measurement: every digit of it is meant.
    if (typeof value === 'bigint' && !Number.isSafeInteger(Number(value))) throw inexact(value);
    if (typeof value === 'bigint' || value instanceof Number) return asJson(Number(value));
    if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${value} is not a JSON number.`);
    if (typeof value === 'number' && !isExact(value)) throw inexact(value);
    const tag = tagOf(value);
    if (tag === 'Promise') throw new TypeError('A promise is not JSON. Await it first.');
    if (['Object', 'Array', 'String', 'Number', 'Boolean', 'Null', 'Undefined'].includes(tag)) return value;
    throw new TypeError(`A value of type ${tag} is not JSON. Use plain objects, arrays, text and numbers.`);
  }

  /** A tool gets exactly what the code meant, or nothing. JSON would turn these two into null. */
  function asArgument(value: unknown, holder: Record<string, unknown>, key: string): unknown {
    if (value === null && holder[key] instanceof Date) throw new TypeError('An invalid date is not JSON.');
    if (value === undefined && Array.isArray(holder)) throw new TypeError(`Item ${key} of an array is undefined.`);
    return asJson(value);
  }

  /** The model reads what is returned, so a value that JSON lacks is spelled out. */
  function asResult(value: unknown): unknown {
    if (value instanceof Map) {
      // As fields, keys that are objects, or that read the same, would be lost.
      const keys = new Set([...value.keys()].filter((key) => Object(key) !== key).map(String));
      return keys.size === value.size ? Object.fromEntries(value) : [...value];
    }
    if (value instanceof Set) return [...value];
    if (value instanceof Error) return { name: value.name, message: value.message };
    const isSpelled =
      typeof value === 'bigint' || value instanceof RegExp || (typeof value === 'number' && !Number.isFinite(value));
    return isSpelled ? String(value) : asJson(value);
  }

  /** The host must be able to walk whatever leaves the sandbox, and its stack is smaller. */
  function toJson(root: unknown, convert: typeof asArgument): string | undefined {
    const path: unknown[] = [];
    return stringify(root, function (this: Record<string, unknown>, key, given: unknown) {
      const value = convert(given, this, key);
      if (typeof value !== 'object' || value === null) return value;
      while (path.length > 0 && path.at(-1) !== this) path.pop();
      if (path.push(value) <= limits.maxDepth) return value;
      throw new RangeError(`The value is nested more than ${limits.maxDepth} levels deep.`);
    });
  }

  function show(value: unknown): string {
    if (value instanceof Error) return `${value.name}: ${value.message}`;
    try {
      return typeof value === 'object' ? `${toJson(value, asResult)}` : String(value as string);
    } catch (error) {
      return `[${(error as Error).message}]`;
    }
  }

  function fail(error: unknown): void {
    const line = error instanceof Error ? /\bcode\.js:(\d+)/.exec(error.stack ?? '')?.[1] : undefined;
    emit({
      type: 'end',
      kind: 'threw',
      message: show(error),
      line: line ? Number(line) : undefined,
      missing: error instanceof TypeError ? missing : undefined,
    });
  }

  /** A promise that knows whether anything waits for it. `await` calls `then` on a subclass. */
  class CallPromise extends Promise<unknown> {
    onNoticed: (() => void) | undefined;

    static override get [Symbol.species](): PromiseConstructor {
      return Promise;
    }

    // oxlint-disable-next-line unicorn/no-thenable
    override then<A, B>(...handlers: [never?, never?]): Promise<A | B> {
      this.onNoticed?.();
      return super.then(...handlers);
    }
  }

  function callTool(tool: string, given: unknown[]): Promise<unknown> {
    // Made here, so that its stack has the line of the call.
    const error = Object.assign(new Error(), { name: 'ToolError' });
    let args: string | undefined;
    try {
      if (given.length > 1) throw new TypeError('A tool takes one argument.');
      args = toJson(given[0] ?? {}, asArgument);
      if (args === undefined) throw new TypeError('They are not JSON.');
      if (args.length > limits.argumentsLength)
        throw new RangeError(`They have more than ${limits.argumentsLength} characters.`);
    } catch (problem) {
      error.message = `Invalid arguments for "${tool}": ${(problem as Error).message}`;
      throw error;
    }
    const call = ++calls;
    let isNoticed = false;
    let isReported = false;
    const promise = new CallPromise((resolve, reject) => {
      waiting.set(call, ({ value, problem }) => {
        if (problem === undefined) return resolve(value);
        isReported = !isNoticed;
        if (isReported) emit({ type: 'ignored', call });
        reject(Object.assign(error, { message: problem }));
      });
    });
    promise.onNoticed = (): void => {
      isNoticed = true;
      if (isReported) emit({ type: 'noticed', call });
    };
    emit({ type: 'call', tool, args });
    return promise;
  }

  /** QuickJS says only "not a function", so the name that was not found is kept for the error. */
  const newScope = (prefix: string): Record<string, object> =>
    new Proxy(Object.create(null) as Record<string, object>, {
      get(target, key: string): object | undefined {
        if (typeof key === 'string' && !(key in target) && key !== 'then' && key !== 'toJSON') missing = prefix + key;
        return target[key];
      },
    });

  function toolsOf(paths: Program['tools']): object {
    const tools = newScope('');
    for (const { name, namespace, isListed } of paths) {
      if (namespace !== undefined && !(namespace in tools)) tools[namespace] = newScope(`${namespace}.`);
      const tool = namespace === undefined ? name : `${namespace}.${name}`;
      const value = (...given: unknown[]): Promise<unknown> => callTool(tool, given);
      Object.defineProperty(namespace === undefined ? tools : tools[namespace], name, { value, enumerable: isListed });
    }
    return tools;
  }

  /** The sfc32 generator. */
  function randomFrom([a = 0, b = 0, c = 0, d = 0]: number[]): () => number {
    return () => {
      const next = (a + b + d++) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + next) | 0;
      return (next >>> 0) / 2 ** 32;
    };
  }

  // Many tools give JSON as text, and an id that was rounded while parsing it would name something else.
  JSON.parse = (text: string, reviver): unknown => {
    const value: unknown = parse(text, reviver);
    if (!/\d{16}/.test(text)) return value;
    for (const [token] of String(text).matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[\d.eE+-]+/g)) {
      if (/^-?\d{16,}$/.test(token) && BigInt(token) !== BigInt(Number(token)))
        throw new RangeError(`The integer ${token} is too large to keep exactly. Put it in quotes before parsing.`);
    }
    return value;
  };

  const log = (...values: unknown[]): void => emit({ type: 'log', text: values.map(show).join(' ') });
  Object.assign(globalThis, { console: { log, info: log, warn: log, error: log, debug: log, table: log, dir: log } });

  return {
    start(program, main): void {
      const { tools, seed, ...rest } = parse(program) as Program;
      limits = rest;
      Object.assign(globalThis, { tools: toolsOf(tools) });
      Math.random = randomFrom(seed);
      (async () => toJson(await main(), asResult))().then(
        (json) => emit({ type: 'end', kind: 'returned', json }),
        fail,
      );
    },
    deliver(json): void {
      const delivery = parse(json) as Delivery;
      missing = undefined;
      waiting.get(delivery.call)!(delivery);
      waiting.delete(delivery.call);
    },
    fail,
  };
}

import { InvalidOutputError } from '../model/errors.ts';
import { wrapSchema } from '../schema/nodes.ts';
import { createRestorer, type Restorer } from '../schema/restore.ts';
import { CompiledSchema } from '../schema/schema.ts';
import { toWireSchema, type WireSchema } from '../schema/strict.ts';
import type { Schema } from '../schema/types.ts';
import { andThen, isObject, type JsonObject, type MaybePromise, toJsonText } from '../util/json.ts';
import { parseExactJson } from '../util/parse-json.ts';

const REASONING_START = /^<(think|thinking|reasoning)>/;
const REASONING_END = /<\/(think|thinking|reasoning)>/;
/** A JSON string holds no line break, so a fence that begins a line is never inside one. */
const FENCE = /^[ \t]*(?:`{3,}|~{3,})/m;

/** What a model says after its reasoning. A chat template may have written the opening tag for it. */
export function afterReasoning(given: string): string {
  const text = given.trim();
  const end = REASONING_END.exec(text);
  if (REASONING_START.test(text)) return end ? text.slice(end.index + end[0].length).trim() : '';
  const before = text.slice(0, end?.index);
  const isInFence = before.split(FENCE).length % 2 === 0;
  return end && !isInFence && !/^[[{"]/.test(before) ? text.slice(end.index + end[0].length).trim() : text;
}

/** The JSON in an answer, where that is beyond doubt: after the model's reasoning, or in its only code fence. */
function jsonPartOf(text: string): string {
  const said = afterReasoning(text);
  if (/^[[{"]/.test(said)) return said;
  const [before, fenced, ...after] = said.split(FENCE);
  if (fenced === undefined) return said.slice(Math.max(0, said.search(/^\{/m)));
  // Two fences, or JSON beside the one, would leave it open which is meant.
  return after.length > 1 || /(?:^|[\s:])\{\s*"/.test(`${before}${after[0] ?? ''}`)
    ? said
    : fenced
        .replace(/^[a-z][\w-]*/i, '')
        .trim()
        .replace(/```$/, '');
}

/** An agent's structured output: how it is asked for, and how an answer is read. */
export class OutputSchema {
  readonly repairs: number;
  readonly #schema: CompiledSchema;
  readonly #owner: string;
  #restorer: Restorer | undefined;
  #wire: (WireSchema & { wrapped: boolean }) | undefined;

  constructor(schema: Schema, agent: string, repairs: number) {
    this.repairs = repairs;
    this.#owner = `The output of agent "${agent}"`;
    this.#schema = new CompiledSchema(schema, this.#owner);
  }

  wire(): MaybePromise<WireSchema & { wrapped: boolean }> {
    return (
      this.#wire ??
      andThen(this.#schema.json(), (json) => {
        const wrapped = (json.type !== 'object' && !json.properties) || Boolean(json.anyOf ?? json.oneOf);
        return (this.#wire = {
          ...toWireSchema(wrapped ? wrapSchema(json, 'value') : json, this.#owner, undefined),
          wrapped,
        });
      })
    );
  }

  /** `isGuarded` keeps the text, which no guardrail has seen yet, out of the error. */
  async parse(text: string, isGuarded: boolean = false): Promise<unknown> {
    const refuse = (problem: string, cause?: unknown): never => {
      const error = new InvalidOutputError(
        this.#owner,
        problem,
        isGuarded ? '' : text,
        cause === undefined ? undefined : { cause },
      );
      throw Object.assign(error, { subject: /^does not fit its schema: ([\w.]{1,100}):/.exec(problem)?.[1] });
    };
    let json: unknown;
    try {
      json = parseExactJson(jsonPartOf(text));
    } catch (error) {
      refuse(error instanceof RangeError ? `is ${error.message}` : 'is not valid JSON');
    }
    const parsed = await this.#schema.parse(await this.unwrap(json));
    return parsed.problem === undefined
      ? parsed.value
      : refuse(`does not fit its schema: ${parsed.problem}`, parsed.error);
  }

  /** A part of an answer as the schema would leave it, though nothing is validated. */
  async readPartial(json: JsonObject): Promise<unknown> {
    const value = (await this.wire()).wrapped ? json.value : json;
    (this.#restorer ??= createRestorer(await this.#schema.json())).dropNulls(value);
    return value;
  }

  async unwrap(json: unknown): Promise<unknown> {
    return (await this.wire()).wrapped && isObject(json) && 'value' in json ? json.value : json;
  }

  async toText(value: unknown): Promise<string> {
    return toJsonText((await this.wire()).wrapped ? { value } : value);
  }
}

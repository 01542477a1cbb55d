import { InvalidOutputError } from '../model/errors.ts';
import { CompiledSchema } from '../schema/schema.ts';
import { toWireSchema, type WireSchema } from '../schema/strict.ts';
import type { JsonSchema, Schema } from '../schema/types.ts';
import { andThen, isObject, type MaybePromise, toJsonText } from '../util/json.ts';
import { parseExactJson } from '../util/parse-json.ts';

/** Providers want an object at the root, so any other schema travels as `{value}`. */
function wrap(inner: JsonSchema): JsonSchema {
  const moved = JSON.stringify({ ...inner, $schema: undefined }).replaceAll('"$ref":"#', '"$ref":"#/properties/value');
  return { type: 'object', properties: { value: JSON.parse(moved) as unknown }, required: ['value'] };
}

const FENCED = /^[ \t]*```[\w-]*[ \t]*\r?\n?([^]*?)```[ \t]*\r?$/gm;

/** The JSON in an answer, where that is beyond doubt: after the model's reasoning, or in its only code fence. */
function jsonPartOf(text: string): string {
  if (/^\s*[[{"]/.test(text)) return text;
  const said = text.slice(/^[^]*<\/(think|thinking|reasoning)>/.exec(text)?.[0].length ?? 0);
  if (/^\s*[[{"]/.test(said)) return said;
  // Two fences would leave it open which one is meant.
  const fences = said.split('```').length === 3 ? [...said.matchAll(FENCED)] : [];
  return fences[0]?.[1] ?? said.slice(Math.max(0, said.search(/^\{/m)));
}

/** An agent's structured output: how it is asked for, and how an answer is read. */
export class OutputSchema {
  readonly repairs: number;
  readonly #schema: CompiledSchema;
  readonly #owner: string;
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
        return (this.#wire = { ...toWireSchema(wrapped ? wrap(json) : json, this.#owner, undefined), wrapped });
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

  async unwrap(json: unknown): Promise<unknown> {
    return (await this.wire()).wrapped && isObject(json) && 'value' in json ? json.value : json;
  }

  async toText(value: unknown): Promise<string> {
    return toJsonText((await this.wire()).wrapped ? { value } : value);
  }
}

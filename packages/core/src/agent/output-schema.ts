import { TurnloopError } from '../errors.ts';
import { andThen, isObject, isTooDeep, type MaybePromise, toJsonText } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { CompiledSchema, type JsonSchema, type Schema } from '../schema/schema.ts';
import { toWireSchema, type WireSchema } from '../schema/strict.ts';

/** Providers want an object at the root, so any other schema travels as `{value}`. */
function wrap(inner: JsonSchema): JsonSchema {
  const moved = JSON.stringify({ ...inner, $schema: undefined }).replaceAll('"$ref":"#', '"$ref":"#/properties/value');
  return { type: 'object', properties: { value: JSON.parse(moved) as unknown }, required: ['value'] };
}

/** An agent's structured output: how it is asked for, and how an answer is read. */
export class OutputSchema {
  readonly #schema: CompiledSchema;
  readonly #owner: string;
  #wire: (WireSchema & { wrapped: boolean }) | undefined;

  constructor(schema: Schema, agent: string) {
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

  async parse(text: string): Promise<unknown> {
    const refuse = (problem: string, cause?: unknown): never => {
      const message = `${this.#owner} ${problem}. Resume the run to ask the model again.`;
      throw new TurnloopError('invalid_output', message, cause === undefined ? undefined : { cause });
    };
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      refuse('is not valid JSON');
    }
    if (isTooDeep(json)) refuse(`is nested more than ${LIMITS.jsonDepth} levels deep`);
    const { wrapped } = await this.wire();
    const parsed = await this.#schema.parse(wrapped && isObject(json) && 'value' in json ? json.value : json);
    return parsed.problem === undefined
      ? parsed.value
      : refuse(`does not fit its schema: ${parsed.problem}`, parsed.error);
  }

  async toText(value: unknown): Promise<string> {
    return toJsonText((await this.wire()).wrapped ? { value } : value);
  }
}

import { TurnloopError } from '../errors.ts';
import { isObject, isTooDeep, toJsonText } from '../json.ts';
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

  async wire(): Promise<WireSchema & { wrapped: boolean }> {
    if (this.#wire) return this.#wire;
    const json = await this.#schema.json();
    const wrapped = json.type !== 'object' && !json.properties;
    return (this.#wire = { ...toWireSchema(wrapped ? wrap(json) : json, this.#owner, undefined), wrapped });
  }

  async parse(text: string): Promise<unknown> {
    const refuse = (problem: string): never => {
      throw new TurnloopError('invalid_output', `${this.#owner} ${problem}. Resume the run to ask the model again.`);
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
    return parsed.problem === undefined ? parsed.value : refuse(`does not fit its schema: ${parsed.problem}`);
  }

  async toText(value: unknown): Promise<string> {
    return toJsonText((await this.wire()).wrapped ? { value } : value);
  }
}

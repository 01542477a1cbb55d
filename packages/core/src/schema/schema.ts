import { configError, messageOf, TurnloopError } from '../errors.ts';
import { isObject, isThenable, type JsonObject, type MaybePromise } from '../json.ts';
import { toJsonSchema } from './convert.ts';
import { createRestorer } from './restore.ts';
import { toWireSchema, type WireSchema } from './strict.ts';

interface Issue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}
type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: ReadonlyArray<Issue> };

/** The part of the Standard Schema interface that we use. zod 3.24+, zod 4, ArkType and Valibot implement it. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation | Promise<Validation>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

export type JsonSchema = JsonObject;
export type Schema = StandardSchema | JsonSchema;
/** What a schema gives after validation. */
export type Infer<S> = S extends StandardSchema<infer Output> ? Output : JsonObject;

/** `json` is the value as it can be saved and shown; `value` has defaults and transforms applied. */
export type Parsed = { json: unknown; value: unknown; problem?: undefined } | { problem: string };

const MAX_ISSUES = 10;

const isStandard = (schema: Schema): schema is StandardSchema => '~standard' in schema;

function describe(issues: ReadonlyArray<Issue>): string {
  const lines = issues.slice(0, MAX_ISSUES).map(({ message, path }) => {
    const where = path?.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return where ? `${where}: ${message}` : message;
  });
  return lines.join('; ').slice(0, 4000);
}

async function jsonSchemaValidator(schema: JsonSchema): Promise<(value: unknown) => Validation> {
  const { Validator } = await import('@cfworker/json-schema');
  const draft = /draft-0([467])/.exec(String(schema.$schema))?.[1];
  const validator = new Validator(structuredClone(schema), draft ? (draft === '4' ? '4' : '7') : '2020-12', false);
  return (value) => {
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    const causes = errors.filter(({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword));
    const issues = (causes.length > 0 ? causes : errors).map(({ error, instanceLocation }) => ({
      message: error,
      path: instanceLocation.split('/').slice(1),
    }));
    return { issues };
  };
}

/** A user's schema, converted once and on first use. */
export class CompiledSchema {
  readonly #source: Schema;
  readonly #owner: string;
  readonly #strict: boolean | undefined;
  #json: MaybePromise<JsonSchema> | undefined;
  #wire: WireSchema | undefined;
  #parse: ((json: unknown) => Promise<Parsed>) | undefined;

  /** `owner` names the tool or agent in errors. */
  constructor(source: Schema, owner: string, strict?: boolean) {
    const usable = typeof source === 'function' || isObject(source);
    const isShape = usable && !isStandard(source) && Object.values(source).some((v) => isObject(v) && isStandard(v));
    if (!usable || isShape || (!isStandard(source) && '_def' in source)) {
      throw configError(`${owner} needs a schema: z.object({…}) from zod 3.24+, a Standard Schema, or JSON Schema.`);
    }
    this.#source = source;
    this.#owner = owner;
    this.#strict = strict;
  }

  /** The input side as JSON Schema. It is a promise only while a converter is being imported. */
  json(): MaybePromise<JsonSchema> {
    if (this.#json) return this.#json;
    const json = isStandard(this.#source) ? toJsonSchema(this.#source, this.#owner) : this.#source;
    this.#json = isThenable(json) ? json.then((ready) => (this.#json = ready)) : json;
    return this.#json;
  }

  async wire(): Promise<WireSchema> {
    return (this.#wire ??= toWireSchema(await this.json(), this.#owner, this.#strict));
  }

  /** Validates a JSON value, which it takes ownership of. */
  async parse(json: unknown): Promise<Parsed> {
    this.#parse ??= await this.#createParser();
    return this.#parse(json);
  }

  async #createParser(): Promise<(json: unknown) => Promise<Parsed>> {
    const source = this.#source;
    const restorer = createRestorer(await this.json());
    const standard = isStandard(source) ? source['~standard'] : undefined;
    const validate = standard?.validate ?? (await jsonSchemaValidator(source as JsonSchema));
    return async (json) => {
      try {
        restorer.dropNulls(json);
        const result = await validate(standard ? restorer.withDates(json) : json);
        if (result.issues) return { problem: describe(result.issues) };
        return { json, value: standard ? result.value : restorer.withDefaults(structuredClone(json)) };
      } catch (error) {
        if (error instanceof TurnloopError && error.code === 'invalid_config') throw error;
        return { problem: messageOf(error) };
      }
    };
  }
}

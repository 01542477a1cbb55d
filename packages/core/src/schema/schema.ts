import { configError, ToolError } from '../util/errors.ts';
import { andThen, isObject, isThenable, type MaybePromise } from '../util/json.ts';
import { toJsonSchema } from './convert.ts';
import { plainValidator, readPlainSchema } from './plain.ts';
import { createRestorer } from './restore.ts';
import { toWireSchema, type WireSchema } from './strict.ts';
import type { SchemaIssue, JsonSchema, ParsedArguments, Schema, StandardSchema, SchemaValidation } from './types.ts';

const MAX_ISSUES = 10;

const isStandard = (schema: Schema): schema is StandardSchema => '~standard' in schema;

function describe(issues: ReadonlyArray<SchemaIssue>): string {
  const lines = issues.slice(0, MAX_ISSUES).map(({ message, path }) => {
    const where = path?.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return where ? `${where}: ${message}` : message;
  });
  return lines.join('; ').slice(0, 4000);
}

type ZodResult = { data?: unknown; error?: { issues: SchemaIssue[] } };

/** zod's standard `validate` tries a schema synchronously first, which would run an async refinement twice. */
function validatorOf(schema: StandardSchema): (value: unknown) => MaybePromise<SchemaValidation> {
  if (!('safeParseAsync' in schema)) return schema['~standard'].validate;
  const zod = schema as { safeParseAsync(value: unknown): Promise<ZodResult> };
  return (value) =>
    zod.safeParseAsync(value).then(({ data, error }) => (error ? { issues: error.issues } : { value: data }));
}

/** A user's schema, converted once and on first use. */
export class CompiledSchema {
  readonly #source: Schema;
  readonly #owner: string;
  readonly #strict: boolean | undefined;
  #json: MaybePromise<JsonSchema> | undefined;
  #wire: WireSchema | undefined;
  #parse: ((json: unknown) => Promise<ParsedArguments>) | undefined;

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
    const json = isStandard(this.#source)
      ? toJsonSchema(this.#source, this.#owner)
      : readPlainSchema(this.#source, this.#owner);
    this.#json = isThenable(json) ? json.then((ready) => (this.#json = ready)) : json;
    return this.#json;
  }

  wire(): MaybePromise<WireSchema> {
    return this.#wire ?? andThen(this.json(), (json) => (this.#wire ??= toWireSchema(json, this.#owner, this.#strict)));
  }

  /** Validates a JSON value, which it takes ownership of. */
  parse(json: unknown): Promise<ParsedArguments> {
    return this.#parse?.(json) ?? this.#createParser().then((parse) => (this.#parse = parse)(json));
  }

  async #createParser(): Promise<(json: unknown) => Promise<ParsedArguments>> {
    const source = this.#source;
    const schema = await this.json();
    const restorer = createRestorer(schema);
    const standard = isStandard(source);
    const validate = standard ? validatorOf(source) : await plainValidator(schema);
    return async (json) => {
      try {
        restorer.dropNulls(json);
        const result = await validate(standard ? restorer.withDates(json) : json);
        if (result.issues) return { problem: describe(result.issues) };
        return { json, value: standard ? result.value : restorer.fillDefaults(structuredClone(json)) };
      } catch (error) {
        // Like a tool's own error, this may hold secrets.
        return { problem: error instanceof ToolError ? error.message : 'checking them failed with an error', error };
      }
    };
  }
}

import type { JsonObject } from '../util/json.ts';

export interface SchemaIssue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}
export type SchemaValidation =
  { readonly value: unknown; readonly issues?: undefined } | { readonly issues: ReadonlyArray<SchemaIssue> };

/** The part of the Standard Schema interface that we use. zod 3.24+, zod 4, ArkType and Valibot implement it. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => SchemaValidation | Promise<SchemaValidation>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

export type JsonSchema = JsonObject;
export type Schema = StandardSchema | JsonSchema;
/** What a schema gives after validation. */
export type Infer<S> = S extends StandardSchema<infer Output> ? Output : JsonObject;

/**
 * `json` is the value as it can be saved and shown; `value` has defaults and transforms applied. `error` is what the
 * schema's own code threw.
 */
export type ParsedArguments =
  { json: unknown; value: unknown; problem?: undefined } | { problem: string; error?: unknown };

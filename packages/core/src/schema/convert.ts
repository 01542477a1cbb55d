import { configError, messageOf } from '../util/errors.ts';
import type { JsonObject, MaybePromise } from '../util/json.ts';
import type { JsonSchema, StandardSchema } from './types.ts';

/** Marks a string that becomes a `Date` before validation. It never reaches the wire. */
export const DATE_MARK = 'x-turnloop-date';
const DATE = { type: 'string', format: 'date-time', [DATE_MARK]: true };
const NEVER_JSON = ['bigint', 'map', 'set', 'symbol', 'function', 'file', 'nan'];

interface Zod4Node {
  zodSchema: {
    _zod: {
      def: { type: string; coerce?: boolean; pattern?: RegExp; checks?: { _zod: { def: { pattern?: RegExp } } }[] };
    };
  };
  jsonSchema: JsonObject;
  path: (string | number)[];
}
interface Convertible {
  jsonSchema?: { input(options: { target: string; libraryOptions?: object }): JsonSchema };
}

function refuseNonJson(type: string, coerced: boolean | undefined, path: readonly (string | number)[]): void {
  if (coerced || !NEVER_JSON.includes(type)) return;
  const where = path.filter((step) => step !== 'properties' && step !== '#').join('.');
  throw new Error(`"${where}" is a ${type}, which JSON cannot carry. Use a JSON type and transform it`);
}

/** JSON Schema has no flags, and `/abc/i` without its flag would forbid what the schema allows. Validation keeps it. */
function dropFlaggedPatterns(node: JsonObject, patterns: (RegExp | undefined)[]): void {
  const flagged = new Set<unknown>(patterns.flatMap((it) => (it && /[imsv]/.test(it.flags) ? it.source : [])));
  if (flagged.size === 0) return;
  if (flagged.has(node.pattern)) delete node.pattern;
  if (Array.isArray(node.allOf)) node.allOf = node.allOf.filter((part: JsonObject) => !flagged.has(part.pattern));
  if (Array.isArray(node.allOf) && node.allOf.length === 0) delete node.allOf;
}

const zod4Options = {
  unrepresentable: 'any' as const,
  override({ zodSchema, jsonSchema, path }: Zod4Node): void {
    const { type, coerce, pattern, checks = [] } = zodSchema._zod.def;
    refuseNonJson(type, coerce, path);
    if (type === 'date') Object.assign(jsonSchema, DATE);
    dropFlaggedPatterns(jsonSchema, [pattern, ...checks.map((check) => check._zod.def.pattern)]);
  },
};

async function fromZodMini(schema: StandardSchema): Promise<JsonSchema> {
  const { toJSONSchema } = await import('zod/v4/core');
  return toJSONSchema(schema as never, { ...zod4Options, io: 'input' } as never) as JsonSchema;
}

// Only for zod 3: given a zod 4 schema, this library silently returns an empty one.
async function fromZod3(schema: StandardSchema): Promise<JsonSchema> {
  const { zodToJsonSchema, ignoreOverride } = await import('zod-to-json-schema');
  return zodToJsonSchema(schema as never, {
    pipeStrategy: 'input',
    postProcess(node, definition) {
      const { checks = [] } = definition as { checks?: { regex?: RegExp }[] };
      if (node)
        dropFlaggedPatterns(
          node as JsonObject,
          checks.map((check) => check.regex),
        );
      return node;
    },
    override(definition, { currentPath }) {
      const { typeName, coerce, description } = definition as {
        typeName: string;
        coerce?: boolean;
        description?: string;
      };
      refuseNonJson(typeName.slice(3).toLowerCase(), coerce, currentPath);
      return typeName === 'ZodDate' ? ({ ...DATE, description } as never) : ignoreOverride;
    },
  }) as JsonSchema;
}

/** The input side of a Standard Schema. Converters load on demand, so that importing the core stays cheap. */
export function toJsonSchema(schema: StandardSchema, owner: string): MaybePromise<JsonSchema> {
  const fail = (cause: unknown): never => {
    throw configError(`${owner} has a schema that cannot become JSON Schema: ${messageOf(cause)}.`);
  };
  const standard = schema['~standard'] as StandardSchema['~standard'] & Convertible;
  const isZod = standard.vendor === 'zod';
  if (!standard.jsonSchema) {
    if (isZod) return ('_zod' in schema ? fromZodMini(schema) : fromZod3(schema)).catch(fail);
    return fail(`${standard.vendor} gives none by itself. Wrap it (in Valibot, with toStandardJsonSchema)`);
  }
  try {
    return standard.jsonSchema.input({ target: 'draft-2020-12', libraryOptions: isZod ? zod4Options : undefined });
  } catch (error) {
    return fail(isZod && error instanceof TypeError ? `${error.message}. Check that it mixes no zod versions` : error);
  }
}

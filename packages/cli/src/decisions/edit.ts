// Checking edited arguments when they are typed, without the tool's code.
import { isDeepStrictEqual } from 'node:util';
import { type Interruption, type JsonObject, TurnloopError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { excerpt } from '../text.ts';
import { isRequired, listedKeys, membersFor, nodesAt, schemaOf, shapesOf, valueAt } from './schema.ts';

const MAX_FAULTS = 5;
/** These errors only say that something within failed, and that has an error of its own. */
const WRAPPERS = /^(properties|patternProperties|additionalProperties|items|prefixItems|\$ref|allOf|anyOf|if)$/;

type Path = (string | number)[];
interface Fault {
  path: Path;
  message: string;
}

/**
 * The value as the tool would read it, where null stands for an optional field that is left out. A key that the schema
 * does not list becomes a fault: most schema libraries drop it in silence, and the edit would then change nothing.
 */
function asRead(root: JsonObject, nodes: unknown[], value: unknown, path: Path, faults: Fault[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const shapes = shapesOf(root, nodes, value, (members) =>
    Array.isArray(value) ? members : membersFor(root, members, value),
  );
  const within = (key: string | number, part: unknown): unknown =>
    asRead(root, nodesAt(shapes, key), part, [...path, key], faults);
  if (Array.isArray(value)) return value.map((part, index) => within(index, part));
  const listed = listedKeys(shapes);
  const isClosed = shapes.some((shape) => isObject(shape.properties));
  const kept = Object.entries(value).filter(([key, part]) => {
    if (!isClosed || nodesAt(shapes, key).length > 0)
      return part !== null || !listed.includes(key) || isRequired(shapes, key);
    faults.push({
      path: [...path, key],
      message: `There is no such field. The fields are: ${listed.join(', ') || 'none'}.`,
    });
    return false;
  });
  for (const key of listed.filter((it) => !kept.some(([other]) => other === it))) {
    const node = nodesAt(shapes, key).find((it) => isObject(it) && it.default != null) as JsonObject | undefined;
    if (!node) continue;
    const message = `Left empty, it would get its default, ${JSON.stringify(node.default)}. Write the value that you mean.`;
    faults.push({ path: [...path, key], message });
  }
  return Object.fromEntries(kept.map(([key, part]) => [key, within(key, part)]));
}

async function faultsOf(schema: JsonObject, value: unknown): Promise<Fault[]> {
  const { Validator } = await import('@cfworker/json-schema');
  const faults: Fault[] = [];
  const read = asRead(schema, [schema], value, [], faults);
  const draft = /draft-0[467]/.test(String(schema.$schema)) ? '7' : '2020-12';
  const { errors } = new Validator(structuredClone(schema), draft, false).validate(read);
  const causes = errors.filter(({ keyword }) => !WRAPPERS.test(keyword) && keyword !== 'false');
  const unescaped = (step: string): string => decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~');
  for (const { instanceLocation, error } of causes.length > 0 ? causes : errors)
    faults.push({
      path: instanceLocation.split('/').slice(1).map(unescaped),
      message: error.replace(/^Instance/, 'The value'),
    });
  return faults;
}

/** Refuses an edit that the tool's schema does not take. Rules that JSON Schema cannot express wait for the resume. */
export async function checkEdit(question: Interruption, edit: unknown): Promise<void> {
  const schema = schemaOf(question);
  if (!schema) return;
  // The tool took the model's arguments, so what looks wrong in them is a difference between validators.
  const known = question.kind === 'budget' ? [] : await faultsOf(schema, question.arguments);
  const isNew = (fault: Fault): boolean =>
    !known.some((other) => isDeepStrictEqual(other, fault)) ||
    !isDeepStrictEqual(valueAt(edit, fault.path), valueAt(question.arguments, fault.path));
  const faults = (await faultsOf(schema, edit)).filter(isNew).slice(0, MAX_FAULTS);
  if (faults.length === 0) return;
  const lines = faults.map(({ path, message }) =>
    excerpt(path.length > 0 ? `${path.join('.')}: ${message}` : message, 300),
  );
  throw new TurnloopError('invalid_decision', `Invalid arguments, so nothing was saved. ${lines.join(' ')}`);
}

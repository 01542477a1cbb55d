import { configError, TurnloopError } from '../errors.ts';
import { isObject } from '../json.ts';
import { checkOptions, is } from '../options.ts';
import { type Fields, TextIndex } from './ranker-index.ts';

/** What the ranker reads of a tool. Tools from `functionTool` and `customTool` fit, and so do plain objects. */
export interface SearchableTool {
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly description?: string | undefined;
  /** JSON Schema. */
  readonly parameters?: unknown;
}

/** A namespace, as from `toolNamespace`. Its name and description count for each of its members. */
export interface SearchableGroup {
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly tools: readonly SearchableTool[];
}

type Searchable = SearchableTool | SearchableGroup;
type MemberOf<T> = T extends { readonly tools: readonly (infer Member)[] } ? Member : T;

export const DEFAULT_SEARCH_LIMIT = 5;
export const QUERY_LENGTH = 100_000;

/** A tool, and what it was indexed from. */
interface Entry {
  tool: SearchableTool;
  snapshot: SearchableTool | undefined;
  groupName: string | undefined;
  groupDescription: string | undefined;
}

interface Index {
  entries: Entry[];
  text: TextIndex;
  /** The tools that each lower-case name stands for: by full name, by bare name, and as members of a namespace. */
  names: Map<string, number[]>[];
}

const indexes = new WeakMap<readonly Searchable[], Index>();

function eachTool(list: readonly Searchable[], visit: (tool: SearchableTool, group?: SearchableGroup) => void): void {
  for (const entry of list) {
    const members = (entry as Partial<SearchableGroup> | undefined)?.tools;
    if (members === undefined) visit(entry as SearchableTool);
    else if (Array.isArray(members)) for (const member of members) visit(member, entry as SearchableGroup);
    else throw configError(`searchTools cannot wait for the tools of "${entry.name}". List them, and pass the list.`);
  }
}

/** Tools from the factories never change, once their schema is converted. Plain objects may. */
function snapshotOf(tool: SearchableTool): SearchableTool | undefined {
  const { name, namespace, description, parameters } = tool;
  return parameters && 'callType' in tool ? undefined : { name, namespace, description, parameters };
}

const isUnchanged = (tool: SearchableTool, was: SearchableTool | undefined): boolean =>
  !was ||
  (tool.name === was.name &&
    tool.namespace === was.namespace &&
    tool.description === was.description &&
    tool.parameters === was.parameters);

/** It runs for every query, so it compares by identity only. */
function isCurrent({ entries }: Index, list: readonly Searchable[]): boolean {
  let at = 0;
  let isSame = true;
  eachTool(list, (tool, group) => {
    const was = entries[at++];
    isSame &&=
      was !== undefined &&
      tool === was.tool &&
      group?.name === was.groupName &&
      group?.description === was.groupDescription &&
      isUnchanged(tool, was.snapshot);
  });
  return isSame && at === entries.length;
}

const NAMED_SCHEMAS = ['properties', '$defs', 'definitions'];
const INNER_SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];

/** The words of a JSON Schema at every depth. A set is the work list, so that a cycle ends. */
function schemaFields(schema: unknown): Pick<Fields, 'parameters' | 'values'> {
  let parameters = '';
  let values = '';
  const nodes = new Set([schema]);
  for (const node of nodes) {
    if (Array.isArray(node)) for (const inner of node) nodes.add(inner);
    if (!isObject(node)) continue;
    if (typeof node.description === 'string') parameters += ` ${node.description}`;
    if (isObject(node.properties)) parameters += ` ${Object.keys(node.properties).join(' ')}`;
    for (const value of Array.isArray(node.enum) ? node.enum : [node.const]) {
      if (typeof value === 'string') values += ` ${value}`;
    }
    for (const key of INNER_SCHEMAS) nodes.add(node[key]);
    for (const key of NAMED_SCHEMAS) if (isObject(node[key])) nodes.add(Object.values(node[key]));
  }
  return { parameters, values };
}

function createIndex(list: readonly Searchable[]): Index {
  const entries: Entry[] = [];
  const fields: Fields[] = [];
  const [full, bare, members] = [new Map<string, number[]>(), new Map<string, number[]>(), new Map<string, number[]>()];
  eachTool(list, (tool, group) => {
    if (typeof tool?.name !== 'string') throw configError('searchTools was given a tool without a "name". Add one.');
    const at = entries.length;
    entries.push({ tool, snapshot: snapshotOf(tool), groupName: group?.name, groupDescription: group?.description });
    const note = (names: Map<string, number[]>, name: string): unknown =>
      names.get(name.toLowerCase())?.push(at) ?? names.set(name.toLowerCase(), [at]);
    const namespace = tool.namespace ?? group?.name;
    if (namespace) {
      note(full, `${namespace}.${tool.name}`);
      note(full, `${namespace}__${tool.name}`);
      note(members, namespace);
    }
    note(namespace ? bare : full, tool.name);
    const { parameters, values } = schemaFields(tool.parameters);
    fields.push({
      name: `${namespace ?? ''} ${tool.name}`,
      description: tool.description ?? '',
      // All members share their namespace's description, so it counts for less than their own.
      parameters: `${parameters} ${group?.description ?? ''}`,
      values,
    });
  });
  return { entries, text: new TextIndex(fields), names: [full, bare, members] };
}

/** The tools of a query that is nothing but names. The names take turns, so that each is served within a limit. */
function namedBy({ names }: Index, query: string): number[] {
  const lookUp = (name: string): number[] => names.flatMap((tools) => tools.get(name) ?? []);
  const whole = query.trim().toLowerCase();
  const lists = [...new Set(lookUp(whole).length > 0 ? [whole] : whole.match(/[^\s,"'`]+/g))].map(lookUp);
  if (lists.some((tools) => tools.length === 0)) return [];
  const turns = lists.flatMap((tools) => tools.map((tool, turn) => ({ tool, turn })));
  return turns.sort((a, b) => a.turn - b.turn).map(({ tool }) => tool);
}

/** The positions of the highest scores above 0. Ties keep the order of the list. */
function bestOf(scores: Float64Array, limit: number): number[] {
  const byScore = (a: number, b: number): number => scores[b]! - scores[a]! || a - b;
  const best: number[] = [];
  let floor = 0;
  for (let at = 0; at < scores.length; at++) {
    if (scores[at]! <= floor || best.push(at) < limit * 2) continue;
    best.sort(byScore).length = limit;
    floor = scores[best[limit - 1]!]!;
  }
  return best.sort(byScore).slice(0, limit);
}

/** The best of the given tools for a query, best first. A list is indexed once, and again only when it changes. */
export function searchTools<T extends Searchable>(
  tools: readonly T[],
  query: string,
  options: { limit?: number } = {},
): MemberOf<T>[] {
  const { limit = DEFAULT_SEARCH_LIMIT } = checkOptions('searchTools', options, { limit: is.integer(0) });
  if (is.list(tools) || is.string(query))
    throw configError('searchTools takes an array of tools, then a query as text.');
  if (query.length > QUERY_LENGTH) {
    throw new TurnloopError('limit_exceeded', `The query has more than ${QUERY_LENGTH} characters. Shorten it.`);
  }
  let index = indexes.get(tools);
  if (!index || !isCurrent(index, tools)) indexes.set(tools, (index = createIndex(tools)));
  if (limit === 0) return [];
  const found = new Set([...namedBy(index, query), ...bestOf(index.text.score(query), limit)]);
  return [...found].slice(0, limit).map((at) => index.entries[at]!.tool as MemberOf<T>);
}

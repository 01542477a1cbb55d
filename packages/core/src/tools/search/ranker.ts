import { configError, TurnloopError } from '../../util/errors.ts';
import { isObject } from '../../util/json.ts';
import { checkOptions, is } from '../../util/options.ts';
import { allAlike, type Fields, TextIndex, valuesLighter } from './word-index.ts';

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

export type Searchable = SearchableTool | SearchableGroup;
export type SearchableMember<T> = T extends { readonly tools: readonly (infer Member)[] } ? Member : T;

export const DEFAULT_SEARCH_LIMIT = 5;
export const QUERY_LENGTH = 100_000;

/** A tool, and what it was indexed from. */
interface IndexedTool {
  tool: SearchableTool;
  snapshot: SearchableTool | undefined;
  groupName: string | undefined;
  groupDescription: string | undefined;
}

interface Index {
  entries: IndexedTool[];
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
  const entries: IndexedTool[] = [];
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

/** The tools of a query that is nothing but names. */
function namedBy({ names }: Index, query: string): number[] {
  const lookUp = (name: string): number[] => names.flatMap((tools) => tools.get(name) ?? []);
  const whole = query.trim().toLowerCase();
  const lists = [...new Set(lookUp(whole).length > 0 ? [whole] : whole.match(/[^\s,"'`]+/g))].map(lookUp);
  return lists.some((tools) => tools.length === 0) ? [] : inTurns(lists);
}

/** The tools that a query names among other words. An everyday word counts only as the whole name of a tool. */
function mentionedIn({ names: [full, bare] }: Index, query: string, scores: Float64Array): number[] {
  const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+(?:[.-][\p{L}\p{M}\p{N}_]+)*/gu) ?? [];
  // These scripts put no space between a name and the words around it.
  const spaced = query.replace(/[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Thai}]+/gu, ' ');
  const tokens = [...new Set([...wordsIn(query), ...wordsIn(spaced)])];
  const isIdentifier = (token: string): boolean => /[_.\-\d]|\p{Ll}\p{Lu}/u.test(token);
  const named = (token: string, ...kinds: Map<string, number[]>[]): number[] =>
    kinds.flatMap((names) => (names.get(token.toLowerCase()) ?? []).toSorted((a, b) => scores[b]! - scores[a]!));
  const lists = [
    ...tokens.filter(isIdentifier).map((it) => named(it, full!, bare!)),
    ...tokens.filter((it) => !isIdentifier(it)).map((it) => named(it, full!)),
  ];
  return inTurns(lists);
}

/** The lists take turns, so that each is served within a limit. */
function inTurns(lists: number[][]): number[] {
  const turns = lists.flatMap((tools) => tools.map((tool, turn) => ({ tool, turn })));
  return turns.sort((a, b) => a.turn - b.turn).map(({ tool }) => tool);
}

/** From 0 for the least to 1 for the most. */
function scaled(values: Float64Array): Float64Array {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return values.map((value) => (value - least) / (most - least || 1));
}

/**
 * Adds the scores by meaning to those by words, each scaled to at most 1. A weak match on a common word does not
 * count in full: ln(1 + n) is about the score of a word that only one of n tools has.
 */
function fuse(words: Float64Array, meaning: Float64Array): Float64Array {
  const best = words.reduce((a, b) => Math.max(a, b), Math.log(1 + words.length));
  return words.map((score, at) => 1 + score / best + meaning[at]!);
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
): SearchableMember<T>[] {
  const { limit = DEFAULT_SEARCH_LIMIT } = checkOptions('searchTools', options, { limit: is.integer(0) });
  if (!is.list(tools) || !is.string(query))
    throw configError('searchTools takes an array of tools, then a query as text.');
  if (query.length > QUERY_LENGTH) {
    throw new TurnloopError('limit_exceeded', `The query has more than ${QUERY_LENGTH} characters. Shorten it.`);
  }
  return rank(tools, query, limit) as SearchableMember<T>[];
}

/** `closeness` has one number for each tool, in order: how near the query is to it in meaning. */
export function rank(
  tools: readonly Searchable[],
  query: string,
  limit: number,
  closeness?: Float64Array,
): SearchableTool[] {
  let index = indexes.get(tools);
  if (!index || !isCurrent(index, tools)) indexes.set(tools, (index = createIndex(tools)));
  if (limit === 0) return [];
  const { text, entries } = index;
  const meaning = closeness && scaled(closeness);
  const scores = meaning ? fuse(text.score(valuesLighter(query)), meaning) : text.score(allAlike(query));
  const named = new Set([...namedBy(index, query), ...mentionedIn(index, query, scores)]);
  const best = [...new Set([...named, ...bestOf(scores, limit)])].slice(0, limit);
  // Chance matches of a long query's words must not crowd out the tool that is nearest in meaning.
  const hasRoom = limit >= DEFAULT_SEARCH_LIMIT && named.size < limit;
  const [nearest] = meaning && hasRoom ? bestOf(meaning, 1) : [];
  if (nearest !== undefined && !best.includes(nearest)) best[best.length - 1] = nearest;
  return best.map((at) => entries[at]!.tool);
}

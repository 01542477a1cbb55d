import { stemmer } from 'stemmer';

/** What the ranker reads of a tool. Tools from `functionTool` and `customTool` fit, and so do plain objects. */
export interface SearchableTool {
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly description?: string | undefined;
  readonly parameters?: unknown;
}

const words = (text: string): string[] =>
  (text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => stemmer(word));

/** The best of the given tools for a query, best first. */
export function searchTools<T extends SearchableTool>(
  tools: readonly T[],
  query: string,
  { limit = 5 }: { limit?: number } = {},
): T[] {
  const wanted = new Set(words(query));
  return tools
    .map((tool) => {
      const text = `${tool.namespace ?? ''} ${tool.name} ${tool.description ?? ''}`;
      return { tool, score: new Set(words(text).filter((word) => wanted.has(word))).size };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ tool }) => tool);
}

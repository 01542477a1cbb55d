import type { JsonObject } from '../util/json.ts';

/** `'auto'`, `'none'`, `'required'`, a tool's name, or an object in the form of the Responses API. */
export type ToolChoice =
  'auto' | 'none' | 'required' | (string & {}) | { type?: string; name?: string; [field: string]: unknown };

export interface ModelSettings {
  /** A choice that forces a tool holds for the agent's first turn only, so that the agent can go on to answer. */
  toolChoice?: ToolChoice;
  parallelToolCalls?: boolean;
  temperature?: number;
  topP?: number;
  maxOutputTokens?: number;
  reasoning?: { effort?: string; summary?: string };
  verbosity?: 'low' | 'medium' | 'high';
  store?: boolean;
  truncation?: 'auto' | 'disabled';
  include?: string[];
  promptCacheKey?: string;
  serviceTier?: string;
  metadata?: Record<string, string>;
  /** Further fields for the provider's request, passed as they are. */
  providerOptions?: JsonObject;
}

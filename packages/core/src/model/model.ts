import type { JsonSchema } from '../schema/types.ts';
import type { JsonObject } from '../util/json.ts';
import type { Item, ToolDefinition } from '../wire/items.ts';
import type { ModelSettings } from '../wire/settings.ts';
import type { TokenUsage } from '../wire/usage.ts';

/** How a model handles each feature. The runtime does the emulation, with ordinary functions. */
export interface ModelFeatures {
  /** Namespaces, deferred tools and tool search, which come together. */
  toolSearch: 'native' | 'emulated';
  customTools: 'native' | 'emulated';
  shell: 'native' | 'emulated';
  applyPatch: 'native' | 'emulated';
  compaction: 'native' | 'emulated';
  computer: 'native' | 'unsupported';
  hostedTools: 'native' | 'unsupported';
  /** `previousResponseId` and `conversationId`. */
  serverState: 'native' | 'unsupported';
}

export type ModelEvent =
  | { type: 'response_started' }
  | { type: 'output_text_delta'; delta: string }
  | { type: 'reasoning_delta'; delta: string }
  | { type: 'partial_image'; index: number; base64: string }
  /** An item is complete. The response may still fail. */
  | { type: 'output_item_done'; item: Item }
  /** Everything since `response_started` is void. */
  | { type: 'response_discarded'; reason: string }
  /** Any other event, as the provider sent it. */
  | { type: 'provider_event'; event: JsonObject };

export interface ModelStream {
  push(event: ModelEvent): void;
  /** Await this before reading more from the network. It gives a promise only while the reader is behind. */
  ready(): Promise<void> | undefined;
}

export interface ModelRequest {
  instructions: string | undefined;
  /**
   * While this is the same array from request to request, it has only grown, so an adapter can keep what it has
   * encoded. Copy it to keep a snapshot.
   */
  input: readonly Item[];
  /** The same array for as long as the tools are the same. */
  tools: readonly ToolDefinition[];
  /** `toolChoice` is `'auto'`, `'none'`, `'required'` or a Responses object here, never a bare name. */
  settings: ModelSettings;
  output?: { schema: JsonSchema; strict: boolean };
  previousResponseId?: string;
  conversationId?: string;
  /** The context size, in tokens, at which the server should compact. */
  compactAt?: number;
  signal: AbortSignal;
  /** Present when the run is streamed. */
  stream?: ModelStream;
  /** For a model that can pick a response up after a cut or a crash. Requests for summaries have none. */
  pending?: PendingResponse;
}

/** A response that the provider works on whether or not we stay connected. */
export interface PendingResponse {
  /** The id that an earlier attempt at this same request saved. Fetch that response instead of asking again. */
  readonly id: string | undefined;
  /** Saves the id. If its response has failed or is gone, save `undefined` and throw a retryable error. */
  save(id: string | undefined): Promise<void>;
}

export interface ModelResponse {
  id?: string;
  items: Item[];
  usage: TokenUsage;
  /** Why the model stopped early, such as `max_output_tokens` or `content_filter`. */
  incomplete?: string;
  /** The provider paused a long turn. Its text is not the answer, and the model is asked to go on. */
  continues?: boolean;
  /** What the provider ignored or changed in the request. Each becomes a `warning` event. */
  warnings?: string[];
}

export interface RetryOptions {
  /** Further attempts after a failure that may pass. Default 2. */
  maxRetries?: number;
  /** The first wait between attempts. It doubles each time, up to 8 s. Default 500. */
  retryDelayMs?: number;
}

export interface Model extends Readonly<RetryOptions> {
  readonly name: string;
  readonly provider: string;
  /** Models of one origin can read each other's private data, such as encrypted reasoning. Saved: no secrets. */
  readonly origin: string;
  readonly features: ModelFeatures;
  /** The most tools that one request may declare. Past it, the tools loaded longest ago are left out. */
  readonly maxTools?: number;
  /** Its requests may make the provider act, as with MCP servers that it calls. One with no outcome is then not repeated. */
  readonly mayAct?: boolean;
  /** Makes one attempt, and throws a `ProviderError` when it fails. The runner does the retrying. */
  respond(request: ModelRequest): Promise<ModelResponse>;
}

export const NATIVE_FEATURES: ModelFeatures = {
  toolSearch: 'native',
  customTools: 'native',
  shell: 'native',
  applyPatch: 'native',
  compaction: 'native',
  computer: 'native',
  hostedTools: 'native',
  serverState: 'native',
};

/** The features of a model that knows ordinary functions and nothing else. */
export const FUNCTIONS_ONLY: ModelFeatures = {
  toolSearch: 'emulated',
  customTools: 'emulated',
  shell: 'emulated',
  applyPatch: 'emulated',
  compaction: 'emulated',
  computer: 'unsupported',
  hostedTools: 'unsupported',
  serverState: 'unsupported',
};

import type { Model, ModelRequest, ModelResponse } from '../model/model.ts';
import type { RunContext, ToolContext } from '../tools/context.ts';
import type { LocalTool } from '../tools/tool.ts';
import { checkOptions, is } from '../util/options.ts';
import type { Item } from '../wire/items.ts';

/** Goes on to the next middleware, and in the end to the model or the tool. */
export interface MiddlewareNext<Value, Result> {
  (): Promise<Result>;
  /** Goes on with a changed request, or with changed arguments. */
  with(value: Value): Promise<Result>;
}

export interface ModelCall {
  model: Model;
  /** A copy. Changing it never changes the journal. */
  request: ModelRequest;
  ctx: RunContext;
  parentCallId: string | undefined;
}

export interface ToolInvocation {
  tool: LocalTool;
  /** Copies. The tool gets other arguments only through `next.with`. */
  item: Item;
  args: unknown;
  ctx: ToolContext;
  parentCallId: string | undefined;
}

/** The two places where work can be wrapped or replaced. Everything else is observed through `runner.on`. */
export interface Middleware {
  /** Wraps each attempt at a request. */
  model?: (call: ModelCall, next: MiddlewareNext<ModelRequest, ModelResponse>) => Promise<ModelResponse>;
  /** Wraps each execution, after approval. What it throws counts as the tool's error. Each `next()` runs the tool. */
  tool?: (call: ToolInvocation, next: MiddlewareNext<unknown, unknown>) => Promise<unknown>;
}

export const checkMiddleware = (where: string, middleware: Middleware): Middleware =>
  checkOptions(where, middleware, { model: is.function, tool: is.function });

import type { Middleware } from '../run/options.ts';
import type { Tool } from '../tools/tool.ts';
import type { InputGuardrail, Instructions } from './agent.ts';
import type { Guardrail } from './guardrail.ts';

/** Parts of an agent that belong together, for `builder.use(plugin)`. */
export interface Plugin<Context = unknown> {
  name: string;
  /** They follow the agent's own instructions. */
  instructions?: Instructions<Context>;
  tools?: readonly Tool<Context>[];
  inputGuardrails?: readonly InputGuardrail<Context>[];
  outputGuardrails?: readonly Guardrail<unknown, Context>[];
  /** Wraps this agent's requests and tools, inside the runner's middleware. */
  middleware?: Middleware | readonly Middleware[];
}

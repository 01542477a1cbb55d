import type { MaybePromise } from '../json.ts';
import { checkOptions, is } from '../options.ts';
import type { RunContext } from '../tools/tool.ts';

/** Nothing allows the value, `block` ends the run, and `replace` goes on with another value. */
export type GuardrailVerdict<Value> = void | undefined | { block: string } | { replace: Value };

export interface Guardrail<Value, Context = unknown> {
  name: string;
  check: (value: Value, ctx: RunContext<Context>) => MaybePromise<GuardrailVerdict<Value>>;
}

export function checkGuardrail<G extends object>(guardrail: G, where: string, mayBeParallel: boolean = false): G {
  const rules = { name: is.text, check: is.function, ...(mayBeParallel && { parallel: is.boolean }) };
  return checkOptions(`A guardrail of ${where}`, guardrail, rules, ['name', 'check']);
}

import { configError } from '../util/errors.ts';
import { isObject, type JsonObject, type MaybePromise } from '../util/json.ts';
import { checkOptions, is } from '../util/options.ts';
import type { ContentPart, Item, RunInput } from '../wire/items.ts';
import type { RunContext } from './context.ts';

/** Nothing allows the value, `block` ends the run, and `replace` goes on with another value. */
export type GuardrailVerdict<Value> = void | undefined | { block: string } | { replace: Value };

/** A check on a run's input or on its final output. */
export interface Guardrail<Value, Context = unknown> {
  name: string;
  check: (value: Value, ctx: RunContext<Context>) => MaybePromise<GuardrailVerdict<Value>>;
}

/** Checks the run's input as a whole: its text when it is one text message, and otherwise its items. */
export interface InputGuardrail<Context = unknown> extends Guardrail<RunInput, Context> {
  /** Runs beside the first request instead of before it. Local tools and text still wait for it; hosted tools do not. */
  parallel?: boolean;
}

/** Checks each text in the input, whatever attachments are beside it. */
export interface TextGuardrail<Context = unknown> {
  name: string;
  checkText: (text: string, ctx: RunContext<Context>) => MaybePromise<GuardrailVerdict<string>>;
  parallel?: boolean;
}

export function checkGuardrail<G extends object>(guardrail: G, where: string, mayBeParallel: boolean = false): G {
  const rules = { name: is.text, check: is.function, ...(mayBeParallel && { parallel: is.boolean }) };
  return checkOptions(`A guardrail of ${where}`, guardrail, rules, ['name', 'check']);
}

/** The objects of an input that hold text, each with the field that it is in. */
function textFields(items: readonly Item[]): [JsonObject, string][] {
  return items.flatMap((item) =>
    ['content', 'output'].flatMap((field): [JsonObject, string][] => {
      const value = item[field];
      if (!Array.isArray(value)) return typeof value === 'string' ? [[item, field]] : [];
      return value.flatMap((part: ContentPart) =>
        ['text', 'filename'].flatMap((key): [JsonObject, string][] =>
          typeof part[key] === 'string' ? [[part, key]] : [],
        ),
      );
    }),
  );
}

export function asInputGuardrail(guardrail: InputGuardrail | TextGuardrail): InputGuardrail {
  if (!isObject(guardrail) || !('checkText' in guardrail)) return guardrail as InputGuardrail;
  const rules = { name: is.text, checkText: is.function, parallel: is.boolean };
  const { checkText, ...rest } = checkOptions('A guardrail', guardrail as TextGuardrail, rules, ['name', 'checkText']);
  async function check(input: RunInput, ctx: RunContext): Promise<GuardrailVerdict<RunInput>> {
    if (typeof input === 'string') return checkText(input, ctx);
    let isReplaced = false;
    for (const [holder, field] of textFields(input)) {
      const verdict = await checkText(holder[field] as string, ctx);
      if (verdict === undefined || verdict === null) continue;
      if (!isObject(verdict) || !('replace' in verdict) || 'block' in verdict) return verdict as { block: string };
      if (typeof verdict.replace !== 'string')
        throw configError(`Guardrail "${rest.name}" must replace text with text.`);
      holder[field] = verdict.replace;
      isReplaced = true;
    }
    return isReplaced ? { replace: input } : undefined;
  }
  return { ...rest, check };
}

// Which steps the running code is inside of. A step's function does not run again, so it must not make steps itself.
import type { ScriptHost } from '../tools/tool.ts';

interface AsyncStore<T> {
  run<R>(value: T, work: () => R): R;
  getStore(): T | undefined;
}
type Inside = { host: ScriptHost; name: string; outer: Inside | undefined };
let insideStep: AsyncStore<Inside> | undefined;

/** Tells which step the running code belongs to. Without Node's async context, that is known until its first `await`. */
function stepContext(): AsyncStore<Inside> {
  if (insideStep) return insideStep;
  const hooks = globalThis.process?.getBuiltinModule?.('node:async_hooks');
  if (hooks) return (insideStep = new hooks.AsyncLocalStorage<Inside>());
  let current: Inside | undefined;
  const run = <R>(value: Inside, work: () => R): R => {
    current = value;
    try {
      return work();
    } finally {
      current = undefined;
    }
  };
  return (insideStep = { run, getStore: () => current });
}

export const runInside = <R>(host: ScriptHost, name: string, work: () => R): R =>
  stepContext().run({ host, name, outer: stepContext().getStore() }, work);

/** The name of this workflow's step that the running code is inside of, however deep. */
export function enclosingStep(host: ScriptHost): string | undefined {
  let inside = stepContext().getStore();
  while (inside && inside.host !== host) inside = inside.outer;
  return inside?.name;
}

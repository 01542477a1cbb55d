// Node's fetch gives up on a reply that is silent for 300 s, whatever its caller allows. A dispatcher can lift that.
import { isObject } from 'turnloop/internal';

/** The part of undici's `Dispatcher` that fetch uses. */
export interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Where undici keeps the dispatcher that has the process's proxy settings. Version 8 moved it. */
function globalDispatcher(): Dispatcher {
  const slot = parseInt(process.versions.undici ?? '') >= 8 ? 2 : 1;
  return Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${slot}`)) as Dispatcher;
}

/** Sends through `own`, or through the process's dispatcher, with no time limit of undici's. */
export const patientDispatcher = (own: unknown): Dispatcher => ({
  dispatch: (options, handler) =>
    (isObject(own) ? (own as unknown as Dispatcher) : globalDispatcher()).dispatch(
      { ...options, headersTimeout: 0, bodyTimeout: 0 },
      handler,
    ),
});

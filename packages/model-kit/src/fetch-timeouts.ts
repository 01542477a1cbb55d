// Node's fetch gives up on a server that is silent for 300 s, and few SDKs have an option for that. Node does
// publish each request that its fetch makes, which reaches any provider, proxy or wrapped model.
import type { AsyncLocalStorage } from 'node:async_hooks';

interface Published {
  request: { headersTimeout?: number; bodyTimeout?: number };
}

type Listener = () => void;

const listeners = new WeakMap<object, Listener>();
let scope: AsyncLocalStorage<Listener> | undefined;

function subscribe(): AsyncLocalStorage<Listener> | undefined {
  // Other runtimes have other fetches.
  if (!globalThis.process?.versions?.undici || !process.getBuiltinModule) return undefined;
  const channels = process.getBuiltinModule('node:diagnostics_channel');
  const storage = new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)<Listener>();
  channels.subscribe('undici:request:create', (message) => {
    const { request } = message as Published;
    const listener = storage.getStore();
    if (!listener) return;
    request.headersTimeout = request.bodyTimeout = 0;
    listeners.set(request, listener);
  });
  channels.subscribe('undici:request:bodyChunkReceived', (message) =>
    listeners.get((message as Published).request)?.(),
  );
  return storage;
}

/**
 * Lifts the limit of 300 s of silence that Node's `fetch` has, for the requests that `work` makes. Give them a signal
 * instead. `onData` hears of each piece of their replies.
 */
export function withoutFetchTimeouts<T>(work: () => T, onData: () => void = () => {}): T {
  scope ??= subscribe();
  return scope ? scope.run(onData, work) : work();
}

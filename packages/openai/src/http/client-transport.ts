import type { MaybePromise } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { withoutFetchTimeouts } from 'turnloop/model-kit';
import { isNode } from './node-transport.ts';
import { patientDispatcher } from './patient-dispatcher.ts';
import { type ChunkSink, concat, type RawResponse, type Transport } from './transport.ts';

/** The part of the `openai` package's client that is used. `OpenAI` and `AzureOpenAI` both fit. */
export interface OpenAIClient {
  baseURL: string;
  apiKey?: string | null;
  post(path: string, options: never): { asResponse(): Promise<Response> };
  get?(path: string, options: never): { asResponse(): Promise<Response> };
}

/** What a client keeps of its own options. */
interface ClientSettings {
  timeout?: number;
  fetch?: unknown;
  fetchOptions?: { dispatcher?: unknown };
}

function fetchOptionsFor({ fetch, fetchOptions }: ClientSettings): object {
  const own = fetchOptions?.dispatcher;
  // A fetch of the caller's own may bring a dispatcher for a proxy, which ours must not replace. Its requests
  // are reached by `withoutFetchTimeouts`, which in turn misses those that wait in a dispatcher's queue.
  const isKnown = own !== undefined || (isNode() && fetch === globalThis.fetch);
  // Following a redirect would send the conversation, and any custom credential, to an address that nobody chose.
  return { redirect: 'manual', ...(isKnown && { dispatcher: patientDispatcher(own) }) };
}

/** The client throws for an error status. This turns that back into the reply that it was. */
function replyOf(error: unknown): RawResponse {
  if (!isObject(error) || typeof error.status !== 'number') throw error;
  const body = JSON.stringify(error.error ?? String(error.message).replace(/^\d+ (status code \(no body\))?/, ''));
  return {
    status: error.status,
    header: (name) => (error.headers as Headers | undefined)?.get(name) ?? undefined,
    read: async (sink) => sink(new TextEncoder().encode(body)),
  };
}

/** `patienceMs` is the longest silence that the model's options allow. The client's own timeout gives way to it. */
export function clientTransport(
  getClient: () => MaybePromise<OpenAIClient>,
  headers: Record<string, string | null>,
  patienceMs: number,
): Transport {
  return ({ path, query, body, model }) => {
    const controller = new AbortController();
    const { signal } = controller;
    const read = async (stream: Response['body'], sink: ChunkSink): Promise<void> =>
      stream?.pipeTo(new WritableStream({ write: sink }), { signal });
    const send = async (): Promise<RawResponse> => {
      const client = await getClient();
      const settings = client as ClientSettings;
      const options = {
        // Azure's client reads the name of the deployment from the body.
        ...(body && { body: Object.assign(concat(body), { model }) }),
        query,
        headers: { 'content-type': 'application/json', ...headers },
        maxRetries: 0,
        ...(patienceMs > (settings.timeout ?? 0) && { timeout: patienceMs }),
        fetchOptions: fetchOptionsFor(settings),
        signal,
      } as never;
      const reply = await (body ? client.post(path, options) : client.get!(path, options)).asResponse();
      return {
        status: reply.status,
        header: (name) => reply.headers.get(name) ?? undefined,
        read: (sink) => read(reply.body, sink),
      };
    };
    return { response: withoutFetchTimeouts(send).catch(replyOf), cancel: () => controller.abort() };
  };
}

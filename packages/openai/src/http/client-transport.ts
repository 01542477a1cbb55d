import { isObject, type MaybePromise } from 'turnloop/internal';
import { type ChunkSink, concat, type RawResponse, type Transport } from './transport.ts';

/** The part of the `openai` package's client that is used. `OpenAI` and `AzureOpenAI` both fit. */
export interface OpenAIClient {
  baseURL: string;
  apiKey?: string | null;
  post(path: string, options: never): { asResponse(): Promise<Response> };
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

export function clientTransport(
  getClient: () => MaybePromise<OpenAIClient>,
  headers: Record<string, string | null>,
): Transport {
  return (path, body) => {
    const controller = new AbortController();
    const { signal } = controller;
    const read = async (stream: Response['body'], sink: ChunkSink): Promise<void> =>
      stream?.pipeTo(new WritableStream({ write: sink }), { signal });
    const send = async (): Promise<RawResponse> => {
      const options = {
        body: concat(body),
        headers: { 'content-type': 'application/json', ...headers },
        maxRetries: 0,
        // Following one would send the conversation, and any custom credential, to an address that nobody chose.
        fetchOptions: { redirect: 'manual' },
        signal,
      };
      const reply = await (await getClient()).post(path, options as never).asResponse();
      return {
        status: reply.status,
        header: (name) => reply.headers.get(name) ?? undefined,
        read: (sink) => read(reply.body, sink),
      };
    };
    return { response: send().catch(replyOf), cancel: () => controller.abort() };
  };
}

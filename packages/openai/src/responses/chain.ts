import { type Item, type ModelRequest, type ModelResponse, ProviderError } from 'turnloop/core';

/** After this many refusals in a row, the server is taken to keep nothing, and only full histories are sent. */
const MAX_REFUSALS = 3;

const gistOf = (item: Item): string =>
  JSON.stringify([
    item.type,
    item.id,
    item.call_id,
    item.name,
    item.namespace,
    item.arguments,
    item.input,
    item.content,
  ]);

/** Servers word it in many ways, so any refusal that the full history might not get counts. */
const mayHaveForgotten = (error: unknown): boolean =>
  error instanceof ProviderError &&
  !error.contextOverflow &&
  (error.status === 400 || error.status === 404 || error.providerCode === 'previous_response_not_found');

export interface Sender {
  send(request: ModelRequest): Promise<ModelResponse>;
  /** Whether the server should still have this response. */
  holds(responseId: string, request: ModelRequest): boolean;
}

/** Follows one growing history, and sends only what the server does not have of it. The journal stays the truth. */
export class Chain {
  readonly #sender: Sender;
  #last: { id: string; inputLength: number; output: string[] } | undefined;
  #refusals = 0;

  constructor(sender: Sender) {
    this.#sender = sender;
  }

  async respond(request: ModelRequest): Promise<ModelResponse> {
    const inputLength = request.input.length;
    const short = this.#shortened(request);
    const response = (short && (await this.#tryToSend(short))) ?? (await this.#sender.send(request));
    const { id, items, incomplete } = response;
    this.#last = id && !incomplete ? { id, inputLength, output: items.map(gistOf) } : undefined;
    return response;
  }

  /** Nothing, unless the history took in the last response just as the server wrote it. */
  #shortened(request: ModelRequest): ModelRequest | undefined {
    if (!this.#last || this.#refusals >= MAX_REFUSALS) return undefined;
    const { id, inputLength, output } = this.#last;
    const { input } = request;
    const known = inputLength + output.length;
    const isIntact = input.length > known && output.every((gist, at) => gist === gistOf(input[inputLength + at]!));
    if (!isIntact || !this.#sender.holds(id, request)) return undefined;
    return { ...request, input: input.slice(known), previousResponseId: id };
  }

  async #tryToSend(short: ModelRequest): Promise<ModelResponse | undefined> {
    try {
      const response = await this.#sender.send(short);
      this.#refusals = 0;
      return response;
    } catch (error) {
      if (!mayHaveForgotten(error)) throw error;
      this.#refusals++;
      this.#last = undefined;
      return undefined;
    }
  }
}

import type { AnyAgent } from '../agent/agent.ts';
import { Channel, type Selector } from '../engine/channel.ts';
import type { RunStreamEvent } from '../engine/events.ts';
import { INTERRUPTED } from '../engine/turn/relay.ts';
import { TurnloopError } from '../util/errors.ts';
import { answerSelector, type PartialOutput, partialOutputs } from './partial-output.ts';
import type { RunResult } from './result.ts';

/**
 * The outermost agent's text. After a retry it skips what was already given, and fails if the new attempt says
 * something else, since text that has been read cannot be taken back.
 */
function textSelector(): Selector<string> {
  // Joining each piece on would make an object for each, which would live as long as the response.
  let given: string[] = [];
  let owed = '';
  const restarted = (): never => {
    const message =
      'The model started its text again and wrote something else. The run goes on: await .result, or read the events, which mark the restart with response_discarded.';
    throw new TurnloopError('text_restarted', message);
  };
  return (event) => {
    if (event.parentCallId !== undefined) return undefined;
    if (event.type === 'run_item_stream_event') {
      if (event.name === 'compaction_item_created' || event.name === 'message_received') return undefined;
      if (owed) restarted();
      given = [];
    }
    if (event.type !== 'raw_model_stream_event') return undefined;
    const { data } = event;
    // After an interrupt the model answers something else, so its text simply follows.
    if (data.type === 'response_discarded') {
      if (data.reason === INTERRUPTED) given = [];
      owed = given.join('');
    }
    if (data.type !== 'output_text_delta') return undefined;
    let { delta } = data;
    if (owed) {
      const overlap = Math.min(owed.length, delta.length);
      if (!owed.startsWith(delta.slice(0, overlap))) restarted();
      [owed, delta] = [owed.slice(overlap), delta.slice(overlap)];
    }
    given.push(delta);
    return delta || undefined;
  };
}

/** A run in progress. Leaving the loop over its events or text aborts it. */
export class StreamedRun<Output = string, Context = never> implements AsyncIterable<RunStreamEvent> {
  readonly #result: Promise<RunResult<Output, Context>>;
  readonly #channel = new Channel();
  readonly #agent: AnyAgent;

  constructor(agent: AnyAgent, execute: (channel: Channel) => Promise<RunResult<Output, Context>>) {
    this.#agent = agent;
    this.#result = execute(this.#channel);
    // This also marks the promise as handled: a caller who only iterates gets the error there, once.
    this.#result.then(
      () => this.#channel.end({}),
      (error: unknown) => this.#channel.end({ error }),
    );
  }

  get result(): Promise<RunResult<Output, Context>> {
    this.#channel.allowUnread();
    return this.#result;
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<RunStreamEvent> {
    return this.#channel.read((event) => event);
  }

  get textStream(): AsyncIterable<string> {
    return { [Symbol.asyncIterator]: () => this.#channel.read(textSelector()) };
  }

  /** The structured output as it grows. Each value replaces the one before, and none has been validated yet. */
  get partialOutputStream(): AsyncIterable<PartialOutput<Output>> {
    const read = (): AsyncIterator<unknown> => partialOutputs(this.#agent, this.#channel.read(answerSelector()));
    return { [Symbol.asyncIterator]: read as () => AsyncIterator<PartialOutput<Output>> };
  }
}

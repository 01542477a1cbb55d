import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { beforeEach } from 'vitest';
import { z } from 'zod';
import { onEveryStore } from '../service/support.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

export const TRANSFER = { account: 'DE-4', cents: 1200 };

/** A message that makes the model of `obedientModel` call a tool. */
export const ask = (name = 'transfer', args: unknown = TRANSFER) => JSON.stringify([name, args]);

/** Makes the call that the latest message asks for, and otherwise just answers. */
export const obedientModel = () =>
  scriptedModel(({ input }) => {
    const at = input.findLastIndex((item) => item.role === 'user' && /^(\["|Hello)/.test(item.content));
    const isOpen = input[at].content.startsWith('[') && !input.slice(at).some((item) => item.type === 'function_call');
    return isOpen ? toolCall(...JSON.parse(input[at].content)) : 'Done.';
  });

/** A bank's agent in the session `chat`. `cutOff` leaves a run whose transfer has started and has no outcome. */
export function bank(toolOptions = {}, { store = memoryStore(), ...runnerOptions } = {}) {
  let cut: AbortController | undefined;
  const keys: string[] = [];
  const transfer = spyTool('transfer', {
    parameters: z.object({ account: z.string(), cents: z.number(), currency: z.string().default('EUR') }),
    execute(_, ctx) {
      keys.push(ctx.idempotencyKey);
      cut?.abort();
      ctx.signal.throwIfAborted();
      return `sent ${keys.length}`;
    },
    ...toolOptions,
  });
  const notify = spyTool('notify', { needsApproval: true });
  const model = obedientModel();
  const agent = Agent.builder('bank').model(model).tool(transfer, notify).build();
  const runner = new Runner({ store, ...runnerOptions });
  return {
    agent,
    runner,
    runs: runner.runs,
    transfer,
    keys,
    say: (text, options = {}) => runner.run(agent, text, { session: 'chat', ...options }),
    /** The last request's input, as text. */
    shown: () => JSON.stringify(model.requests.at(-1).input),
    cutOff: async (options = {}, args = TRANSFER) => {
      cut = new AbortController();
      const onApproval = () => ({ decision: 'approve' });
      const all = { session: 'chat', runId: 'first', signal: cut.signal, onApproval, ...options };
      const error = await failureOf(runner.run(agent, ask('transfer', args), all));
      cut = undefined;
      return error;
    },
  };
}

/** Declares the tests once for each store. Within a test, every `bank` and `open` connects to the same new database. */
export function inEveryStore(declare) {
  onEveryStore((newDatabase) => {
    let database;
    beforeEach(async () => void (database = await newDatabase()));
    const open = () => database.open();
    declare((toolOptions, options = {}) => bank(toolOptions, { ...options, store: options.store ?? open() }), open);
  });
}

/** A store whose appends go through `intercept(batch, append)`. */
export const intercepted = (store, intercept) => ({
  ...store,
  append: (lease, batch) => intercept(batch, () => store.append(lease, batch)),
});

export const hasEntry = (batch, type) => batch.entries.some((entry) => entry.type === type);

/** A store for one process, whose lease `expire` gives up behind its back. */
export function expiring(store) {
  let held;
  return {
    store: { ...store, acquire: async (lease) => (await store.acquire(lease)) && Boolean((held = lease)) },
    expire: () => store.release(held),
  };
}

import { Agent, memoryStore, Runner, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';

export const DAY = 86_400_000;

export const flowOf = (run, options = {}) => workflow({ name: 'claim', run, ...options });

export const stored = (options = {}) => new Runner({ store: memoryStore(), ...options });

/** An agent whose model plays `script`. By default it repeats its input in capitals. */
export function agentOf(script = ({ input }) => input[0].content.toUpperCase(), ...tools) {
  const model = scriptedModel(script, { maxRetries: 0 });
  const agent = Agent.builder('researcher')
    .model(model)
    .tool(...tools)
    .build();
  return { agent, requests: model.requests };
}

/** An agent that calls this tool once, and answers with what it was told. */
export const callerOf = (tool, args = {}) =>
  agentOf(
    ({ input }) => input.findLast((it) => it.type === 'function_call_output')?.output ?? toolCall(tool.name, args),
    tool,
  ).agent;

export const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const range = (length) => Array.from({ length }, (_, index) => index);

/** Starts the run `run`, which dies as the step `name` is about to save its result. Gives a runner for what is left. */
export async function crashedIn(name, flow) {
  const store = memoryStore();
  const seen = [];
  const dying = {
    ...store,
    append(lease, batch) {
      seen.push(...batch.entries);
      const step = seen.find((entry) => entry.type === 'step_requested' && entry.name === name);
      const isDead = seen.some((entry) => entry.type === 'call_finished' && entry.call === step?.call);
      return isDead ? Promise.reject(new Error('crash')) : store.append(lease, batch);
    },
  };
  const ended = await new Runner({ store: dying }).run(flow, {}, { runId: 'run' }).catch((error) => error);
  if (ended.code !== 'store_failed') throw new Error('The run did not crash.', { cause: ended });
  return new Runner({ store });
}

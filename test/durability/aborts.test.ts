import { memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const stored = (store = memoryStore()) => new Runner({ store });

describe('an abort', () => {
  test('while a start is being saved keeps the approval, and the call runs on resume', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const [store, stop] = [memoryStore(), new AbortController()];
    const append = (lease, batch) => {
      if (batch.entries.some((entry) => entry.type === 'call_started')) stop.abort();
      return store.append(lease, batch);
    };
    const pay = spyTool('pay', { onApproval: () => ({ decision: 'approve' }) });
    const built = agent().tool(pay).build();
    const { state } = await failureOf(stored({ ...store, append }).run(built, 'go', { signal: stop.signal }));
    expect(pay.runs).toEqual([]);
    const done = await stored(store).resume(built, state.runId, { budget: { toolCalls: 2 } });
    const questions = done.state.entries.filter((entry) => entry.type === 'interrupted');
    expect([done.status, pay.runs.length, questions.length]).toEqual(['completed', 1, 1]);
  });

  test('keeps a result that its output guardrail passes', async () => {
    const { agent, outputs } = await serve([toolCall('pay'), 'done']);
    const stop = new AbortController();
    const execute = () => (stop.abort(), 'receipt 7');
    const built = agent()
      .tool(spyTool('pay', { execute, outputGuardrails: [{ name: 'ok', check: async () => {} }] }))
      .build();
    await Runner.resume(built, (await failureOf(Runner.run(built, 'go', { signal: stop.signal }))).state);
    expect(outputs()).toEqual(['receipt 7']);
  });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { GuardrailError, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { collect, failureOf, serve } from '../support/serve.ts';
import { reasoning, spyTool, typesOf, untilAborted } from '../support/tools.ts';

const slowBlock = { name: 'slow', check: () => sleep(100).then(() => ({ block: 'Not allowed.' })) };
const noSecrets = {
  name: 'secrets',
  check: (text) => (text.includes('SECRET') ? { block: 'It has a secret.' } : undefined),
};

/** The events of a stream that fails, and its error. */
async function untilFailure(stream) {
  const events = [];
  const error = await failureOf(
    (async () => {
      for await (const event of stream) events.push(event);
    })(),
  );
  return { events, error };
}

describe('an input guardrail', () => {
  test('finishes before any request', async () => {
    const { agent, server } = await serve([]);
    const error = await failureOf(Runner.run(agent().inputGuardrail(slowBlock).build(), 'go'));
    expect(error).toBeInstanceOf(GuardrailError);
    expect(error).toMatchObject({
      code: 'guardrail_blocked',
      guardrail: 'slow',
      stage: 'input',
      reason: 'Not allowed.',
    });
    expect(server.requests).toEqual([]);
  });

  test('in parallel still holds back tools, text and the reply', async () => {
    const { agent, server } = await serve([['REPLY', toolCall('send_mail'), toolCall('read')]]);
    const tools = [spyTool('send_mail'), spyTool('read', { sideEffects: 'none' })];
    const check = () =>
      expect
        .poll(() => server.requests.length)
        .toBe(1)
        .then(slowBlock.check);
    const { events, error } = await untilFailure(
      Runner.runStreamed(
        agent()
          .tool(...tools)
          .inputGuardrail({ name: 'g', check, parallel: true })
          .build(),
        'go',
      ),
    );
    expect([error.code, events, tools.flatMap((tool) => tool.runs)]).toEqual(['guardrail_blocked', [], []]);
    expect(String(error.state)).not.toContain('REPLY');
  });

  test('in parallel lets the run go on once it passes', async () => {
    const { agent } = await serve(['one two']);
    const stream = Runner.runStreamed(
      agent()
        .inputGuardrail({ name: 'g', check: () => sleep(50), parallel: true })
        .build(),
      'go',
    );
    expect(await collect(stream.textStream)).toEqual(['one', ' two']);
  });

  test('can redact the input before it is sent or stored', async () => {
    const { agent, sent } = await serve(['ok']);
    const runner = new Runner({ store: memoryStore() });
    const { runId } = await runner.run(
      agent()
        .inputGuardrail({ name: 'g', check: (text) => ({ replace: text.replace(/\d+/, '#') }) })
        .build(),
      'card 41119999',
    );
    expect(sent().input).toEqual([{ role: 'user', content: 'card #' }]);
    expect(String(await runner.runs.state(runId))).not.toContain('41119999');
  });

  test.each([false, true])('keeps blocked input out of the session (parallel: %s)', async (parallel) => {
    const { agent, sent } = await serve(() => 'ok');
    const built = agent()
      .inputGuardrail({ ...noSecrets, parallel })
      .build();
    const runner = new Runner({ store: memoryStore() });
    await failureOf(runner.run(built, 'SECRET', { session: 's' }));
    await runner.run(built, 'hello', { session: 's' });
    expect(sent().input).toEqual([{ role: 'user', content: 'hello' }]);
  });

  test.each([false, true, { tripwireTriggered: true }, { reject: 'x' }])(
    'that returns %j does not count as a pass',
    async (verdict) => {
      const { agent } = await serve([]);
      await expect(
        Runner.run(
          agent()
            .inputGuardrail({ name: 'g', check: () => verdict })
            .build(),
          'go',
        ),
      ).rejects.toMatchObject({ code: 'invalid_config' });
    },
  );
});

describe('an output guardrail', () => {
  test('leaves a blocked answer nowhere, and keeps the work before it', async () => {
    const { agent, sent } = await serve([
      toolCall('pay'),
      [reasoning({ summary: [{ type: 'summary_text', text: 'SECRET' }] }), 'The SECRET'],
      'Fine.',
    ]);
    const built = agent().tool(spyTool('pay')).outputGuardrail(noSecrets).build();
    const runner = new Runner({ store: memoryStore() });
    const heard = [];
    runner.on('model_end', (event) => heard.push(event));
    const { events, error } = await untilFailure(runner.runStreamed(built, 'go', { session: 's' }));
    expect(error).toMatchObject({ code: 'guardrail_blocked', stage: 'output' });
    await runner.run(built, 'again', { session: 's' });
    expect(typesOf(sent().input)).toEqual(['user', 'function_call', 'function_call_output', 'user']);
    expect(
      JSON.stringify([events, heard, error, error.state, await runner.runs.state(error.state.runId)]),
    ).not.toContain('SECRET');
  });

  test('keeps a blocked answer out of a chain of response ids', async () => {
    const { agent, sent } = await serve(['hi', toolCall('pay'), 'SECRET', 'Fine.']);
    const built = agent().tool(spyTool('pay')).outputGuardrail(noSecrets).build();
    const { lastResponseId } = await Runner.run(built, 'hello');
    const error = await failureOf(Runner.run(built, 'go', { previousResponseId: lastResponseId }));
    await Runner.resume(built, error.state);
    expect(sent(3)).toEqual(sent(2));
  });

  test('can replace the answer everywhere', async () => {
    const { agent } = await serve([[reasoning(), '{"say":"SECRET"}'], '{"say":"x"}']);
    const built = agent()
      .outputSchema(z.object({ say: z.string() }))
      .outputGuardrail({ name: 'g', check: () => ({ replace: { say: 'clean' } }) })
      .build();
    const stream = Runner.runStreamed(built, 'go');
    expect((await collect(stream.textStream)).join('')).toBe('{"say":"clean"}');
    const result = await stream.result;
    expect(result.finalOutput).toEqual({ say: 'clean' });
    expect(String(result.state)).not.toContain('SECRET');
    await Runner.run(built, [...result.history, { role: 'user', content: 'more' }]);
  });

  test('with provisionalText, streams first and retracts', async () => {
    const { agent } = await serve(['SECRET']);
    const { events } = await untilFailure(
      Runner.runStreamed(agent().outputGuardrail(noSecrets).build(), 'go', { provisionalText: true }),
    );
    expect(events.map((event) => event.data.type).filter((type) => /delta|discarded/.test(type))).toEqual([
      'output_text_delta',
      'response_discarded',
    ]);
  });
});

describe('a tool guardrail that blocks', () => {
  test('the output ends the run; the call is not repeated, and its result is nowhere', async () => {
    const { agent, outputs } = await serve([toolCall('pay'), 'done']);
    const pay = spyTool('pay', { execute: () => 'SECRET', outputGuardrails: [noSecrets] });
    const built = agent().tool(pay).build();
    const error = await failureOf(Runner.run(built, 'go'));
    const done = await Runner.resume(built, error.state);
    expect([error.stage, pay.runs.length, outputs()]).toEqual([
      'tool_output',
      1,
      ['The call ran, but its result was withheld.'],
    ]);
    expect(String(done.state)).not.toContain('SECRET');
  });

  test('cancels and awaits its sibling', async () => {
    const { agent } = await serve([[toolCall('slow'), toolCall('bad')]]);
    let cleanedUp = false;
    const slow = spyTool('slow', {
      execute: (_, { signal }) => untilAborted(signal).finally(() => sleep(10).then(() => (cleanedUp = true))),
    });
    const bad = spyTool('bad', { inputGuardrails: [slowBlock] });
    const error = await failureOf(Runner.run(agent().tool(slow, bad).build(), 'go'));
    expect([error.code, error.stage, cleanedUp, bad.runs]).toEqual(['guardrail_blocked', 'tool_input', true, []]);
  });
});

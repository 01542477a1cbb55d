import { imagePart, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { collect, failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const adding = (name) => ({ name, check: (text) => ({ replace: `${text} ${name}` }) });
const noSecrets = { name: 'secrets', check: (text) => (text.includes('secret') ? { block: 'No.' } : undefined) };
const cards = { name: 'cards', checkText: (text) => ({ replace: text.replace(/\d{16}/g, '[card]') }) };

describe("the runner's guardrails", () => {
  test('come first on the way in, and last on the way out', async () => {
    const { agent, sent } = await serve(['done']);
    const runner = new Runner({ inputGuardrails: [adding('runner')], outputGuardrails: [adding('runner')] });
    const built = agent().inputGuardrail(adding('agent')).outputGuardrail(adding('agent')).build();
    expect((await runner.run(built, 'go')).finalOutput).toBe('done agent runner');
    expect(sent().input[0].content).toBe('go runner agent');
  });

  test('hold after a handoff, and for a run that starts with lastAgent', async () => {
    const { agent } = await serve([toolCall('transfer_to_next'), 'done']);
    const runner = new Runner({ inputGuardrails: [noSecrets], outputGuardrails: [adding('checked')] });
    const first = await runner.run(agent().handoff(agent('next').build()).build(), 'go');
    expect(first.finalOutput).toBe('done checked');
    expect((await failureOf(runner.run(first.lastAgent, 'A secret.'))).code).toBe('guardrail_blocked');
  });

  test('leave a nested agent alone', async () => {
    const { agent, outputs } = await serve([toolCall('helper', { input: 'secret' }), 'secret', 'done']);
    const runner = new Runner({ inputGuardrails: [noSecrets], outputGuardrails: [noSecrets] });
    await runner.run(agent().tool(agent('helper').build().asTool()).build(), 'go');
    expect(outputs()).toEqual(['secret']);
  });

  test('keep a blocked answer out of the stream and the store', async () => {
    const { agent } = await serve(['The secret is 7.']);
    const runner = new Runner({ store: memoryStore(), outputGuardrails: [noSecrets] });
    const events = [];
    const read = async () => {
      for await (const event of runner.runStreamed(agent().build(), 'go', { runId: 'r' })) events.push(event);
    };
    expect((await failureOf(read())).code).toBe('guardrail_blocked');
    expect(JSON.stringify(events) + String(await runner.runs.state('r'))).not.toContain('is 7');
  });

  test('check a result that ends the run', async () => {
    const { agent } = await serve([toolCall('finish')]);
    const built = agent()
      .tool(spyTool('finish', { endsRun: true, execute: () => 'secret' }))
      .build();
    const stream = new Runner({ outputGuardrails: [noSecrets] }).runStreamed(built, 'go');
    expect((await failureOf(collect(stream.textStream))).code).toBe('guardrail_blocked');
  });

  test.each([{ inputGuardrails: [{ name: 'g' }] }, { outputGuardrails: [() => {}] }, { inputGuardrails: noSecrets }])(
    'are checked when the runner is made: %#',
    (options) => expect(() => new Runner(options)).toThrow(expect.objectContaining({ code: 'invalid_config' })),
  );
});

describe('checkText', () => {
  const card = '4242424242424242';
  const image = imagePart({ url: 'https://example.com/a.png' });

  test.each([
    ['text', `Use ${card}.`],
    ['text beside an image', [{ role: 'user', content: [{ type: 'input_text', text: `Use ${card}.` }, image] }]],
    ['an earlier message', [`Use ${card}.`, 'Go.'].map((content) => ({ role: 'user', content }))],
  ])('replaces in %s, and the original is not saved', async (_, input) => {
    const { agent, sent } = await serve(['done']);
    const runner = new Runner({ store: memoryStore(), inputGuardrails: [cards] });
    const given = structuredClone(input);
    await runner.run(agent().build(), given, { runId: 'r' });
    expect(JSON.stringify(sent().input)).toContain('Use [card].');
    expect(JSON.stringify(sent()) + String(await runner.runs.state('r'))).not.toContain(card);
    expect(given).toEqual(input);
  });

  test('blocks on any part', async () => {
    const { agent } = await serve([]);
    const built = agent().inputGuardrail({ name: 'secrets', checkText: noSecrets.check }).build();
    const input = [{ role: 'user', content: [image, { type: 'input_text', text: 'A secret.' }] }];
    expect((await failureOf(Runner.run(built, input))).code).toBe('guardrail_blocked');
  });
});

test("keepAgent stays with the agent that took a handoff, behind the first agent's guardrails", async () => {
  const { agent, sent } = await serve([toolCall('transfer_to_next'), 'One.', 'Two.', 'Three.', 'Four.']);
  const built = agent().inputGuardrail(noSecrets).handoff(agent('next').instructions('Next.').build()).build();
  const runner = new Runner({ store: memoryStore() });
  const say = (text, keepAgent = true) => runner.run(built, text, { session: 's', keepAgent });
  await say('go');
  expect([(await say('More.')).lastAgent.name, sent().instructions]).toEqual(['next', 'Next.']);
  expect((await failureOf(say('A secret.'))).code).toBe('guardrail_blocked');
  expect([(await say('Again.')).lastAgent.name, (await say('Anew.', false)).lastAgent.name]).toEqual(['next', 'agent']);
});

test('keepAgent follows an agent that was renamed', async () => {
  const { agent } = await serve([toolCall('transfer_to_billing'), 'One.', 'Two.']);
  const runner = new Runner({ store: memoryStore() });
  const say = (next) => runner.run(agent().handoff(next.build()).build(), 'go', { session: 's', keepAgent: true });
  await say(agent('billing'));
  expect((await say(agent('payments').formerNames('billing'))).lastAgent.name).toBe('payments');
});

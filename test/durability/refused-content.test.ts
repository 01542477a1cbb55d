import { imagePart, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const stored = (store = memoryStore()) => new Runner({ store });

describe('what the provider refuses does not spoil a session', () => {
  const image = imagePart({ data: 'broken', mediaType: 'image/png' });
  const refusesImages = (request) =>
    JSON.stringify(request.input).includes('input_image')
      ? { status: 400, error: { message: 'Invalid image.' } }
      : 'ok';

  test.each([
    ['input', [{ role: 'user', content: [image] }], []],
    ["a tool's result", 'Look.', [toolCall('look')]],
  ])('in %s', async (_, input, turns) => {
    const { agent, sent } = await serve(['Hello.', ...turns, refusesImages, refusesImages, refusesImages]);
    const built = agent()
      .tool(spyTool('look', { execute: () => image }))
      .build();
    const runner = stored();
    const say = (text) => runner.run(built, text, { session: 'chat' });
    await say('I am here.');
    expect((await failureOf(say(input))).status).toBe(400);
    expect([(await say('Never mind.')).finalOutput, (await say('Bye.')).finalOutput]).toEqual(['ok', 'ok']);
    expect(JSON.stringify(sent().input)).toMatch(/I am here.*Never mind.*Bye/);
  });

  test('and its summary stays', async () => {
    const overflow = { status: 400, error: { code: 'context_length_exceeded' } };
    const { agent, sent } = await serve(({ instructions, input }) =>
      instructions ? 'They live in Oslo.' : JSON.stringify(input).includes('HUGE') ? overflow : 'ok',
    );
    const runner = stored();
    const say = (text) => runner.run(agent().build(), text, { session: 'chat' });
    await say('I live in Oslo.');
    for (const text of ['HUGE', 'HUGE again']) await failureOf(say(text));
    await say('Where do I live?');
    expect(JSON.stringify(sent().input)).toContain('Oslo');
  });

  test.each(['Unsupported temperature.', 'Pay immediately.', "Tool 'image_generation' is not supported."])(
    'and the refusal "%s" loses no message',
    async (message) => {
      const { agent, sent } = await serve([{ status: 400, error: { message } }, 'ok']);
      const runner = stored();
      await failureOf(runner.run(agent().build(), 'First.', { session: 'chat' }));
      await runner.run(agent().build(), 'Second.', { session: 'chat' });
      expect(sent().input.map((item) => item.content)).toEqual(['First.', 'Second.']);
    },
  );
});

describe('a resume gets past what the provider refuses', () => {
  const image = imagePart({ data: 'broken', mediaType: 'image/png' });
  const refusing = (text, message) => (request) =>
    JSON.stringify(request.input).includes(text) ? { status: 400, error: { message } } : 'ok';

  test.each([
    ['an attachment', [{ role: 'user', content: [{ type: 'input_text', text: 'Keep me.' }, image] }], undefined],
    ["a tool's image", 'Keep me.', image],
  ])('%s is left out, with a warning, and no tool runs again', async (_, input, result) => {
    const refuse = refusing('input_image', 'Invalid image.');
    const { agent, sent } = await serve((request, turn) => (result && turn === 0 ? toolCall('look') : refuse(request)));
    const look = spyTool('look', { execute: () => result });
    const built = agent().tool(look).build();
    const [runner, warnings] = [stored(), []];
    runner.on('warning', ({ message }) => warnings.push(message));
    await failureOf(runner.run(built, input, { runId: 'r' }));
    expect((await runner.resume(built, 'r')).finalOutput).toBe('ok');
    expect(JSON.stringify(sent().input)).toMatch(/Keep me.*provider refused/);
    expect([warnings.length, look.runs.length]).toEqual([1, result ? 1 : 0]);
  });

  test('but takes nothing out for a refusal that is about something else', async () => {
    const { agent, server } = await serve(refusing('input_image', 'Unsupported temperature.'));
    const { state } = await failureOf(Runner.run(agent().build(), [{ role: 'user', content: [image] }]));
    expect([(await failureOf(Runner.resume(agent().build(), state))).status, server.requests.length]).toEqual([400, 2]);
  });
});

// Replies that break the rules, but whose meaning is clear.
import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';
import { reasoning, spyTool } from '../support/tools.ts';

const callWith = (text) => ({ type: 'function_call', name: 'read', arguments: text });
const empty = { type: 'message', role: 'assistant', content: [] };

describe.each(['gpt-5.5', 'some-open-model'])('on %s', (model) => {
  test.each(['null', '[]', '', ' '])('the arguments %j mean none', async (text) => {
    const { agent, outputs } = await serve([callWith(text), 'done', callWith(text), 'done'], { model });
    const optional = spyTool('read', { parameters: z.object({ path: z.string().optional() }) });
    await Runner.run(agent().tool(optional).build(), 'go');
    expect(optional.runs).toEqual([{}]);
    const required = spyTool('read', { parameters: z.object({ path: z.string() }) });
    await Runner.run(agent().tool(required).build(), 'go');
    expect([required.runs, outputs()]).toEqual([[], [expect.stringMatching(/Invalid arguments.*path/s)]]);
  });

  test.each(['[1]', '7', '{"path":'])('the arguments %j go back to the model', async (text) => {
    const { agent, outputs } = await serve([callWith(text), 'done'], { model });
    const read = spyTool('read');
    await Runner.run(agent().tool(read).build(), 'go');
    expect([read.runs, outputs()]).toEqual([[], [expect.stringMatching(/Invalid arguments/)]]);
  });

  test('half of a surrogate pair is never sent back', async () => {
    const half = '\ud83d';
    const script = [[`Looking ${half}`, callWith(`{"path":"a${half}"}`)], `Done ${half}`, 'Bye.'];
    const { agent, sent } = await serve(script, { model });
    const built = agent()
      .instructions(`Help ${half}`)
      .tool(spyTool('read', { execute: (args) => args.path }))
      .build();
    const { history } = await Runner.run(built, `Go ${half}`);
    await Runner.run(built, [...history, { role: 'user', content: 'Thanks.' }]);
    expect(JSON.stringify(sent())).not.toContain('\\ud83d');
  });
});

describe('an empty turn after a result', () => {
  test.each([[empty], [reasoning()]])('is followed by one reminder: %j', async (turn) => {
    const { agent, sent } = await serve([toolCall('read'), turn, 'done']);
    const read = spyTool('read');
    expect([(await Runner.run(agent().tool(read).build(), 'go')).finalOutput, read.runs.length]).toEqual(['done', 1]);
    expect(sent().input.at(-1).content).toMatch(/empty/);
  });

  test('is the answer when it is a message with empty text, as in the first release', async () => {
    const { agent } = await serve([toolCall('read'), '']);
    const result = await Runner.run(agent().tool(spyTool('read')).build(), 'go');
    expect([result.status, result.finalOutput]).toEqual(['completed', '']);
  });

  test('fails the run when it comes again, and a resume goes on', async () => {
    const { agent } = await serve([toolCall('read'), empty, empty, 'done']);
    const built = agent().tool(spyTool('read')).build();
    const { code, reason, state } = await failureOf(Runner.run(built, 'go'));
    expect([code, reason]).toEqual(['response_incomplete', 'empty']);
    expect((await Runner.resume(built, state)).finalOutput).toBe('done');
  });
});

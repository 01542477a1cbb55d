import { Runner, toolSearchTool } from 'turnloop';
import { toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const webSearch = { type: 'web_search_call', action: { type: 'search', query: 'rivers' } };
const deferred = (tool) => [spyTool(tool, { deferLoading: true }), toolSearchTool()];

describe('the answer', () => {
  test('is not what was said before a hosted call', async () => {
    const { agent } = await serve([['Let me look.', webSearch, 'The ', 'Nile.']]);
    expect((await Runner.run(agent().webSearch().build(), 'go')).finalOutput).toBe('The Nile.');
  });

  test('is the last message, when it is structured', async () => {
    const { agent } = await serve([['{"river":"?"}', '{"river":"Nile"}']]);
    const built = agent()
      .outputSchema(z.object({ river: z.string() }))
      .build();
    expect((await Runner.run(built, 'go')).finalOutput).toEqual({ river: 'Nile' });
  });

  test('is still to come when a response ends on a search result', async () => {
    const { agent } = await serve([['Let me find a tool.', toolSearch('pay')], 'Found it.']);
    expect(
      (
        await Runner.run(
          agent()
            .tool(...deferred('pay'))
            .build(),
          'go',
        )
      ).finalOutput,
    ).toBe('Found it.');
  });

  test.each([
    ['empty', { type: 'message', role: 'assistant', content: [] }],
    ['unfinished_call', toolCall('pay', {}, { status: 'incomplete' })],
  ])('is missing, as %s, whatever the status of the response', async (reason, item) => {
    const { agent } = await serve([item]);
    const pay = spyTool('pay');
    expect([(await failureOf(Runner.run(agent().tool(pay).build(), 'go'))).reason, pay.runs]).toEqual([reason, []]);
  });
});

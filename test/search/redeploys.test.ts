import { memoryStore, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

describe.each([
  ['a tool', (tool) => tool],
  ['a member of a namespace', (tool) => toolNamespace({ name: 'billing', description: 'Money.', tools: [tool] })],
])('%s that a session has loaded', (_, place) => {
  /** The requests of two runs, the second of which takes its amounts in this unit. */
  async function requestsWith(unit) {
    const { agent, server } = await serve([toolSearch('refund'), 'Found.', 'Done.']);
    const runner = new Runner({ store: memoryStore() });
    for (const it of ['cents', unit]) {
      const refund = spyTool('refund', { description: `Refunds in ${it}.`, deferLoading: true });
      await runner.run(
        agent()
          .tool(place(refund), toolSearchTool({ execution: 'client' }))
          .build(),
        'Go.',
        { session: 's' },
      );
    }
    return server.requests.slice(1).map(({ text }) => text);
  }

  test('is shown as it is after a deploy', async () => {
    expect((await requestsWith('dollars')).map((text) => text.match(/Refunds in \w+/g))).toEqual([
      ['Refunds in cents'],
      ['Refunds in dollars'],
    ]);
  });

  test('keeps its bytes when nothing has changed, for the prompt cache', async () => {
    const [before, after] = await requestsWith('cents');
    expect(after).toContain(before.slice(0, before.lastIndexOf(']')));
  });
});

test('a loaded tool is shown as it is after a rename, and so is its namespace', async () => {
  const { agent, server } = await serve([toolSearch('refund'), 'Found.', 'Done.']);
  const runner = new Runner({ store: memoryStore() });
  for (const { name, unit, formerNames } of [
    { name: 'refund', unit: 'cents' },
    { name: 'pay_back', unit: 'dollars', formerNames: ['refund'] },
  ]) {
    const tools = [spyTool(name, { description: `Refunds in ${unit}.`, deferLoading: true, formerNames })];
    const billing = toolNamespace({ name: 'billing', description: `Money in ${unit}.`, tools });
    await runner.run(
      agent()
        .tool(billing, toolSearchTool({ execution: 'client' }))
        .build(),
      'Go.',
      { session: 's' },
    );
  }
  const { text } = server.requests.at(-1);
  expect([text.includes('Refunds in dollars'), text.includes('cents')]).toEqual([true, false]);
});

import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const errorWithJson = (json) => Object.assign(new Error('Failed.'), { toJSON: () => json });

class Balance {
  #cents = 500;
  get cents() {
    return this.#cents;
  }
}

test.each([
  [() => ({ byId: new Map([['a', new Set([1n])]]) }), '{"byId":{"a":["1"]}}'],
  [() => 'a😀'.slice(0, 2), 'a\ufffd'],
  [() => ({ rows: Promise.resolve([]) }), /"read" ran.*promise/],
  [async function* () {}, /"read" ran.*generator/],
  [() => new Response('text'), /"read" ran.*Response/],
  [() => new ArrayBuffer(1), /"read" ran.*bytes/],
  [() => Buffer.from('text'), /"read" ran.*bytes/],
  [() => new Error('secret'), /"read" ran.*Throw it/],
  [() => ({ reason: errorWithJson({ config: { headers: { Authorization: 'secret' } } }) }), /"read" ran.*Throw it/],
  [() => ({ reason: errorWithJson({ code: 'declined' }) }), '{"reason":{"code":"declined"}}'],
  [() => new Balance(), /"read" ran.*only getters/],
])('the result of %s is never a silent {}', async (execute, expected) => {
  const { agent, outputs } = await serve([toolCall('read'), 'done']);
  await Runner.run(agent().tool(spyTool('read', { execute })).build(), 'go');
  expect(outputs()).toEqual([typeof expected === 'string' ? expected : expect.stringMatching(expected)]);
});

test('a result can be logged as JSON, with its agent by name', async () => {
  const { agent } = await serve(['done']);
  expect(JSON.parse(JSON.stringify(await Runner.run(agent().build(), 'go'))).lastAgent).toEqual({ name: 'agent' });
});

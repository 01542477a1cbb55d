import * as fc from 'fast-check';
import { Agent, Runner, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

describe('without a store', () => {
  test('a second runner in the process does not pay again', async () => {
    const { agent } = await serve([toolCall('pay'), 'done']);
    const pay = spyTool('pay', { needsApproval: true });
    const built = agent().tool(pay).build();
    const paused = await new Runner().run(built, 'go');
    const resume = () => new Runner().resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    await resume();
    expect([(await failureOf(resume())).code, pay.runs.length]).toEqual(['already_resumed', 1]);
  });

  test('a call that was rejected does not run once its replacement has', async () => {
    const { agent } = await serve([toolCall('pay', { cents: 8900 }), toolCall('pay', { cents: 5000 }), 'done']);
    const pay = spyTool('pay', { needsApproval: ({ cents }) => cents > 5000 });
    const built = agent().tool(pay).build();
    const paused = await Runner.run(built, 'go');
    const decide = (decision) =>
      Runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0], { decision })] });
    await decide('reject');
    expect([(await failureOf(decide('approve'))).code, pay.runs]).toEqual(['already_resumed', [{ cents: 5000 }]]);
  });

  test('a hosted call is granted once, but again after the provider has turned the request away', async () => {
    const request = { type: 'mcp_approval_request', id: 'mcpr_1', server_label: 'bank', name: 'pay', arguments: '{}' };
    const { agent, server } = await serve([request, { status: 400 }, 'Paid.', 'Paid again.']);
    const built = agent().mcp({ label: 'bank', url: 'https://127.0.0.1/mcp', requireApproval: 'always' }).build();
    const paused = await Runner.run(built, 'go');
    const resume = () => Runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    const turnedAway = await failureOf(resume());
    expect((await resume()).finalOutput).toBe('Paid.');
    const refusals = [await failureOf(resume()), await failureOf(Runner.resume(built, turnedAway.state))];
    expect([refusals.map(({ code }) => code), server.requests.length]).toEqual([
      ['already_resumed', 'already_resumed'],
      3,
    ]);
  });

  test('a retry from an old state does not have the model pay again', async () => {
    const { agent } = await serve([{ status: 400 }, toolCall('pay'), { status: 400 }, toolCall('pay'), 'done']);
    const pay = spyTool('pay');
    const built = agent().tool(pay).build();
    const first = await failureOf(Runner.run(built, 'go'));
    const second = await failureOf(Runner.resume(built, first.state));
    expect((await failureOf(Runner.resume(built, first.state))).code).toBe('already_resumed');
    expect([(await Runner.resume(built, second.state)).finalOutput, pay.runs.length]).toEqual(['done', 1]);
  });
});

const GATES = ['legal', 'finance'];

/** Each has two approvals, of tools with these side effects, and then a payment. */
const PAYERS = {
  'a workflow': (gates, pay) =>
    workflow({
      name: 'claim',
      async run(flow) {
        await Promise.all(gates.map((gate) => flow.call(gate.name, gate, {})));
        await flow.call('pay', pay, {});
      },
    }),
  'an agent': (gates, pay) => {
    const turns = { 1: GATES.map((name) => toolCall(name)), 5: toolCall('pay') };
    return Agent.builder('clerk')
      .model(scriptedModel(({ input }) => turns[input.length] ?? 'Done.'))
      .tool(...gates, pay)
      .build();
  },
  'a nested agent': (gates, pay) =>
    workflow({ name: 'outer', run: (flow) => flow.run('inner', PAYERS['an agent'](gates, pay), 'Go.') }),
};

describe.each(Object.keys(PAYERS))('in %s without a store', (payer) => {
  /** Each move resumes one of the states so far, and approves some of its questions. */
  async function play(sideEffects, moves) {
    const gates = GATES.map((name) => spyTool(name, { needsApproval: true, sideEffects }));
    const pay = spyTool('pay');
    const agent = PAYERS[payer](gates, pay);
    const outcomes = [await Runner.run(agent, 'Go.')];
    for (const [from, names, answer] of moves) {
      const state = reload(outcomes[from % outcomes.length]);
      const decisions = state.interruptions
        .filter((it) => names.includes(it.toolName))
        .map((it) => approve(it, answer));
      outcomes.push(await Runner.resume(agent, state, { decisions }).catch((error) => error));
    }
    const ends = outcomes.slice(1).map((it) => it.code ?? it.status);
    return { ends, paid: pay.runs.length, gates: gates.map(({ runs }) => runs.length) };
  }

  test.each([
    [
      "a refusal's own state",
      [
        [0, GATES],
        [0, GATES],
        [2, []],
      ],
      ['completed', 'already_resumed', 'already_resumed'],
    ],
    [
      'a second resume that paused',
      [
        [0, GATES],
        [0, ['legal']],
        [2, GATES],
      ],
      ['completed', 'interrupted', 'already_resumed'],
    ],
    [
      'an older state',
      [
        [0, ['legal']],
        [1, GATES],
        [0, GATES],
      ],
      ['interrupted', 'completed', 'already_resumed'],
    ],
  ])('%s does not pay again', async (_, moves, ends) => {
    expect(await play('none', moves)).toMatchObject({ ends, paid: 1 });
  });

  test('one resume after another is never refused', async () => {
    const moves = [
      [0, ['legal']],
      [1, []],
      [2, ['finance']],
    ];
    expect(await play('unsafe', moves)).toEqual({
      ends: ['interrupted', 'interrupted', 'completed'],
      paid: 1,
      gates: [1, 1],
    });
  });

  test('a second resume of one state may run a call that the first left alone', async () => {
    const moves = [
      [0, ['legal']],
      [0, ['finance']],
    ];
    expect(await play('unsafe', moves)).toEqual({ ends: ['interrupted', 'interrupted'], paid: 0, gates: [1, 1] });
  });

  test('after that, a branch goes on only once it is given the result of the other call', async () => {
    const moves = [
      [0, ['legal']],
      [0, ['finance']],
      [1, ['finance'], { decision: 'reject' }],
      [1, ['finance'], { decision: 'respond', output: 'ok' }],
      [2, ['legal'], { decision: 'respond', output: 'ok' }],
    ];
    expect(await play('unsafe', moves)).toEqual({
      ends: [
        'interrupted',
        'interrupted',
        payer === 'a workflow' ? 'tool_error' : 'already_resumed',
        'completed',
        'already_resumed',
      ],
      paid: 1,
      gates: [1, 1],
    });
  });

  test('no order of resumes runs an unsafe tool twice', async () => {
    const moves = fc.array(fc.tuple(fc.nat(6), fc.subarray(GATES)), { minLength: 3, maxLength: 7 });
    const property = fc.asyncProperty(fc.constantFrom('none', 'unsafe'), moves, async (sideEffects, played) => {
      const { paid, gates } = await play(sideEffects, played);
      expect(Math.max(paid, ...(sideEffects === 'unsafe' ? gates : []))).toBeLessThanOrEqual(1);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

test("requests that were turned away side by side do not pass for another resume's", async () => {
  const { agent, server } = await serve([{ status: 401, delayMs: 50 }, { status: 401, delayMs: 50 }, 'Paid.', 'Paid.']);
  const payer = agent().mcp({ label: 'bank', url: 'https://127.0.0.1/mcp', requireApproval: 'never' }).build();
  const claim = workflow({
    name: 'claim',
    async run(flow) {
      await flow.call('gate', spyTool('gate', { needsApproval: true, sideEffects: 'none' }), {});
      await Promise.all(['a', 'b'].map((name) => flow.run(name, payer, 'Pay.')));
    },
  });
  const paused = await Runner.run(claim, 'Go.');
  const resume = () => Runner.resume(claim, reload(paused), { decisions: [approve(paused.interruptions[0])] });
  const turnedAway = await failureOf(resume());
  await resume();
  expect((await failureOf(Runner.resume(claim, turnedAway.state))).code).toBe('already_resumed');
  expect(server.requests).toHaveLength(4);
});

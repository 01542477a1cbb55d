import { Agent, Runner, ToolError } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { fork, replay, scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, crashedIn, DAY, delay, flowOf, range, stored } from '../workflows/support.ts';

const divergence = async (body, state) => (await failureOf(replay(flowOf(body), state))).message;

test('a workflow replays at every stage, with no step, tool, request or wait', async () => {
  const [send, pay] = [vi.fn(() => 'sent'), spyTool('pay', { needsApproval: true })];
  const { agent, requests } = agentOf([toolCall('pay'), 'Found.'], pay);
  const claim = flowOf(async (flow, { order }) => [
    ...(await Promise.all([flow.run('find', agent, order), flow.step('send', send)])),
    await flow.waitFor('reply', { timeoutMs: DAY }),
    await flow.waitFor('more', { timeoutMs: 0 }),
    await flow.call('pay', pay, { order }),
    await flow.sleep('nap', DAY),
  ]);
  const runner = stored();
  const { runId } = await runner.runs.create(claim, { order: '17' });
  const states = [await runner.runs.state(runId)];
  let result;
  while (result?.status !== 'completed') {
    if (result?.waits[0]?.key) await runner.runs.signal(runId, 'reply', { ok: true });
    else if (result?.waits[0]) vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + DAY });
    result = await runner.resume(claim, runId, { decisions: result?.interruptions.map((it) => approve(it)) });
    states.push(result.state);
  }
  vi.useRealTimers();

  const replays = [];
  for (const state of states) replays.push(await replay(claim, String(state)));
  expect(replays.slice(1).map((it) => it.state.status)).toEqual(states.slice(1).map((it) => it.status));
  expect(replays.at(-1).finalOutput).toEqual(['Found.', 'sent', { ok: true }, null, 'pay done', null]);
  expect([send.mock.calls.length, pay.runs.length, requests.length]).toEqual([1, 2, 2]);
});

test('results come in the recorded order, be they values, failures, rejections or an agent’s', async () => {
  const { agent } = agentOf([{ output: 'Found.', delayMs: 40 }]);
  const onApproval = () => delay(80).then(() => ({ decision: 'reject' }));
  const pay = spyTool('pay', { needsApproval: true, onApproval });
  const claim = flowOf(async (flow) => {
    const order = [];
    const steps = [
      flow.step('slow', () => delay(120)),
      flow.call('pay', pay),
      flow.run('find', agent, 'Go.'),
      flow.step('fails', () => Promise.reject(new ToolError('No.'))),
    ];
    await Promise.allSettled(steps.map((step, index) => step.finally(() => order.push(index))));
    return order;
  });
  const { state, finalOutput } = await Runner.run(claim, {});
  expect(finalOutput).not.toEqual(range(4));
  expect((await replay(claim, state)).finalOutput).toEqual(finalOutput);
});

test.each(['run', 'create', 'send'])('a default in the input is the recorded one, after %s', async (how) => {
  const input = z.object({ id: z.string().default(() => crypto.randomUUID()) });
  const claim = flowOf((flow, { id }) => flow.call('pay', spyTool('pay'), { id }).then(() => id), { input });
  const runner = stored();
  if (how === 'run') await runner.run(claim, {});
  else await (how === 'send' ? runner.runs.send('chat', {}, { agent: claim }) : runner.runs.create(claim, {}));
  await runner.resumeReady([claim]);
  const { state, finalOutput } = await runner.resume(claim, (await runner.runs.list())[0].runId);
  expect(finalOutput).toHaveLength(36);
  expect((await replay(claim, state)).finalOutput).toBe(finalOutput);
});

test('the calls of model-written code are replayed and compared too', async () => {
  const pay = spyTool('pay');
  const coder = (tool) =>
    agentOf([toolCall('run_code', { code: 'return tools.pay({ n: 1 })' }), 'Paid.'], codeTool({ tools: [tool] })).agent;
  const { state } = await Runner.run(coder(pay), 'Go.');
  expect([(await replay(coder(pay), state)).finalOutput, pay.runs]).toEqual(['Paid.', [{ n: 1 }]]);
  const careful = coder(spyTool('pay', { needsApproval: true }));
  expect((await failureOf(replay(careful, state))).message).toContain('+ asks for approval');
});

test('a sleep that lost a race loses it again', async () => {
  const claim = flowOf((flow) => Promise.race([flow.sleep('late', DAY), flow.step('a', () => delay(5).then(() => 1))]));
  expect((await replay(claim, (await Runner.run(claim, {})).state)).finalOutput).toBe(1);
});

test('a failed step is not retried, and an unknown outcome is not looked up', async () => {
  const failing = (retries) => flowOf((flow) => flow.step('a', never, { sideEffects: 'none', timeoutMs: 5, retries }));
  const { state } = await failureOf(Runner.run(failing(0), {}));
  expect((await replay(failing(100), state)).state.status).toBe('failed');

  const reconcile = vi.fn(() => ({ output: 'found' }));
  const claim = flowOf((flow) => flow.step('pay', () => 'paid', { reconcile }));
  const runner = await crashedIn('pay', claim);
  expect((await replay(claim, await runner.runs.state('run'))).finalOutput).toBeUndefined();
  expect((await replay(claim, (await runner.resume(claim, 'run')).state)).finalOutput).toBe('found');
  expect(reconcile).toHaveBeenCalledOnce();
});

describe('a changed workflow', async () => {
  const [pay, { agent }] = [spyTool('pay'), agentOf()];
  const steps = {
    a: (flow) => flow.step('a', () => 1),
    pay: (flow, cents = 5) => flow.call('pay', pay, { cents }),
    find: (flow, input = 'Go.') => flow.run('find', agent, input),
  };
  const inTurn =
    (...list) =>
    async (flow) => {
      for (const step of list) await step(flow);
    };
  const { state } = await Runner.run(flowOf(inTurn(steps.a, steps.pay, steps.find)), {});
  const added = vi.fn();

  test.each([
    ['drops a step', [steps.pay, steps.find], /at step "a", kind[^]*- runs a function/],
    ['adds a step', [steps.a, (flow) => flow.step('new', added).catch(() => {}), steps.pay], /at step "new"/],
    ['changes a kind', [(flow) => flow.sleep('a', DAY), steps.pay, steps.find], /- runs a function\n\+ sleeps/],
    ['changes arguments', [steps.a, (flow) => steps.pay(flow, 50), steps.find], /\+ runs with {"cents":50}/],
    ['changes an agent’s input', [steps.a, steps.pay, (flow) => steps.find(flow, 'Stop.')], /step "find" > input/],
  ])('diverges when it %s', async (_, list, message) => {
    expect(await divergence(inTurn(...list), state)).toMatch(message);
    expect([added.mock.calls.length, pay.runs.length]).toEqual([0, 1]);
  });

  test('may reorder its steps', async () => {
    expect((await replay(flowOf(inTurn(steps.find, steps.pay, steps.a)), state)).state.status).toBe('completed');
  });
});

describe('a fork of a workflow', () => {
  async function recorded() {
    const [runner, ran] = [stored(), []];
    const claim = flowOf(async (flow, { order }) => {
      const step = (name) => flow.step(name, () => (ran.push(name), order));
      await step('plan');
      await Promise.all(['a', 'b', 'c'].map(step));
      return step('publish');
    });
    const { runId } = await runner.runs.create(claim, { order: '17' });
    const { state } = await runner.resume(claim, runId);
    ran.length = 0;
    return { claim, state, ran };
  }

  test.each([
    [{ step: 'b' }, ['b', 'publish']],
    [{ step: 'publish' }, ['publish']],
    [{ turn: 1 }, ['plan', 'a', 'b', 'c', 'publish']],
  ])('at %j runs %j again, and replays', async (where, again) => {
    const { claim, state, ran } = await recorded();
    const result = await Runner.resume(claim, await fork(state, where));
    expect([result.finalOutput, (await replay(claim, result.state)).finalOutput, ran]).toEqual(['17', '17', again]);
  });

  test('needs a step that the run has', async () => {
    const { state } = await recorded();
    await expect(fork(state, { step: 'z' })).rejects.toThrow('no step "z". Choose one such as "plan", "a"');
    await expect(fork(state, { turn: 2 })).rejects.toThrow('Pass "step"');
  });
});

const redact = { name: 'cards', checkText: (text) => ({ replace: text.replace(/\d+/, '#') }) };

test("an agent's input is compared as its guardrail leaves it", async () => {
  const agent = Agent.builder('agent')
    .model(scriptedModel(() => 'OK.'))
    .inputGuardrail(redact)
    .build();
  const asking = (text) => (flow) => flow.run('ask', agent, text);
  const { state } = await Runner.run(flowOf(asking('Card 12.')), {});
  expect((await replay(flowOf(asking('Card 12.')), state)).finalOutput).toBe('OK.');
  expect(await divergence(asking('Another card, 12.'), state)).toContain('+ user: "Another card, #."');
});

test.each([
  { inputGuardrails: [redact] },
  { outputGuardrails: [{ name: 'sign', check: (text) => ({ replace: `${text}!` }) }] },
])("a run replays with its runner's guardrails, and diverges without them", async (guardrails) => {
  const { agent } = agentOf();
  const { state } = await new Runner(guardrails).run(agent, 'Card 12.');
  expect((await replay(agent, state, guardrails)).state.status).toBe('completed');
  expect((await failureOf(replay(agent, state))).code).toBe('replay_diverged');
});

// An unknown outcome stays in sight, and guards its session, after its run has ended.
import { Agent, memoryStore, Runner } from 'turnloop';
import { describe, expect, test, vi } from 'vitest';
import { approve, failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { ask, inEveryStore, obedientModel, TRANSFER } from './support.ts';

inEveryStore((bank, open) => {
  describe.each([
    ['when the next message ended the run', ({ say }) => say('Hello')],
    ['when the run was cancelled', ({ runs }) => runs.cancel('first')],
  ])('%s', (_, end) => {
    async function afterTheEnd(toolOptions = {}) {
      const it = bank(toolOptions);
      await it.cutOff();
      await end(it);
      return { ...it, question: (await it.runs.pending())[0] };
    }

    test('it stays pending under the run that made the call, however many runs follow', async () => {
      const { runs, say, keys, question } = await afterTheEnd();
      expect(question).toMatchObject({
        runId: 'first',
        kind: 'unknown_outcome',
        toolName: 'transfer',
        arguments: TRANSFER,
        idempotencyKey: keys[0],
      });
      for (const text of ['Hello 1', 'Hello 2', 'Hello 3']) expect((await say(text)).status).toBe('completed');
      expect(await runs.pending({ session: 'chat' })).toEqual([question]);
      expect((await runs.get('first')).status).toBe('cancelled');
    });

    test.each([
      ['as it was', TRANSFER],
      ['with its keys in another order', '{ "cents": 1200.0, "account": "DE-4" }'],
      ['with a default written out', { ...TRANSFER, currency: 'EUR' }],
    ])('the same call %s pauses, whatever onApproval says', async (_, args) => {
      const { say, keys, question } = await afterTheEnd();
      await say('Hello again');
      const result = await say(ask('transfer', args), { onApproval: () => ({ decision: 'approve' }) });
      expect(result.interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'transfer' }]);
      expect(result.interruptions[0].reason).toContain(question.callId);
      expect(keys).toHaveLength(1);
    });

    test('other arguments, and the same call in another session, run as usual', async () => {
      const { say, keys } = await afterTheEnd();
      expect((await say(ask('transfer', { ...TRANSFER, cents: 1201 }))).status).toBe('completed');
      expect((await say(ask(), { session: 'other' })).status).toBe('completed');
      expect(keys).toHaveLength(3);
    });

    test("that tool's approvals go to a person, with a reason that names the earlier call", async () => {
      const { agent, runner, say, question } = await afterTheEnd({ needsApproval: true });
      const onApproval = vi.fn(() => ({ decision: 'approve' }));
      expect((await say(ask('notify', {}), { onApproval })).status).toBe('completed');
      const paused = await say(ask('transfer', { account: 'FR-7', cents: 1 }), { onApproval });
      expect(onApproval).toHaveBeenCalledOnce();
      expect(paused.interruptions).toMatchObject([
        { kind: 'approval', reason: expect.stringContaining(question.callId) },
      ]);
      const decisions = [approve(paused.interruptions[0])];
      expect((await runner.resume(agent, paused.runId, { decisions })).status).toBe('completed');
    });

    test.each([
      [{ decision: 'respond', output: { reference: 'T-77' } }, 'T-77'],
      [{ decision: 'reject', reason: 'The bank never got it.' }, 'The bank never got it.'],
    ])('%j settles it, the model is told once, and the call is free again', async (answer, told) => {
      const { runs, say, shown, keys, question } = await afterTheEnd();
      expect(await runs.decide('first', [{ id: question.id, ...answer }])).toMatchObject({
        status: 'cancelled',
        interruptions: [],
      });
      expect(await runs.pending()).toEqual([]);
      await say('Hello again');
      expect(shown()).toContain(told);
      expect((await say(ask())).status).toBe('completed');
      expect(shown().split(told)).toHaveLength(2);
      expect(keys).toHaveLength(2);
    });

    test('approve is invalid_decision, and the first decision wins', async () => {
      const { runs, keys, question } = await afterTheEnd();
      expect((await failureOf(runs.decide('first', [approve(question)]))).code).toBe('invalid_decision');
      expect(await runs.pending()).toEqual([question]);
      await runs.decide('first', [{ id: question.id, decision: 'reject' }]);
      const late = runs.decide('first', [{ id: question.id, decision: 'respond', output: 'sent' }]);
      expect((await failureOf(late)).code).toBe('already_decided');
      expect(keys).toHaveLength(1);
    });

    test('a paused repeat needs its own decision, even when the earlier call has one', async () => {
      const { agent, runner, runs, say, keys, question } = await afterTheEnd();
      const { runId, interruptions } = await say(ask());
      await runs.decide('first', [{ id: question.id, decision: 'reject' }]);
      expect((await runner.resume(agent, runId)).interruptions).toEqual(interruptions);
      expect(keys).toHaveLength(1);
      expect((await runner.resume(agent, runId, { decisions: [approve(interruptions[0])] })).status).toBe('completed');
      expect(new Set(keys).size).toBe(2);
    });

    test("a repeat's decision does not settle the earlier call", async () => {
      const { agent, runner, runs, say, question } = await afterTheEnd();
      const { runId, interruptions } = await say(ask());
      await runner.resume(agent, runId, { decisions: [{ id: interruptions[0].id, decision: 'reject' }] });
      expect(await runs.pending()).toEqual([question]);
    });

    test('a repeat that is cancelled while paused never ran, so it leaves no question of its own', async () => {
      const { runs, say, question } = await afterTheEnd();
      await runs.cancel((await say(ask())).runId);
      expect(await runs.pending()).toEqual([question]);
    });

    test('pruning keeps it, and the session stays guarded', async () => {
      const { runs, say, question } = await afterTheEnd();
      for (const text of ['Hello 1', 'Hello 2']) await say(text);
      expect((await runs.prune({ before: Date.now() + 1000 })).deleted).toBeGreaterThan(0);
      expect(await runs.pending()).toEqual([question]);
      expect((await say(ask())).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    });
  });

  test('a cancelled run without a session keeps its question too', async () => {
    const { runs, cutOff } = bank();
    await cutOff({ session: undefined });
    await runs.cancel('first');
    const [question] = await runs.pending();
    await runs.decide('first', [{ id: question.id, decision: 'respond', output: 'sent' }]);
    expect(await runs.pending()).toEqual([]);
  });

  test.each(['idempotent', 'none'])(
    'a call whose side effects are %s leaves nothing to decide',
    async (sideEffects) => {
      const { runs, cutOff, say } = bank({ sideEffects });
      await cutOff();
      expect((await say(ask())).status).toBe('completed');
      expect(await runs.pending()).toEqual([]);
    },
  );

  test('a call that was decided with respond, in a run that was then cancelled, reaches the model', async () => {
    const { agent, runner, runs, cutOff, say, shown } = bank();
    await cutOff();
    const { interruptions } = await runner.resume(agent, 'first');
    await runs.decide('first', [{ id: interruptions[0].id, decision: 'respond', output: 'reference T-3' }]);
    await runs.cancel('first');
    await say('Hello');
    expect([await runs.pending(), shown()]).toEqual([[], expect.stringContaining('reference T-3')]);
  });

  test('an approval to run it again is a decision, so a cancel after it leaves one more attempt free', async () => {
    const { agent, runner, runs, cutOff, say, keys } = bank();
    await cutOff();
    await runs.decide('first', [approve((await runner.resume(agent, 'first')).interruptions[0])]);
    await runs.cancel('first');
    expect([await runs.pending(), keys.length]).toEqual([[], 1]);
    expect([(await say(ask())).status, keys.length]).toEqual(['completed', 2]);
  });

  test('the guard holds when a nested agent, or the same tool under a new name, makes the call', async () => {
    const { runner, transfer, cutOff, runs } = bank();
    await cutOff();
    const clerk = Agent.builder('clerk').model(obedientModel()).tool(transfer).build();
    const renamed = spyTool('wire', { formerNames: ['transfer'] });
    const agent = Agent.builder('bank').model(obedientModel()).tool(clerk.asTool(), renamed).build();
    for (const text of [ask('clerk', { input: ask() }), ask('wire')]) {
      const result = await runner.run(agent, text, { session: 'chat' });
      expect(result.interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
      await runs.cancel(result.runId);
    }
    expect([transfer.runs.length, renamed.runs.length]).toEqual([1, 0]);
  });

  test("the session's model is told what a nested agent had called, when that agent's own call was cut off", async () => {
    const { runner, transfer } = bank();
    const [model, controller] = [obedientModel(), new AbortController()];
    const clerk = Agent.builder('clerk').model(obedientModel()).tool(transfer).build();
    const agent = Agent.builder('bank').model(model).tool(clerk.asTool()).build();
    runner.on('tool_end', () => controller.abort());
    await failureOf(runner.run(agent, ask('clerk', { input: ask() }), { session: 'chat', signal: controller.signal }));
    await runner.run(agent, 'Hello', { session: 'chat' });
    expect(JSON.stringify(model.requests.at(-1).input)).toContain('It had called: transfer (completed).');
  });

  test('a nested call that a person has answered counts as completed, although its run never went on', async () => {
    const [model, controller] = [obedientModel(), new AbortController()];
    const { runner, runs, transfer } = bank({ execute: (_, ctx) => (controller.abort(), ctx.signal.throwIfAborted()) });
    const clerk = Agent.builder('clerk').model(obedientModel()).tool(transfer).build();
    const agent = Agent.builder('bank').model(model).tool(clerk.asTool()).build();
    const options = { session: 'chat', runId: 'first', signal: controller.signal };
    await failureOf(runner.run(agent, ask('clerk', { input: ask() }), options));
    const { interruptions } = await runner.resume(agent, 'first');
    await runs.decide('first', [{ id: interruptions[0].id, decision: 'respond', output: 'sent' }]);
    await runs.cancel('first');
    await runner.run(agent, 'Hello', { session: 'chat' });
    expect(JSON.stringify(model.requests.at(-1).input)).toContain('It had called: transfer (completed).');
  });

  test('a run that the first release ended leaves no question', async () => {
    const { state } = await bank({}, { store: memoryStore() }).cutOff();
    const [start, ...rest] = state.entries;
    const at = Date.now();
    const entries = [{ ...start, version: 1 }, ...rest, { type: 'run_cancelled', at }];
    const summary = {
      runId: 'first',
      agent: 'bank',
      session: 'chat',
      status: 'cancelled',
      createdAt: at,
      updatedAt: at,
    };
    const [store, lease] = [open(), { key: 'session:chat', owner: 'old', ms: 1000 }];
    await store.acquire(lease);
    await store.append(lease, { position: 0, entries, summary: { ...summary, interruptions: [] } });
    await store.release(lease);

    const { say } = bank({}, { store });
    expect((await say(ask())).status).toBe('completed');
    expect(await new Runner({ store }).runs.pending()).toEqual([]);
  });
});

// A tool looks up its own attempt, so that most crashes need no person.
import { ToolError } from 'turnloop';
import { describe, expect, test, vi } from 'vitest';
import { approve } from '../support/serve.ts';
import { never } from '../support/tools.ts';
import { ask, inEveryStore, TRANSFER } from './support.ts';

const INCONCLUSIVE = {
  'gives nothing': () => undefined,
  'gives null': async () => null,
  'gives a bare value': () => 'sent',
  'gives an object without an output': () => ({ found: false }),
  throws() {
    throw new Error('password=hunter2');
  },
  'throws a ToolError': () => Promise.reject(new ToolError('No such transfer.')),
};

inEveryStore((bank) => {
  describe('when the run is resumed', () => {
    test("{output} settles the call, and reconcile gets the attempt's arguments and key", async () => {
      const reconcile = vi.fn(() => ({ output: { reference: 'T-1' } }));
      const { agent, runner, cutOff, keys, shown } = bank({ reconcile });
      await cutOff();
      const result = await runner.resume(agent, 'first', { context: 'tenant' });
      expect(result.status).toBe('completed');
      expect(result.toolCalls).toMatchObject([{ status: 'completed', output: '{"reference":"T-1"}' }]);
      expect(shown()).toContain('T-1');
      expect(keys).toHaveLength(1);
      expect(reconcile.mock.calls).toMatchObject([
        [
          { ...TRANSFER, currency: 'EUR' },
          { idempotencyKey: keys[0], context: 'tenant' },
        ],
      ]);
    });

    test.each([0, false, '', null, undefined])('an output of %j is an answer too', async (output) => {
      const { agent, runner, cutOff, keys } = bank({ reconcile: () => ({ output }) });
      await cutOff();
      expect((await runner.resume(agent, 'first')).status).toBe('completed');
      expect(keys).toHaveLength(1);
    });

    test.each(Object.entries(INCONCLUSIVE))(
      'one that %s leaves it to a person, and never tries again',
      async (_, reconcile) => {
        const { agent, runner, cutOff, keys } = bank({ reconcile });
        runner.on('warning', () => {});
        await cutOff();
        await runner.resume(agent, 'first');
        const result = await runner.resume(agent, 'first', { onApproval: () => ({ decision: 'approve' }) });
        expect(result.interruptions).toMatchObject([{ kind: 'unknown_outcome', idempotencyKey: keys[0] }]);
        expect(keys).toHaveLength(1);
        expect(String(result.state)).not.toContain('hunter2');
      },
    );

    test("one that hangs is given up after the tool's timeout", async () => {
      const { agent, runner, cutOff } = bank({ reconcile: never, timeoutMs: 20 });
      runner.on('warning', () => {});
      await cutOff();
      expect((await runner.resume(agent, 'first')).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    });

    test('it is asked again at a later resume, when the service may know more', async () => {
      const reconcile = vi.fn().mockReturnValueOnce(undefined).mockReturnValue({ output: 'late' });
      const { agent, runner, runs, cutOff, keys } = bank({ reconcile });
      await cutOff();
      expect((await runner.resume(agent, 'first')).status).toBe('interrupted');
      expect((await runner.resume(agent, 'first')).toolCalls).toMatchObject([{ output: 'late' }]);
      expect([await runs.pending(), keys.length]).toEqual([[], 1]);
    });

    test('it gets the arguments that an approver wrote', async () => {
      const reconcile = vi.fn(() => ({ output: 'found' }));
      const { agent, runner, cutOff } = bank({ reconcile, needsApproval: true });
      await cutOff({ onApproval: () => ({ decision: 'approve', arguments: { ...TRANSFER, cents: 5 } }) });
      await runner.resume(agent, 'first');
      expect(reconcile.mock.calls[0][0].cents).toBe(5);
    });

    test("what it finds passes the tool's output guardrails", async () => {
      const outputGuardrails = [{ name: 'mask', check: () => ({ replace: 'masked' }) }];
      const { agent, runner, cutOff } = bank({ reconcile: () => ({ output: 'IBAN-SECRET' }), outputGuardrails });
      await cutOff();
      const result = await runner.resume(agent, 'first');
      expect(result.toolCalls[0].output).toBe('masked');
      expect(String(result.state)).not.toContain('IBAN-SECRET');
    });

    test('a person can still have the call made again, with the same key', async () => {
      const { agent, runner, cutOff, keys } = bank({ reconcile: () => undefined });
      await cutOff();
      const { interruptions } = await runner.resume(agent, 'first');
      await runner.resume(agent, 'first', { decisions: [approve(interruptions[0])] });
      expect(keys).toEqual([keys[0], keys[0]]);
    });
  });

  test('it is not asked about a call that has its outcome', async () => {
    const reconcile = vi.fn();
    const { say } = bank({ reconcile });
    await say(ask());
    await say('Hello');
    expect(reconcile).not.toHaveBeenCalled();
  });

  describe('when the session goes on', () => {
    test('{output} settles the earlier call, and the model is told before its first request', async () => {
      const reconcile = vi.fn(() => ({ output: 'reference T-9' }));
      const { runs, cutOff, say, keys, shown } = bank({ reconcile });
      await cutOff();
      const result = await say('Hello');
      expect([result.status, result.usage.requests]).toEqual(['completed', 1]);
      expect(shown()).toContain('reference T-9');
      expect(reconcile.mock.calls).toMatchObject([[TRANSFER, { idempotencyKey: keys[0], runId: 'first' }]]);
      expect(await runs.pending()).toEqual([]);

      await say('Hello again');
      expect(reconcile).toHaveBeenCalledOnce();
      expect(shown().match(/reference T-9/g)).toHaveLength(1);
    });

    test.each(Object.entries(INCONCLUSIVE))('one that %s leaves it pending', async (_, reconcile) => {
      const { runner, runs, cutOff, say, keys } = bank({ reconcile });
      runner.on('warning', () => {});
      await cutOff();
      expect((await say('Hello')).status).toBe('completed');
      expect(await runs.pending()).toMatchObject([{ runId: 'first', kind: 'unknown_outcome' }]);
      expect(keys).toHaveLength(1);
    });

    test("a person's decision stands, and reconcile is not asked", async () => {
      const reconcile = vi.fn(() => ({ output: 'from the bank' }));
      const { runs, cutOff, say, shown } = bank({ reconcile });
      await cutOff();
      const { interruptions } = await runs.cancel('first');
      await runs.decide('first', [{ id: interruptions[0].id, decision: 'respond', output: 'from a person' }]);
      await say('Hello');
      expect(shown()).toContain('from a person');
      expect(reconcile).not.toHaveBeenCalled();
    });
  });
});

import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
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

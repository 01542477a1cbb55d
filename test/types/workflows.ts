// Compiled, never run. Each line fails to compile if a type is lost.
import { Agent, type Flow, functionTool, Runner, type ToolContext, workflow } from 'turnloop';
import { replay } from 'turnloop/testing';
import { z } from 'zod';
import { has } from './has.ts';

const planner = Agent.builder('planner')
  .outputSchema(z.object({ topics: z.array(z.string()) }))
  .build();
const writer = Agent.builder('writer').build();
const refund = functionTool({ name: 'refund', parameters: z.object({ cents: z.number() }), execute: () => 'paid' });

const claim = workflow({
  name: 'claim',
  input: z.object({ order: z.string(), cents: z.number().default(0), on: z.string().transform((it) => new Date(it)) }),
  async run(flow, input) {
    has<{ order: string; cents: number; on: Date }>()(input);
    has<{ topics: string[] }>()(await flow.run('plan', planner, input.order));
    has<string>()(await flow.run('write', writer, [{ role: 'user', content: 'Go.' }]));
    has<{ at: string; n: number[] }>()(await flow.step('now', () => Promise.resolve({ at: new Date(), n: [1] })));
    has<string>()(await flow.step('key', (ctx) => ctx.idempotencyKey, { reconcile: () => ({ output: 'found' }) }));
    has<{ ok: boolean } | undefined>()(await flow.waitFor<{ ok: boolean }>('reply', { timeoutMs: 1 }));
    has<string>()(await flow.call<string>('pay', refund, { cents: 1 }));
    // @ts-expect-error reconcile must give what the step gives.
    await flow.step('count', () => 1, { reconcile: () => ({ output: 'one' }) });
    // @ts-expect-error An agent takes text or items.
    await flow.run('bad', writer, { order: 1 });
    return { total: input.cents, on: input.on };
  },
});

type Output = { total: number; on: string };
const [runner, input] = [new Runner(), { order: '17', on: '2020' }];
const result = await runner.run(claim, input);
if (result.status === 'completed') has<Output>()(result.finalOutput);
has<Output | undefined>()((await Runner.runStreamed(claim, input).result).finalOutput);
has<Output | undefined>()((await runner.resume(claim, result.runId)).finalOutput);
has<Output | undefined>()((await replay(claim, result.state)).finalOutput);
await runner.runs.create(claim, input);
runner.work([claim, writer]);
Agent.builder('support').tool(claim.asTool());
// @ts-expect-error The input does not fit.
await runner.run(claim, { order: 17, on: '2020' });
// @ts-expect-error Text is not this workflow's input.
await runner.run(claim, 'order 17');
// @ts-expect-error The input of a created run does not fit.
await runner.runs.create(claim, { order: 17 });

const ofUser = functionTool({ name: 'mine', execute: (_, ctx: ToolContext<{ user: string }>) => ctx.context.user });
const personal = workflow({
  name: 'personal',
  async run(flow: Flow<{ user: string }>) {
    has<string>()(flow.context.user);
    await flow.step('greet', (ctx) => has<string>()(ctx.context.user));
    await flow.call('mine', ofUser);
    has<Output>()(await flow.run('claim', claim, input));
    // @ts-expect-error The input of a nested workflow does not fit.
    await flow.run('bad', claim, { order: 17 });
    // @ts-expect-error Text is not that workflow's input.
    await flow.run('text', claim, 'order 17');
  },
});
await runner.run(personal, {}, { context: { user: 'u' } });
// @ts-expect-error The context is required.
await runner.run(personal, {});
// @ts-expect-error The tool needs a context that this workflow lacks.
workflow({ name: 'impersonal', run: (flow) => flow.call('mine', ofUser) });

// Compiled, never run. Each line fails to compile if a callback or an event loses its type.
import {
  Agent,
  functionTool,
  type Interruption,
  type Middleware,
  type Plugin,
  Runner,
  type RunWait,
  type ToolContext,
  type ToolGuardrail,
  waitFor,
} from 'turnloop';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function has<Expected>(): <Actual>(
  value: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const helper = Agent.builder<{ user: string }>('helper').build();
helper.asTool({
  isEnabled: (ctx) => ctx.context.user !== '',
  needsApproval: (_, ctx) => ({ reason: ctx.context.user }),
  onApproval: (_, ctx) => has<string>()(ctx.context.user),
});
helper.asTool({ parameters: z.object({ n: z.number() }), needsApproval: ({ n }) => n > 1 });
const wider = helper.asTool({ needsApproval: (_, ctx: ToolContext<{ db: number }>) => ctx.context.db > 1 });
// @ts-expect-error The nested agent's context is still needed.
await Runner.run(Agent.builder('outer').tool(wider).build(), 'go', { context: { db: 1 } });

declare const ofAnything: ToolGuardrail<unknown>;
functionTool({
  name: 'lookup',
  parameters: z.object({ id: z.string() }),
  execute: async ({ id }) => ({ id, cents: 1 }),
  outputGuardrails: [{ name: 'g', check: (value) => has<{ id: string; cents: number }>()(value) }, ofAnything],
  reconcile: ({ id }) => ({ output: has<string>()(id) }),
});
functionTool({
  name: 'guardrail_first',
  outputGuardrails: [{ name: 'g', check: (value) => ({ replace: value.toUpperCase() }) }],
  execute: () => 'text',
});
functionTool({
  name: 'waiting',
  execute: () => waitFor('reply'),
  outputGuardrails: [{ name: 'g', check: (value) => has<unknown>()(value) }],
});

const middleware: Middleware = {
  model: ({ request }, next) => next.with({ ...request, instructions: 'Be brief.' }),
  tool: ({ args }, next) => next.with(args),
};
// @ts-expect-error A changed request is a whole request.
new Runner().use({ model: (_, next) => next.with({ instructions: 'Be brief.' }) });

const plugin: Plugin<{ tenant: string }> = {
  name: 'tenant',
  instructions: ({ context }) => context.tenant,
  inputGuardrails: [{ name: 'g', checkText: (text, ctx) => ({ replace: text + ctx.context.tenant }) }],
  middleware,
};
const agent = Agent.builder('a')
  .use(plugin)
  .inputGuardrail({ name: 'g', checkText: (text) => has<string>()(text) })
  .outputSchema(z.object({ rivers: z.array(z.object({ name: z.string() })) }), { repairs: 1 })
  .build();
// @ts-expect-error The plugin needs a context.
await Runner.run(agent, 'go');

const runner = new Runner({
  inputGuardrails: [{ name: 'g', checkText: (text) => has<string>()(text) }],
  prices: (model, { usage }) => ({ input: model.length, output: usage.outputTokens }),
});
const stream = runner.runStreamed(agent, 'go', { context: { tenant: 'acme' } });
has<number | undefined>()((await stream.result).cost);
for await (const partial of stream.partialOutputStream) has<string | undefined>()(partial.rivers?.[0]?.name);
for await (const event of stream) {
  if (event.type !== 'run_item_stream_event') continue;
  if (event.name === 'tool_approval_requested') has<Interruption>()(event.interruption);
  if (event.name === 'tool_waiting') has<RunWait>()(event.wait);
  if (event.name === 'handoff_requested') has<string>()(event.callId);
  has<Interruption | undefined>()(event.interruption);
}

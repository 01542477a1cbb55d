// Compiled, never run. Each line fails to compile if a type is lost.
import {
  Agent,
  functionTool,
  type FunctionToolOptions,
  Runner,
  type StandardSchema,
  type ToolContext,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { z } from 'zod';
import { z as z3 } from 'zod3';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function has<Expected>(): <Actual>(
  value: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const refund = functionTool({
  name: 'refund',
  parameters: z.object({
    order: z.string(),
    cents: z.number().default(0),
    when: z.string().transform((text) => new Date(text)),
  }),
  needsApproval: ({ cents }) => cents > 5000,
  inputGuardrails: [{ name: 'cap', check: (args) => has<number>()(args.cents) }],
  execute: (args, ctx: ToolContext<{ user: string }>) => [
    has<{ order: string; cents: number; when: Date }>()(args),
    ctx.context.user,
  ],
});
const older = functionTool({
  name: 'older',
  parameters: z3.object({ n: z3.number() }),
  execute: (args, ctx: ToolContext<{ db: number }>) => [has<{ n: number }>()(args), ctx.context.db],
});
const plain = functionTool({
  name: 'plain',
  parameters: { type: 'object' },
  execute: (args) => has<Record<string, unknown>>()(args),
});

function logged<S extends StandardSchema, Context>(options: FunctionToolOptions<S, Context>) {
  return functionTool<S, Context>({ ...options, execute: (args, ctx) => options.execute(args, ctx) });
}
const wrapped = logged({
  name: 'wrapped',
  parameters: z.object({ id: z.string() }),
  execute: (args) => has<string>()(args.id),
});

const agent = Agent.builder('a')
  .tool(toolNamespace({ name: 'n', description: 'd', tools: [refund, plain] }), older, wrapped, toolSearchTool())
  .instructions(({ context }) => `${context.user} ${context.db.toFixed()}`)
  .outputSchema(z.object({ total: z.number() }))
  .outputGuardrail({ name: 'g', check: (output) => has<{ total: number }>()(output) })
  .build();

const context = { user: 'u', db: 1 };
const result = await Runner.run(agent, 'go', { context, onApproval: (_, ctx) => has<string>()(ctx.context.user) });
has<{ total: number } | undefined>()(result.finalOutput);
if (result.status === 'completed') has<{ total: number }>()(result.finalOutput);
has<{ total: number } | undefined>()(
  (await new Runner().resumeStreamed(agent, result.state, { context }).result).finalOutput,
);
// @ts-expect-error The context is required.
await Runner.run(agent, 'go');
// @ts-expect-error The context lacks what a tool needs.
await Runner.run(agent, 'go', { context: { user: 'u' } });

const simple = Agent.builder('simple').tool(plain).webSearch().build();
has<string | undefined>()((await Runner.run(simple, 'go')).finalOutput);
const triage = Agent.builder('triage')
  .handoff(agent, { input: z.object({ why: z.string() }), onHandoff: (input) => has<string>()(input.why) })
  .build();
has<string | { total: number } | undefined>()((await Runner.run(triage, 'go', { context })).finalOutput);
// @ts-expect-error A nested agent's context is the outer run's.
await Runner.run(Agent.builder('outer').tool(agent.asTool()).build(), 'go');

Agent.builder<{ user: string }>('declared').functionTool({
  name: 'inline',
  parameters: z.object({ a: z.string() }),
  execute: (args, ctx) => [has<string>()(args.a), has<string>()(ctx.context.user)],
});

new Runner().on('tool_end', (event) => has<string>()(event.toolName));
// @ts-expect-error There is no such event.
new Runner().on('tool_done', () => {});
// @ts-expect-error There is no such option.
functionTool({ name: 'x', needApproval: true, execute() {} });

has<{ total: number } | undefined>()((await Runner.run(result.lastAgent, 'more', { context })).finalOutput);
await new Runner().resumeReady([simple]);
await new Runner().resumeReady([simple, agent], { context: () => context });
// @ts-expect-error One of the agents needs a context.
await new Runner().resumeReady([simple, agent]);
// @ts-expect-error The context is not what the agent needs.
await new Runner().resumeReady([agent], { context: () => ({ user: 1 }) });

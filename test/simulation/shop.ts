// The application under test: an agent and a workflow that pay for orders, and a model that follows each message's plan.
import { codeTool } from 'turnloop/code';
import {
  Agent,
  functionTool,
  type Item,
  sleepUntil,
  type ToolContext,
  ToolError,
  waitFor,
  workflow,
} from 'turnloop/core';
import { scriptedModel, type ScriptRequest, toolCall, type Turn } from 'turnloop/testing';
import { z } from 'zod';
import { currentActor, sleep } from './clock.ts';
import { messageIdsIn, MIX_UP, receiptOf } from './ledger.ts';
import { Process, type World } from './process.ts';

const PAYMENTS = ['pay', 'payTraceably', 'payIfApproved', 'payScreened', 'clerk'];

/** The tools that the model calls for a message, turn by turn. */
export type Plan = string[][];

const ORDER = z.object({ order: z.string() });

/** The path of this code depends on its random numbers and on which payment ends first, so a replay must keep both. */
const codeFor = (order: string): string => `
  const pay = (tool, part) => {
    const order = '${order}.' + part;
    return tools[tool]({ order }).then((it) => (it === 'receipt:' + order ? part : 'MIX' + '-UP'), () => part);
  };
  const both = [pay('pay', 'goods'), pay('payTraceably', 'postage')];
  const first = await Promise.race(both);
  const tax = await pay('payIfApproved', 'tax_on_' + first + Math.floor(Math.random() * 100));
  return [...(await Promise.all(both)), tax];`;

const argumentsFor = (tool: string, order: string): object =>
  tool === 'run_code' ? { code: codeFor(order) } : tool === 'clerk' ? { input: order } : { order };

/** The calls that the model was told may not have happened. As a real model would, it makes each of them again. */
function repeats(input: readonly Item[]): Item[] {
  const text = JSON.stringify(input);
  const calls = input.filter((item) => item.type === 'function_call' && PAYMENTS.includes(item.name!));
  const latest = new Map(calls.map((call) => [call.arguments as string, call]));
  return [...latest].flatMap(([args, { name, call_id }]) => {
    const output = input.find((item) => item.type === 'function_call_output' && item.call_id === call_id)?.output;
    const [order] = Object.values<string>(JSON.parse(args));
    const told = JSON.stringify(output);
    const isOpen = told.includes('may or may not') && !told.includes('(completed)') && !text.includes(receiptOf(order));
    return isOpen ? toolCall(name!, args) : [];
  });
}

/** `ship` asks the carrier, who will signal the run. */
export function buildShop(world: World, plans: ReadonlyMap<string, Plan>, ship: (runId: string, key: string) => void) {
  const { random, ledger } = world;

  async function work(ctx: ToolContext): Promise<void> {
    const { owner } = currentActor();
    if (owner instanceof Process) owner.risk(0.15);
    await sleep(random.pick([1, 5, 20, 80, 300]));
    if (random.chance(0.5)) ctx.signal.throwIfAborted();
  }

  async function charge(order: string, ctx: ToolContext, needsApproval = false): Promise<string> {
    ledger.acted(order, ctx.runId, ctx.idempotencyKey, needsApproval);
    await work(ctx);
    // A run that has stopped waits only briefly for its tools, so a later result may be an unknown outcome.
    if (!ctx.signal.aborted) currentActor().returned?.push(ctx.idempotencyKey);
    return receiptOf(order);
  }

  async function lookUp(order: string, ctx: ToolContext): Promise<{ output: string } | undefined> {
    await sleep(random.between(1, 60));
    if (random.chance(0.2)) throw new Error('The bank is down.');
    return ledger.effects.some(({ key }) => key === ctx.idempotencyKey) ? { output: receiptOf(order) } : undefined;
  }

  const pay = functionTool({ name: 'pay', parameters: ORDER, execute: ({ order }, ctx) => charge(order, ctx) });
  const payTraceably = functionTool({
    name: 'payTraceably',
    parameters: ORDER,
    execute: ({ order }, ctx) => charge(order, ctx),
    reconcile: ({ order }, ctx) => lookUp(order, ctx),
  });
  const payIfApproved = functionTool({
    name: 'payIfApproved',
    parameters: ORDER,
    needsApproval: true,
    // An expiry wakes the run, which would hide that nobody was told of its question. So only some plots have one.
    approvalTtlMs: world.plot.seed % 2 === 0 ? 2_000 : undefined,
    execute: ({ order }, ctx) => charge(order, ctx, true),
  });
  const payScreened = functionTool({
    name: 'payScreened',
    parameters: ORDER,
    execute: ({ order }, ctx) => charge(order, ctx),
    outputGuardrails: [{ name: 'limit', check: () => sleep(random.between(1, 40)).then(() => undefined) }],
  });
  const nap = functionTool({
    name: 'nap',
    parameters: ORDER,
    sideEffects: 'none',
    execute: () => sleepUntil(new Date(Date.now() + random.between(1, 900))),
  });
  const read = functionTool({ name: 'read', parameters: ORDER, sideEffects: 'none', execute: (_, ctx) => work(ctx) });
  const screen = functionTool({
    name: 'screen',
    parameters: ORDER,
    sideEffects: 'none',
    execute: (_, ctx) => work(ctx),
    outputGuardrails: [{ name: 'fraud', check: () => ({ block: 'Fraud.' }) }],
  });
  const parcel = functionTool({
    name: 'parcel',
    parameters: ORDER,
    sideEffects: 'idempotent',
    execute({ order }, { runId }) {
      ship(runId, order);
      return waitFor(order, random.chance(0.5) ? { timeoutMs: random.pick([40, 40, 250, 900]) } : {});
    },
  });

  function modelOf(respond: (request: ScriptRequest) => Item[] | string | (Item | string)[]) {
    return scriptedModel(
      (request): Turn =>
        world.faults.includes('outage') && random.chance(0.05)
          ? { status: 503 }
          : { output: respond(request), delayMs: random.pick([1, 10, 100]) },
      { maxRetries: 0 },
    );
  }

  const clerk = Agent.builder('clerk')
    .model(
      modelOf(({ input }) => {
        const order = input[0]!.content as string;
        if (input.length > 1) return 'Filed.';
        return [toolCall('pay', { order: `${order}.fee` }), toolCall('payIfApproved', { order: `${order}.tax` })];
      }),
    )
    .tool(pay, payIfApproved)
    .build();

  const claim = workflow({
    name: 'claim',
    input: ORDER,
    async run(flow, { order }) {
      const unlessRejected = (error: unknown): void => {
        if (!(error instanceof ToolError)) throw error;
      };
      const [deposit, postage] = await Promise.all([
        flow.step('deposit', (ctx) => charge(`${order}.deposit`, ctx)).catch(unlessRejected),
        flow
          .step('postage', (ctx) => charge(`${order}.postage`, ctx), {
            reconcile: (ctx) => lookUp(`${order}.postage`, ctx),
          })
          .catch(unlessRejected),
        flow.run('file', clerk, order).catch(unlessRejected),
      ]);
      await flow.step('ship', () => ship(flow.runId, order), { sideEffects: 'idempotent' });
      await flow.waitFor(order);
      // The carrier repeats its signal, and a repeat must not serve this second wait.
      await flow.waitFor(order, { timeoutMs: 200 });
      await flow.call('balance', payIfApproved, { order: `${order}.balance` }).catch(unlessRejected);
      const isOwn = (value: unknown, part: string): boolean => !value || value === receiptOf(`${order}.${part}`);
      return isOwn(deposit, 'deposit') && isOwn(postage, 'postage') ? 'Settled.' : MIX_UP;
    },
  });

  function followPlans({ input }: ScriptRequest): string | (Item | string)[] {
    ledger.shown(input);
    const again = repeats(input);
    if (again.length > 0) return again;
    const said = JSON.stringify(input.filter((item) => item.role === 'assistant'));
    for (const id of messageIdsIn(input)) {
      for (const [turn, tools] of (plans.get(id) ?? []).entries()) {
        const label = `[${id}.${turn}]`;
        if (said.includes(label)) continue;
        const calls = tools.map((tool, at) => toolCall(tool, argumentsFor(tool, `${id}.${turn}.${at}`)));
        return [label, ...calls];
      }
    }
    return 'Done.';
  }

  const shop = Agent.builder('shop')
    .model(modelOf(followPlans))
    .inputGuardrail({
      name: 'abuse',
      async checkText(text) {
        await sleep(random.between(1, 20));
        return text.includes('abuse') ? { block: 'Abuse.' } : undefined;
      },
    })
    .tool(pay, payTraceably, payIfApproved, payScreened, read, screen, parcel, nap, clerk.asTool(), claim.asTool())
    // Its limit is in real time, which must play no part.
    .tool(codeTool({ tools: [pay, payTraceably, payIfApproved], timeoutMs: 600_000 }))
    .build();

  return { shop, claim };
}

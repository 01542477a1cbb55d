import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const tests = join(import.meta.dirname, '..');

const chainOf = (length) => `
  import { Agent, functionTool, Runner, type ToolContext } from 'turnloop';
  import { z } from 'zod';
  import { z as z3 } from 'zod3';
  const agent = Agent.builder('a')
  ${Array.from({ length }, (_, n) => {
    const z = n % 2 ? 'z' : 'z3';
    const parameters = `${z}.object({ a${n}: ${z}.number(), b: ${z}.array(${z}.object({ c: ${z}.string().optional() })) })`;
    return `.tool(functionTool({ name: 't${n}', parameters: ${parameters}, execute: (args, ctx: ToolContext<{ user: string }>) => args.a${n}.toFixed() + ctx.context.user }))`;
  }).join('\n')}
    .outputSchema(z.object({ total: z.number() })).build();
  export const total: number | undefined = (await Runner.run(agent, 'go', { context: { user: 'u' } })).finalOutput?.total;
  // @ts-expect-error The context is still required.
  await Runner.run(agent, 'go');`;

test.for([
  ['7', '../node_modules/typescript/bin/tsc'],
  ['5', 'node_modules/typescript5/bin/tsc'],
])(
  'TypeScript %s keeps every type over 100 chained tools, without skipLibCheck',
  { timeout: 180_000 },
  ([, tsc], { onTestFinished }) => {
    // Under node_modules, it resolves what the tests do and no other tool sees it.
    mkdirSync(join(tests, 'node_modules/.cache'), { recursive: true });
    const dir = mkdtempSync(join(tests, 'node_modules/.cache/types-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, 'chain.mts'), chainOf(100));
    const compilerOptions = { strict: true, noEmit: true, target: 'es2023', module: 'nodenext', types: [] };
    writeFileSync(
      join(dir, 'tsconfig.json'),
      JSON.stringify({
        compilerOptions,
        files: ['chain.mts', join(tests, 'types/inference.ts'), join(tests, 'types/callbacks.ts')],
      }),
    );
    const { stdout, status } = spawnSync(process.execPath, [join(tests, tsc), '-p', dir], { encoding: 'utf8' });
    expect([stdout, status]).toEqual(['', 0]);
  },
);

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolCall } from 'turnloop/testing';
import { expect, inject, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { codeBlocks, install, root, sh, subpaths } from './support/project.ts';

const { scratch, tarball, project } = inject('packed');
const node = (program) => sh(process.execPath, ['--input-type=module', '-e', program], project);

async function runReadme(dir) {
  writeFileSync(join(dir, 'readme.ts'), codeBlocks('README.md')[0].code);
  expect(await sh(process.execPath, ['readme.ts'], dir)).toBe(
    'Paying 8900 cents for order 17.\nOrder 17 is refunded.\n',
  );
  const { server } = await serve([toolCall('refund', { order: '17', cents: 8900 }), 'Over HTTP.']);
  expect(
    await sh(process.execPath, ['readme.ts'], dir, { OPENAI_API_KEY: 'test', OPENAI_BASE_URL: server.url }),
  ).toContain('Over HTTP.');
  const listed = JSON.parse(
    await sh(join(dir, 'node_modules/.bin/turnloop'), ['list', '--db', 'runs.db', '--json'], dir),
  );
  expect(listed).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
}

test("from the tarball, the README's example and the command run", () => runReadme(project));

test("from a git URL, the README's example and the command run", async () => {
  // A repository of the working tree, so that what is tested is what is here and not the last commit.
  const repository = join(scratch, 'repository');
  mkdirSync(repository);
  const git = (...args) =>
    sh(
      'git',
      [
        '--git-dir',
        join(repository, '.git'),
        '--work-tree',
        root,
        '-c',
        'user.name=test',
        '-c',
        'user.email=test@localhost',
        ...args,
      ],
      root,
    );
  await sh('git', ['init', '-q'], repository);
  await git('add', '-A');
  await git('commit', '-qm', 'Snapshot');
  await runReadme(await install(join(scratch, 'from-git'), '--allow-git=root', `git+file://${repository}`, 'zod'));
});

test.each(subpaths)('%s imports without any optional peer', async (subpath) => {
  expect(
    Number(await node(`process.stdout.write(String(Object.keys(await import('${subpath}')).length))`)),
  ).toBeGreaterThan(0);
});

test.each([
  [
    'pg',
    `new Runner({ store: (await import('turnloop/postgres')).postgresStore('postgres://127.0.0.1:1/db') }).runs.list()`,
  ],
  [
    '@modelcontextprotocol/client',
    `Runner.run(base.tool((await import('turnloop/mcp')).mcpServer({ name: 's', command: 'true' })).build(), 'go')`,
  ],
  ['@opentelemetry/api', `(await import('turnloop/otel')).instrument(new Runner())`],
  [
    '@temporalio/worker',
    `(await import('turnloop/temporal')).temporalWorker({ agents: [base.build()], runner: new Runner({ store: memoryStore() }), connection: {} })`,
  ],
  [
    'ws',
    `Runner.run(base.model(openaiResponses('m', { baseURL: 'http://127.0.0.1:1', transport: 'websocket' })).build(), 'go')`,
  ],
])('a missing %s is named', async (peer, use) => {
  const printed = await node(`
    import { Agent, memoryStore, openaiResponses, Runner } from 'turnloop';
    import { scriptedModel } from 'turnloop/testing';
    const base = Agent.builder('a').model(scriptedModel(['ok']));
    try { await ${use}; } catch (error) { console.log(error.code, error.message); }`);
  expect(printed).toMatch(new RegExp(`^missing_dependency .*npm install .*${peer}`));
});

test('publint and attw find nothing', async () => {
  const bin = (name) => join(root, 'test/node_modules/.bin', name);
  expect(await sh(bin('publint'), ['run', tarball, '--strict'], scratch, { NO_COLOR: '1' })).toContain('All good!');
  expect(await sh(bin('attw'), [tarball, '--profile', 'esm-only', '--no-definitely-typed'], scratch)).toContain(
    'turnloop/core',
  );
});

test('the declarations compile without skipLibCheck, and only subpaths that need a peer need its types', async () => {
  writeFileSync(
    join(project, 'all.ts'),
    subpaths.map((subpath, index) => `export * as m${index} from '${subpath}';`).join('\n'),
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['all.ts'] }));
  const printed = await sh(join(root, 'node_modules/.bin/tsc'), [], project).catch((error) => error.message);
  const lacksItsPeer =
    /packages\/(ai-sdk|mcp|otel|temporal)\/.*TS2307: Cannot find module '@(ai-sdk|modelcontextprotocol|opentelemetry|temporalio)\//;
  const errors = printed.split('\n').filter((line) => line.includes('error TS'));
  expect(errors.filter((line) => !lacksItsPeer.test(line))).toEqual([]);
  expect(errors).not.toEqual([]);
});

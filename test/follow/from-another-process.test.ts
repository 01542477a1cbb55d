import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, functionTool, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { open, usePostgres } from '../postgres/setup.ts';
import { hasPostgres } from '../support/postgres.ts';
import { approve, collect, scratchDir } from '../support/serve.ts';

const STEPS = 6;

/** Each step pauses inside a nested agent, so the test decides when the run moves. */
function team() {
  const execute = () => `nul \0 ${'é'.repeat(20_000)}`;
  const step = functionTool({ name: 'step', parameters: z.object({}), needsApproval: true, execute });
  const script = [...Array.from({ length: STEPS }, () => ['Next.', toolCall('step')]), 'Stepped.'];
  const inner = Agent.builder('inner').model(scriptedModel(script)).tool(step).build();
  const closer = Agent.builder('closer')
    .model(scriptedModel(['Done.']))
    .build();
  const model = scriptedModel([toolCall('inner', { input: 'Go.' }), toolCall('transfer_to_closer')]);
  return Agent.builder('outer').model(model).tool(inner.asTool()).handoff(closer).build();
}

function follower(place, runId, cursor) {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'follower.ts'), place, runId, String(cursor)], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const kill = () => void child.kill('SIGKILL');
  onTestFinished(kill);
  return { lines: createInterface(child.stdout)[Symbol.asyncIterator](), kill };
}

/** Runs the team while a follower reads two events for each step, and `disturb` may replace the follower. */
async function expectSameEvents(store, place, disturb) {
  const runner = new Runner({ store });
  const agent = team();
  const { runId } = await runner.runs.create('outer', 'Begin.');
  const live = [];
  const followed = [];
  const reconnect = () => follower(place, runId, followed.at(-1)?.cursor ?? 0);
  let reader = reconnect();
  for (let decisions = [], step = 0; step <= STEPS; step++) {
    const run = runner.resumeStreamed(agent, runId, { decisions });
    live.push(...(await collect(run)).filter((event) => event.type === 'run_item_stream_event'));
    decisions = (await run.result).interruptions.map((it) => approve(it));
    for (let count = 0; count < 2; count++) followed.push(JSON.parse((await reader.lines.next()).value));
    if (step % 3 === 1) reader = (await disturb(reader, reconnect)) ?? reader;
  }
  for await (const line of reader.lines) followed.push(JSON.parse(line));

  expect(followed.map((event) => event.cursor)).toEqual(followed.map((_, index) => index + 1));
  const items = followed.filter((event) => event.type === 'run_item_stream_event');
  expect(items.map((event) => ({ ...event, cursor: undefined }))).toEqual(live);
  expect(items.filter((event) => event.name === 'tool_approval_requested')).toHaveLength(STEPS);
  expect(items.at(-1)).toMatchObject({ name: 'message_output_created', agent: 'closer' });
}

const killAndReconnect = (reader, reconnect) => (reader.kill(), reconnect());

test('on SQLite, a follower that is killed and reconnects gets the live events, each once', async () => {
  const path = join(scratchDir(), 'runs.db');
  await expectSameEvents(sqliteStore(path), path, killAndReconnect);
});

describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
  const server = usePostgres();

  test('a follower that is killed and reconnects gets the live events, each once', async () => {
    await expectSameEvents(open(server.url), server.url, killAndReconnect);
  });

  test('a follower goes on through a crash of the server', async () => {
    await expectSameEvents(open(server.url), server.url, () => server.restart());
  });
});

// What a release saved must open in every later one. Add fixtures; never change them.
import { copyFileSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { Runner, RunState, TurnloopError } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, test } from 'vitest';
import { approve, scratchDir } from '../support/serve.ts';
import { fixtureAgent, playFixtureRun } from './support/fixture-run.ts';

const fixture = (name) => `${import.meta.dirname}/../fixtures/${name}`;
const stateOfVersion = (version) => readFileSync(fixture(`state-v${version}.json`), 'utf8');
const savedText = stateOfVersion(1);

async function finish(runner, state, history) {
  const paid = [];
  expect(state.interruptions).toMatchObject([
    { kind: 'approval', agent: 'billing', toolName: 'refund', arguments: { cents: 8800 } },
  ]);
  const result = await runner.resume(fixtureAgent(['Refunded.', 'All done.'], paid), state, {
    decisions: [approve(state.interruptions[0])],
  });
  expect([result.finalOutput, paid, result.usage.requests, result.toolCalls[2].output[0].image_url.length]).toEqual([
    'All done.',
    [8800],
    7,
    16_422,
  ]);
  expect(JSON.stringify(result.history)).toMatch(history);
}

test.each([1, 2])('state format %i opens whole and resumes', async (version) => {
  const state = RunState.fromString(stateOfVersion(version));
  expect(String(state)).toBe(stateOfVersion(version).trim());
  await finish(new Runner(), state, /Order 17 arrived broken, café.*Summary.*lamp/);
});

test('SQLite schema 1 opens whole and resumes', async () => {
  const path = `${scratchDir()}/runs.db`;
  copyFileSync(fixture('sqlite-v1.sqlite'), path);
  const runner = new Runner({ store: sqliteStore(path) });
  expect(await runner.runs.list({ session: 'chat' })).toMatchObject([
    { runId: 'refund', status: 'interrupted', metadata: { user: 'u1' } },
    { runId: 'greeting' },
  ]);
  // Its summary has no position, and so comes first.
  await finish(runner, await runner.runs.state('refund'), /lamp.*Order 17 arrived broken, café/);
});

test('what is saved today has the shape of the latest fixture', async () => {
  const shape = (state) =>
    JSON.parse(String(state)).entries.map((entry) => `${entry.type}: ${Object.keys(entry).sort().join()}`);
  expect(shape((await playFixtureRun(new Runner())).state)).toEqual(shape(stateOfVersion(2)));
});

test('a damaged state is refused or resumes, and never fails in any other way', async () => {
  const paths = [];
  (function walk(node, path) {
    if (path.length > 0) paths.push(path);
    if (typeof node === 'object' && node) for (const key in node) walk(node[key], [...path, key]);
  })(JSON.parse(savedText), []);
  const junk = fc.constantFrom(undefined, null, -1, 1e99, '', 'x', true, [], [null], [[0, 1e9]], {}, { type: 'x' });
  let refused = 0;
  const property = fc.asyncProperty(fc.constantFrom(...paths), junk, async (path, value) => {
    const saved = JSON.parse(savedText);
    path.slice(0, -1).reduce((node, key) => node[key], saved)[path.at(-1)] = value;
    const paid = [];
    try {
      const state = RunState.fromString(JSON.stringify(saved));
      await new Runner().resume(
        fixtureAgent(() => 'ok', paid),
        state,
      );
    } catch (error) {
      expect(error, path.join('.')).toBeInstanceOf(TurnloopError);
      expect(error.code, `${path.join('.')}: ${error.message}`).not.toBe('callback_failed');
      refused++;
    }
    expect(paid, path.join('.')).not.toContain(8800);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 1000) });
  expect(refused).toBeGreaterThan(100);
});

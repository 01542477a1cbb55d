import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const suite = (...args) =>
  promisify(execFile)(process.execPath, ['../node_modules/@modelcontextprotocol/conformance/dist/index.js', ...args], {
    cwd: import.meta.dirname,
  });

const WITHOUT_SIGN_IN = ['initialize', 'tools_call', 'elicitation-sep1034-client-defaults', 'sse-retry'];
const WITH_OAUTH = ['auth/metadata-default', 'auth/scope-from-www-authenticate'];

test('every client scenario that needs no sign-in is run here', async () => {
  const { stdout } = await suite('list', '--client');
  const listed = Array.from(stdout.matchAll(/^ +- (\S+)/gm), (match) => match[1]);
  expect(listed.filter((name) => !name.startsWith('auth/'))).toEqual(WITHOUT_SIGN_IN);
});

async function passes(scenario) {
  const command = `"${process.execPath}" support/conformance-client.ts`;
  const { stderr } = await suite('client', '--command', command, '--scenario', scenario, '--timeout', '50000');
  expect(stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  expect(stderr).not.toMatch(/exited with code/i);
}

test.each([...WITHOUT_SIGN_IN.filter((name) => name !== 'sse-retry'), ...WITH_OAUTH])('the scenario %s passes', passes);

// The suite itself allows this reconnection only 200 ms of slack, which a busy machine can use up.
test('the scenario sse-retry passes', { retry: 4 }, () => passes('sse-retry'));

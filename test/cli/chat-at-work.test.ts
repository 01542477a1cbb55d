import { PassThrough } from 'node:stream';
import { Agent, memoryStore, Runner, shellTool, sleepUntil, waitFor } from 'turnloop';
import { chat } from 'turnloop/cli';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, onTestFinished, test } from 'vitest';
import { spyTool } from '../support/tools.ts';
import { CONTROLS, RAW_CONTROL } from './support.ts';

const said = ({ input }) =>
  `Heard: ${input
    .filter(({ role }) => role === 'user')
    .map(({ content }) => content)
    .join(' + ')}`;

function attended(script, tool, options) {
  const input = Object.assign(new PassThrough(), { isTTY: true });
  const output = new PassThrough();
  let text = '';
  output.on('data', (piece) => (text += piece));
  const ended = chat(Agent.builder('a').model(scriptedModel(script)).tool(tool).build(), { input, output, ...options });
  onTestFinished(() => (input.end(), ended));
  const sees = (pattern) => expect.poll(() => text, { timeout: 30_000 }).toMatch(pattern);
  return { type: (line) => input.write(`${line}\n`), sees, text: () => text };
}

function slowTool() {
  const result = Promise.withResolvers();
  return { tool: spyTool('slow', { execute: () => result.promise }), finish: () => result.resolve('Done.') };
}

test('a message that is typed during a call joins the run, and a paste is one message', async () => {
  const { tool, finish } = slowTool();
  const { type, sees } = attended([toolCall('slow'), said], tool);
  type('One.');
  await sees(/call +slow/);
  type('Two.\nThree.');
  await sees(/Sent/);
  finish();
  await sees(/Heard: One\. \+ Two\.\nThree\.\n> $/);
});

test('a message that the run did not read is answered by the next one', async () => {
  const result = Promise.withResolvers();
  const last = spyTool('last', { endsRun: true, execute: () => result.promise });
  const { type, sees } = attended([toolCall('last'), said], last);
  type('One.');
  await sees(/call +last/);
  type('Two.');
  await sees(/Sent/);
  result.resolve('Bye.');
  await sees(/Heard: One\. \+ Two\.\n> $/);
});

test('a message that a guardrail drops is reported', async () => {
  const { tool, finish } = slowTool();
  const polite = {
    name: 'polite',
    checkText: (text) => (text.includes('Fool') ? { block: 'It is rude.' } : undefined),
  };
  const runner = new Runner({ store: memoryStore(), inputGuardrails: [polite] });
  const { type, sees } = attended([toolCall('slow'), said], tool, { runner });
  type('One.');
  await sees(/call +slow/);
  type('Fool.');
  await sees(/Sent/);
  finish();
  await sees(/dropped your message: It is rude\.[^]*Heard: One\.\n/);
});

test('with a store that has no inbox, the message waits for the next prompt', async () => {
  const { tool, finish } = slowTool();
  const store = new Proxy(memoryStore(), { get: (it, key) => (key === 'post' ? undefined : it[key]?.bind(it)) });
  const { type, sees } = attended([toolCall('slow'), 'Done.', said], tool, { runner: new Runner({ store }) });
  type('One.');
  await sees(/call +slow/);
  type('Two.');
  await sees(/after this reply/);
  finish();
  await sees(/Heard: One\. \+ Two\./);
});

test("a command's output is shown while it runs, in whole lines and only once", async () => {
  const result = Promise.withResolvers();
  const pieces = ['compi', 'ling\n10%\r', `99%\n${CONTROLS}last`];
  async function run(_, { progress }) {
    for (const text of pieces) progress({ index: 0, stream: 'stdout', text });
    await result.promise;
    return [{ stdout: pieces.join(''), stderr: '', outcome: { type: 'exit', exit_code: 2 } }];
  }
  const shell = shellTool({ shell: { run }, needsApproval: false });
  const { type, sees, text } = attended([{ type: 'shell_call', action: { commands: ['make'] } }, 'Broken.'], shell);
  type('Build.');
  await sees(/│ compiling\n +│ 99%\n$/);
  result.resolve();
  await sees(/last\n +│ shell gave: \[exit 2\]\nBroken\./);
  expect(text().match(/compiling/g)).toHaveLength(1);
  expect(text()).not.toMatch(RAW_CONTROL);
});

test('the chat waits with its run, for a timer and then for a signal', async () => {
  const runner = new Runner({ store: memoryStore() });
  const wait = spyTool('wait', { execute: ({ key }) => (key ? waitFor(key) : sleepUntil(new Date(Date.now() + 300))) });
  const { type, sees } = attended([toolCall('wait'), toolCall('wait', { key: 'go' }), 'Over.'], wait, { runner });
  type('Wait.');
  await sees(/Waiting for the signal "go"/);
  await runner.runs.signal((await runner.runs.list())[0].runId, 'go', true);
  await sees(/Over\.\n> $/);
});

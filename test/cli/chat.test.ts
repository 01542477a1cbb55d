import { PassThrough, Readable } from 'node:stream';
import { Agent, Runner } from 'turnloop';
import { chat } from 'turnloop/cli';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { CONTROLS, newStore, RAW_CONTROL, refundAgent } from './support.ts';

function screen() {
  const output = new PassThrough();
  const pieces = [];
  output.on('data', (piece) => pieces.push(String(piece)));
  return { output, pieces, text: () => pieces.join('') };
}

/** A chat whose input comes from a pipe. */
async function piped(agent, typed, options) {
  const { output, text } = screen();
  await chat(agent, { input: Readable.from([typed]), output, ...options });
  return text();
}

/** A chat with a person, who reads before typing. */
function attended(agent, options) {
  const input = Object.assign(new PassThrough(), { isTTY: true });
  const { output, text } = screen();
  const ended = chat(agent, { input, output, ...options });
  const sees = (pattern) => expect.poll(text, { timeout: 30_000 }).toMatch(pattern);
  return { input, ended, sees };
}

test('replies stream, and each message continues the conversation', async () => {
  const { agent, sent } = await serve(['Nice to meet you.', 'Blue.']);
  const { output, pieces } = screen();
  await chat(agent().build(), { input: Readable.from(['I like blue.\r\n\r\nWhat do I like?']), output });
  expect(pieces).toEqual(expect.arrayContaining(['Nice', ' to', ' meet', ' you.', 'Blue.']));
  expect(sent().input.map((item) => item.role)).toEqual(['user', 'assistant', 'user']);
});

test.each([
  ['y', [9000], 'Told: Paid 9000.'],
  ['no, it was paid before', [], 'Reason: it was paid before'],
  ['e\n{oops\nedit {"order":"17","cents":1}', [1], 'That is not JSON'],
  ['r\nPaid by hand.', [], 'Told: Paid by hand.'],
  ['\nyes, but only half\nyesterday\nn', [], 'Type one of'],
])('the answer %j to an approval', async (answer, cents, text) => {
  const { agent, paid } = refundAgent();
  expect(await piped(agent, `Refund.\n${answer}\n`)).toContain(text);
  expect(paid.map((args) => args.cents)).toEqual(cents);
});

test('an edit that does not fit the tool is asked for again', async () => {
  const { agent, paid } = refundAgent();
  const text = await piped(agent, 'Refund.\nedit {"cents":"all"}\nedit {"order":"17","cents":2}\n');
  expect(text).toContain('Invalid arguments');
  expect(paid).toEqual([{ order: '17', cents: 2 }]);
});

test('"always" answers the later calls of the run', async () => {
  const pay = spyTool('pay', { needsApproval: true });
  const model = scriptedModel([toolCall('pay'), toolCall('pay'), 'Done.']);
  const text = await piped(Agent.builder('a').model(model).tool(pay).build(), 'Pay.\na\n');
  expect([text.match(/Approve\?/g).length, pay.runs.length]).toEqual([1, 2]);
});

test('the end of the input approves nothing, and a later chat picks the run up', async () => {
  const { runner } = newStore();
  const { agent, paid } = refundAgent();
  expect(await piped(agent, 'Refund.\n', { runner, session: 's' })).toContain('left waiting');
  expect(paid).toEqual([]);
  expect(await piped(agent, '/retry\ny\n', { runner, session: 's' })).toMatch(/unfinished[^]*Told: Paid 9000\./);
  expect(paid).toHaveLength(1);
});

test('what a person typed before a question appeared does not answer it', async () => {
  const { agent, paid } = refundAgent({
    needsApproval: () => (input.write('y\n'), new Promise((resolve) => setImmediate(resolve, true))),
  });
  const { input, ended, sees } = attended(agent);
  input.write('Refund.\n');
  await sees(/Approve\? .*: $/);
  input.end('n\n');
  await ended;
  expect(paid).toEqual([]);
});

test('after a failure a person can retry, and the finished call is not repeated', async () => {
  const pay = spyTool('pay');
  const model = scriptedModel([toolCall('pay'), { status: 400 }, 'Paid.']);
  const { input, ended, sees } = attended(Agent.builder('a').model(model).tool(pay).build());
  input.write('Pay.\n');
  await sees(/400.*\/retry/);
  input.write('/retry\n');
  await sees(/Paid\./);
  input.write('/exit\n');
  await ended;
  expect(pay.runs).toHaveLength(1);
});

test('with piped input, a failure ends the chat with its error', async () => {
  const model = scriptedModel([{ status: 400 }, 'Never.']);
  const error = await failureOf(piped(Agent.builder('a').model(model).build(), 'One.\nTwo.\n'));
  expect([error.code, model.requests.length]).toEqual(['provider_error', 1]);
});

test('the agent that took over answers the next message, with the context', async () => {
  const model = scriptedModel(({ instructions }) => instructions);
  const expert = Agent.builder('expert')
    .model(model)
    .instructions(({ context }) => `For ${context.user}.`)
    .build();
  const triage = Agent.builder('triage')
    .model(scriptedModel([toolCall('transfer_to_expert')]))
    .handoff(expert)
    .build();
  const text = await piped(triage, 'One.\nTwo.\n', { context: { user: 'u1' } });
  expect(text).toMatch(/handoff +to expert\nFor u1\.\n> Two\.\nFor u1\.\n/);
});

test('a reply that is cut and sent again is marked, and one that was held for a guardrail shows once', async () => {
  const cut = Agent.builder('a').model(scriptedModel([{ output: 'First try', fault: 'cut' }, 'Second try']));
  expect(await piped(cut.build(), 'Hi\n')).toContain('First try\n(That reply is withdrawn.)\nSecond try\n');
  const held = Agent.builder('a')
    .model(scriptedModel(['Secret']))
    .outputGuardrail({ name: 'g', check: () => ({ replace: 'Safe' }) });
  expect(await piped(held.build(), 'Hi\n')).toMatch(/^> Hi\nSafe\n(> \n)?$/);
});

test('control characters from the model and its tools are spelled out', async () => {
  const text = await piped(refundAgent({ order: CONTROLS, result: () => CONTROLS }).agent, 'Refund.\ny\n');
  expect(text).not.toMatch(RAW_CONTROL);
  expect(text).toContain('Told: \\u001b[2J');
});

test('a signal ends the chat, and wrong options are refused', async () => {
  const { agent } = refundAgent();
  const stop = new AbortController();
  const { ended, sees } = attended(agent, { signal: stop.signal });
  await sees(/> $/);
  stop.abort();
  await ended;
  expect((await failureOf(chat(agent, { sesion: 's' }))).message).toContain('unknown option "sesion"');
  expect((await failureOf(chat(agent, { runner: new Runner() }))).message).toContain('needs a store');
});

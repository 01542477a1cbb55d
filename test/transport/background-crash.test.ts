import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, scratchDir } from '../support/serve.ts';
import { answer, delta, eventually, rawServer, sendJson, sse, startStream } from './support.ts';

const usage = { input_tokens: 10, output_tokens: 1 };
const call = { type: 'function_call', call_id: 'call_1', name: 'pay', arguments: '{}' };
const RESPONSES = [
  { id: 'resp_1', status: 'completed', usage, output: [...answer('Paying. ').output, call] },
  { ...answer('Paid.'), id: 'resp_2', usage },
];

function reply(response, whole, { isStream, isReady }) {
  const running = { id: whole.id, status: 'in_progress', output: [] };
  if (!isStream) return sendJson(response, isReady ? whole : running);
  const events = [
    { type: 'response.created', response: running },
    ...Array.from(whole.output[0].content[0].text, (letter) => delta(letter)),
    ...whole.output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: whole },
  ].map((event, at) => ({ ...event, sequence_number: at }));
  return isReady ? startStream(response).end(sse(...events)) : startStream(response).write(sse(...events.slice(0, -1)));
}

test.each([
  ['run', 'resume', ''],
  ['run', 'resumeStreamed', 'Paying. Paid.'],
  ['runStreamed', 'resume', ''],
  ['runStreamed', 'resumeStreamed', 'Paying. Paid.'],
])('after %s is killed, %s in another process picks its response up', async (first, second, text) => {
  let isReady = false;
  const posted = () => requests.filter((it) => it.body).map((it) => JSON.parse(it.body));
  const { url, requests } = await rawServer((response, index) => {
    const { url: path, body } = requests[index];
    const isStream = body ? JSON.parse(body).stream : path.includes('stream=true');
    return reply(response, RESPONSES[body ? posted().length - 1 : 0], { isStream, isReady });
  });
  const database = `${scratchDir()}/runs.db`;
  const store = sqliteStore(database);
  onTestFinished(() => store.close());
  function start(method) {
    const args = [`${import.meta.dirname}/background-process.ts`, JSON.stringify({ url, database, method })];
    const started = promisify(execFile)(process.execPath, args);
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  }

  const victim = start(first);
  const death = failureOf(victim);
  const { runs } = new Runner({ store });
  await eventually(async () => expect(JSON.stringify((await runs.state('run')).entries)).toContain('resp_1'));
  victim.child.kill('SIGKILL');
  expect((await death).signal).toBe('SIGKILL');
  isReady = true;

  expect(JSON.parse((await start(second)).stdout)).toEqual({
    finalOutput: 'Paid.',
    text,
    payments: 1,
    inputTokens: 20,
  });
  expect(posted().map(({ input }) => input.at(-1).output ?? input.length)).toEqual([1, 'Payment 1.']);
});

// A workflow that plans a report, asks 20 agents, waits for a sign-off and publishes.
// Kill it at any point and start it again: only the unfinished work runs.
import { readFile, writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { Agent, openaiResponses, Runner, type RunResult, TurnloopError, workflow } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { mockServer } from 'turnloop/testing';
import { z } from 'zod';

const [DATABASE, REPORT, RUN_ID] = ['research.db', 'research.txt', 'rivers'];
const WEEK = 7 * 86_400_000;
const RIVERS =
  'Amazon Amur Congo Danube Euphrates Ganges Indus Lena Mekong Mississippi Murray Niger Nile Ob Orinoco Rhine Volga Yangtze Yukon Zambezi';

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL = 'gpt-5.5' } = process.env;
const mock =
  OPENAI_API_KEY || OPENAI_BASE_URL
    ? undefined
    : await mockServer(({ instructions, input }) =>
        instructions?.startsWith('Plan')
          ? JSON.stringify({ questions: RIVERS.split(' ').map((river) => `Who depends on the ${river}?`) })
          : { output: `A scripted answer to: ${input[0]?.content as string}`, delayMs: 500 },
      );
if (mock)
  console.log(
    'The model is scripted, on a local mock server. Set OPENAI_API_KEY or OPENAI_BASE_URL to use a real one.\n',
  );
const model = openaiResponses(mock ? 'gpt-5.5' : OPENAI_MODEL, {
  baseURL: mock?.url ?? (OPENAI_BASE_URL || undefined),
});

const planner = Agent.builder('planner')
  .model(model)
  .instructions('Plan a report on the topic, as 20 questions that can be researched one by one.')
  .outputSchema(z.object({ questions: z.array(z.string()).length(20) }), { repairs: 2 })
  .build();
const researcher = Agent.builder('researcher').model(model).instructions('Answer in one paragraph.').build();

const research = workflow({
  name: 'research',
  input: z.object({ topic: z.string() }),
  concurrency: 4,
  async run(flow, { topic }) {
    const { questions } = await flow.run('plan', planner, topic);
    const answers = await Promise.all(
      questions.map((question, index) => flow.run(`question ${index + 1}`, researcher, question)),
    );
    const report = [topic, ...questions.map((question, index) => `${question}\n${answers[index]}`)].join('\n\n');

    const signOff = await flow.waitFor<{ approved: boolean }>('sign-off', { timeoutMs: WEEK });
    if (!signOff?.approved) return 'The report was not signed off, so nothing was published.';

    // The file stands in for a newsletter that must not go out twice. After a crash, its last line tells if it did.
    await flow.step('publish', (ctx) => writeFile(REPORT, `${report}\n\n${ctx.idempotencyKey}`), {
      async reconcile(ctx) {
        const published = await readFile(REPORT, 'utf8').catch(() => '');
        return published.endsWith(ctx.idempotencyKey) ? { output: undefined } : undefined;
      },
    });
    return `Published ${answers.length} answers in ${REPORT}.`;
  },
});

// A short lease lets the next start take over soon after a kill.
const runner = new Runner({ store: sqliteStore(DATABASE), leaseMs: 3000 });
runner.on('tool_end', ({ step, status }) => console.log(`  ${step}: ${status}`));

/** Starts the run. If it has been started before, the same id and input continue it. */
async function startOrContinue(): Promise<RunResult<string>> {
  for (;;) {
    try {
      return await runner.run(research, { topic: 'Rivers of the world' }, { runId: RUN_ID });
    } catch (error) {
      if (!(error instanceof TurnloopError && error.code === 'run_busy')) throw error;
      console.log('Another process has the run. If it was killed, its lease ends in a moment.');
      await delay(1000);
    }
  }
}

async function askForSignOff(): Promise<boolean> {
  if (!process.stdin.isTTY) {
    console.log('The run is paused for a sign-off, which is given here, as there is no terminal to ask.');
    return true;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl-C is no answer: the run stays paused until the next start.
  terminal.on('SIGINT', () => process.exit(130));
  const answer = await terminal.question('The run is paused for a sign-off. Publish? [y/N] ').catch(() => 'no');
  terminal.close();
  return /^y/i.test(answer.trim());
}

try {
  let result = await startOrContinue();
  if (result.waits.length > 0) {
    // In a service, a request handler sends the signal and a worker resumes the run, perhaps days later.
    await runner.runs.signal(RUN_ID, 'sign-off', { approved: await askForSignOff() });
    result = await runner.resume(research, RUN_ID);
  }
  console.log(
    `\n${result.finalOutput ?? `It is unknown whether the report went out. Decide it with the turnloop command.`}`,
  );
  console.log(`The run is saved in ${DATABASE}. Delete that to start again.`);
} finally {
  await mock?.close();
}

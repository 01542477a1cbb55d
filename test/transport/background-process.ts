// One process of an application whose model works in the background. It starts the run, or resumes it.
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, functionTool, openaiResponses, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';

const { url, database, method } = JSON.parse(process.argv[2]);
let payments = 0;
const agent = Agent.builder('agent')
  .model(openaiResponses('gpt-5.5', { baseURL: url, apiKey: 'test-key', background: true, retryDelayMs: 5 }))
  .tool(functionTool({ name: 'pay', execute: () => `Payment ${++payments}.` }))
  .build();
const runner = new Runner({ store: sqliteStore(database), leaseMs: 2000 });

const isResume = method.startsWith('resume');
if (isResume) while (!(await runner.runs.get('run')).stalled) await sleep(50);
const run = isResume ? runner[method](agent, 'run') : runner[method](agent, 'Pay.', { runId: 'run' });
let text = '';
for await (const piece of run.textStream ?? []) text += piece;
const { finalOutput, usage } = await (run.result ?? run);
console.log(JSON.stringify({ finalOutput, text, payments, inputTokens: usage.inputTokens }));

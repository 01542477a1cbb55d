// One process's attempt at a run. Side effects go to a file, so that they outlive a SIGKILL.
import { appendFileSync } from 'node:fs';
import { once } from 'node:events';
import { Agent, functionTool, openaiResponses, Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';

const { baseURL, database, ledger, leaseMs, hangOn, start, decisions } = JSON.parse(process.argv[2]);
const tool = (name, options) =>
  functionTool({
    name,
    ...options,
    async execute(_, { idempotencyKey }) {
      appendFileSync(ledger, `${name} ${idempotencyKey}\n`);
      if (name === hangOn) await new Promise((resolve) => process.once('message', resolve).send('hanging'));
      return `${name} done`;
    },
  });
const model = openaiResponses('gpt-5.5', { baseURL, apiKey: 'k' });
const clerk = Agent.builder('clerk')
  .model(model)
  .tool(tool('refund', { needsApproval: true }))
  .build();
const agent = Agent.builder('shop')
  .model(model)
  .tool(tool('mail'), tool('pay'), tool('sync', { sideEffects: 'idempotent' }), clerk.asTool())
  .build();
const runner = new Runner({
  store: database.startsWith('postgres') ? postgresStore(database) : sqliteStore(database),
  leaseMs,
});

process.send('ready');
await once(process, 'message');
const outcome = await (
  start ? runner.run(agent, 'go', { runId: 'run' }) : runner.resume(agent, 'run', { decisions })
).then(
  ({ status, interruptions, finalOutput }) => ({ status, interruptions, finalOutput }),
  ({ code, message }) => ({ code, message }),
);
process.send(outcome, () => process.exit());

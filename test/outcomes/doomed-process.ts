// Runs until its transfer has reached the bank's file, and then waits to be killed.
import { appendFileSync } from 'node:fs';
import { Agent, functionTool, Runner } from 'turnloop/core';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';

const [database, statement, args] = process.argv.slice(2);
const transfer = functionTool({
  name: 'transfer',
  parameters: { type: 'object', additionalProperties: true },
  execute(_, { idempotencyKey }) {
    appendFileSync(statement, idempotencyKey);
    process.send('sent');
    return new Promise(() => {});
  },
});
const model = scriptedModel([toolCall('transfer', args)]);
const runner = new Runner({ store: sqliteStore(database), leaseMs: 300 });
await runner.run(Agent.builder('bank').model(model).tool(transfer).build(), 'Hello', {
  session: 'chat',
  runId: 'first',
});

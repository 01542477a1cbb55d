// Approves and resumes a stored run, and prints the tools that ran in this process.
import { Agent, openaiChat, openaiResponses, Runner, toolSearchTool } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { shop } from './shop.ts';

const { path, runId, id, baseURL, model, chat, execution } = JSON.parse(process.argv[2]);
const { tools, ran } = shop();
const agent = Agent.builder('agent')
  .model((chat ? openaiChat : openaiResponses)(model, { baseURL, apiKey: 'test-key' }))
  .tool(...tools, toolSearchTool({ execution }))
  .build();
await new Runner({ store: sqliteStore(path) }).resume(agent, runId, { decisions: [{ id, decision: 'approve' }] });
console.log(JSON.stringify(ran));

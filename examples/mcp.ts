// An MCP server as a deferred namespace. Reading runs at once, and writing waits for approval.
import { Agent, Runner, toolSearchTool } from 'turnloop';
import { mcpServer } from 'turnloop/mcp';
import { scriptedModel, toolCall, toolSearch } from 'turnloop/testing';

const notes = mcpServer({
  name: 'notes',
  command: process.execPath,
  args: [`${import.meta.dirname}/support/notes-server.ts`],
  deferLoading: true,
});

// With a key, use .model('gpt-5.5') instead.
const model = scriptedModel([
  [toolSearch('notes'), toolCall('notes.list_notes')],
  toolCall('notes.add_note', { text: 'Call the supplier.' }),
  'I added the note.',
]);
const agent = Agent.builder('assistant').model(model).tool(notes, toolSearchTool()).build();

try {
  const paused = await Runner.run(agent, 'Add a note to call the supplier, unless there is one.');
  for (const { namespace, toolName, arguments: args } of paused.interruptions) {
    console.log(`Approving ${namespace}.${toolName} ${JSON.stringify(args)}`);
  }
  const decisions = paused.interruptions.map(({ id }) => ({ id, decision: 'approve' as const }));
  const done = await Runner.resume(agent, paused.state, { decisions });
  for (const { name, namespace, output } of done.toolCalls) if (namespace) console.log(`${name}: ${String(output)}`);
  console.log(done.finalOutput);
} finally {
  await notes.close();
}

// The provider calls an MCP server. Reading is free; an edit pauses the run, which goes on from saved text.
import { Agent, Runner, RunState } from 'turnloop';
import { offlineModel } from './offline.ts';

const edit = { server_label: 'wiki', name: 'edit_page', arguments: '{"page":"Hours","text":"Closed on Monday."}' };
const { model, close } = await offlineModel([
  { type: 'mcp_approval_request', id: 'mcpr_1', ...edit },
  [{ type: 'mcp_call', approval_request_id: 'mcpr_1', ...edit, output: 'Saved.' }, 'The page is updated.'],
]);

const agent = Agent.builder('editor')
  .model(model)
  .mcp({
    label: 'wiki',
    url: 'http://127.0.0.1/mcp', // The provider connects to this, so a real one must be public.
    allowedTools: ['read_page', 'edit_page'],
    requireApproval: { never: ['read_page'] },
  })
  .build();

const paused = await Runner.run(agent, 'Note that we are closed on Monday.');
for (const it of paused.interruptions) console.log(`Approving ${it.namespace}.${it.toolName}`, it.arguments);

const done = await Runner.resume(agent, RunState.fromString(String(paused.state)), {
  decisions: paused.interruptions.map(({ id }) => ({ id, decision: 'approve' })),
});
console.log(done.finalOutput);
await close();

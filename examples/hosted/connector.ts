// Reads a calendar through one of OpenAI's connectors, and decides its approvals in a callback.
import { Agent, Connector, Runner } from 'turnloop';
import { offlineModel } from './offline.ts';

const search = { server_label: 'calendar', name: 'search_events', arguments: '{"query":"today"}' };
const { model, close } = await offlineModel([
  { type: 'mcp_approval_request', id: 'mcpr_1', ...search },
  [{ type: 'mcp_call', approval_request_id: 'mcpr_1', ...search, output: '[]' }, 'Your day is free.'],
]);

const agent = Agent.builder('assistant')
  .model(model)
  .mcpConnector({
    label: 'calendar',
    connector: Connector.GoogleCalendar,
    authorization: 'an-oauth-access-token',
    onApproval: ({ toolName }) => ({ decision: toolName === 'search_events' ? 'approve' : 'reject' }),
  })
  .build();

console.log((await Runner.run(agent, 'What is on today?')).finalOutput);
await close();

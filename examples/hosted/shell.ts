// Runs commands in the provider's container. Nothing runs on this machine.
import { Agent, hostedShellTool, Runner } from 'turnloop';
import { offlineModel } from './offline.ts';

const environment = { type: 'container_reference', container_id: 'cntr_1' };
const output = [{ stdout: '1200 sales.csv\n', stderr: '', outcome: { type: 'exit', exit_code: 0 } }];
const { model, close } = await offlineModel([
  [
    { type: 'shell_call', call_id: 'call_1', action: { commands: ['wc -l sales.csv'] }, environment },
    { type: 'shell_call_output', call_id: 'call_1', output },
    'It has 1,200 lines.',
  ],
]);

const agent = Agent.builder('operator')
  .model(model)
  .tool(hostedShellTool({ fileIds: ['file-sales'] }))
  .build();

const { finalOutput, toolCalls } = await Runner.run(agent, 'How long is the sales file?');
for (const call of toolCalls) console.log(call.arguments, call.output);
console.log(finalOutput);
await close();

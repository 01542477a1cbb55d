// Runs Python on an uploaded file, and shows the code, its output and the file that it made.
import { Agent, Runner } from 'turnloop';
import { citing, offlineModel } from './offline.ts';

const made = { container_id: 'cntr_1', file_id: 'cfile_1', filename: 'totals.csv' };
const { model, close } = await offlineModel([
  [
    {
      type: 'code_interpreter_call',
      container_id: 'cntr_1',
      code: 'sales.total.sum()',
      outputs: [{ type: 'logs', logs: '4210' }],
    },
    citing('4,210: see totals.csv.', { type: 'container_file_citation', ...made, start_index: 11, end_index: 21 }),
  ],
]);

const agent = Agent.builder('analyst')
  .model(model)
  .codeInterpreter({ memoryLimit: '4g', fileIds: ['file-sales'] })
  .build();

const { finalOutput, codeExecutions } = await Runner.run(agent, 'What did we sell in total?');
console.log(finalOutput);
for (const { code, logs, files } of codeExecutions) console.log({ code, logs, files });
await close();

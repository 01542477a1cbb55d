// Records a run, replays it against changed code, and forks it to try another prompt.
import { Agent, functionTool, Runner } from 'turnloop';
import { fork, replay, scriptedModel, toolCall } from 'turnloop/testing';
import { z } from 'zod';

function support(approvalAbove: number, instructions: string = 'Help the customer.'): Agent {
  const refund = functionTool({
    name: 'refund',
    parameters: z.object({ cents: z.number().int() }),
    needsApproval: ({ cents }) => cents > approvalAbove,
    execute({ cents }) {
      console.log(`(The refund tool really runs: ${cents} cents.)`);
      return 'Refunded.';
    },
  });
  return Agent.builder('support').model('gpt-5.5').instructions(instructions).tool(refund).build();
}

const original = await Runner.run(support(5000), 'Refund my lamp.', {
  model: scriptedModel([toolCall('refund', { cents: 8900 }), 'Your refund is on its way.']),
  onApproval: () => ({ decision: 'approve', by: 'finance' }),
});
const saved = String(original.state);

const same = await replay(support(5000), saved);
console.log(`\nThe same code replays: ${same.finalOutput}\n`);

console.log('With the approval threshold raised by mistake:');
await replay(support(50_000), saved).catch((error: Error) => console.log(error.message));

const model = scriptedModel(['Votre remboursement est en route.']);
const french = await Runner.resume(support(5000, 'Answer in French.'), await fork(saved, { turn: 2 }), { model });
console.log(`\nForked at turn 2: ${french.finalOutput}`);

import { Runner } from '../../../packages/turnloop/dist/index.js';
import { storeOf, supportAgent } from '../../lib/durable-turnloop.mjs';
import { MAX_TURNS } from '../../lib/fixtures.mjs';

export async function open(job) {
  const agent = supportAgent(job.baseURL, job.tool);
  const runner = new Runner({ store: await storeOf(job), maxTurns: MAX_TURNS });
  return {
    run: async ({ id, prompt, session }) => (await runner.run(agent, prompt, { runId: id, session })).finalOutput,
    onStart: (report) => void runner.work([agent], { onInterruption: ({ kind }) => report(`paused: ${kind}`) }),
    async resume(id) {
      const { status, interruptions } = await runner.resume(agent, id);
      return status === 'completed' ? 'answered' : `paused: ${interruptions.map(({ kind }) => kind).join()}`;
    },
  };
}

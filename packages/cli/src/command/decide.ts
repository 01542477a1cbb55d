// The commands that decide for a run. None of them runs a tool: that takes the application's code.
import type { ApprovalAnswer } from 'turnloop/core';
import { configError } from 'turnloop/internal';
import { cancelRun, saveDecision } from '../decisions/save.ts';
import { count, RESUME_CALL } from '../text.ts';
import { verdictOf } from '../timeline/question.ts';
import { toneOf } from '../timeline/step.ts';
import { currentUser } from '../user.ts';
import type { Command, Invocation } from './command.ts';
import { printQuestions } from './questions.ts';
import { jsonOf, textOf } from './values.ts';

/** The id is never implied: by now, the run may be asking something that the approver has not seen. */
async function decide(invocation: Invocation, answer: ApprovalAnswer): Promise<void> {
  const { operands, flags, store, runs, out } = invocation;
  const [runId, id] = operands as [string, string];
  const by = flags.by ?? currentUser();
  const { run, standing } = await saveDecision({ store, runs, runId }, { ...answer, id, by });
  if (flags.json) return out.json(run);
  const saved = standing.by === by ? 'The decision is saved' : `It was already ${verdictOf(standing)}`;
  out.line(`${saved}. Run ${runId} is `, [toneOf(run.status), run.status], '.');
  const open = run.interruptions.length;
  if (open > 0 && 'always' in answer && answer.always) {
    out.line(`It has ${count(open, 'more question')}:`);
    await printQuestions(invocation, run);
  } else if (open > 0) out.line(`It still waits for ${count(open, 'decision')}.`);
  if (run.status !== 'ready') return;
  out.line('It goes on when a worker takes it up, or when your application, which has the tools, resumes it:');
  out.line(['strong', `  ${RESUME_CALL}`]);
}

export const approve: Command = {
  operands: ['<run>', '<id>'],
  options: ['arguments', 'always', 'by'],
  summary: 'Approve a call, as it is or with other arguments',
  example: `refund-17 i_5f2c_2 --arguments '{"order":"17","cents":4500}'`,
  run(invocation) {
    const { arguments: edit, always } = invocation.flags;
    const args = edit === undefined ? undefined : jsonOf('--arguments', edit);
    return decide(invocation, { decision: 'approve', arguments: args, always });
  },
};

export const reject: Command = {
  operands: ['<run>', '<id>'],
  options: ['reason', 'always', 'by'],
  summary: 'Reject a call',
  example: "refund-17 i_5f2c_2 --reason 'It was refunded last week.'",
  run(invocation) {
    const { reason, always } = invocation.flags;
    return decide(invocation, { decision: 'reject', reason, always });
  },
};

export const respond: Command = {
  operands: ['<run>', '<id>'],
  options: ['output', 'by'],
  summary: "Supply a call's result without running it, as after an unknown outcome",
  example: "refund-17 i_5f2c_2 --output 'The bank shows that it was paid.'",
  run(invocation) {
    const { output } = invocation.flags;
    if (output === undefined) throw configError('respond needs --output, the result to give the model.');
    return decide(invocation, { decision: 'respond', output: textOf('--output', output) });
  },
};

export const cancel: Command = {
  operands: ['<run>'],
  options: ['reason', 'by'],
  summary: 'End a run for good',
  example: "refund-17 --reason 'The customer withdrew.'",
  async run(invocation) {
    const { operands, flags, runs, out } = invocation;
    const run = await cancelRun(runs, operands[0]!, { by: flags.by ?? currentUser(), reason: flags.reason });
    if (flags.json) return out.json(run);
    out.line(`Run ${run.runId} ${run.status === 'cancelled' ? 'is cancelled' : 'is asked to stop'}.`);
    if (run.status === 'cancelled') await printQuestions(invocation, run);
  },
};

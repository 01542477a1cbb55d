// The commands that write to a run. None of them runs a tool: that takes the application's code.
import { readFileSync, statSync } from 'node:fs';
import { type ApprovalAnswer, TurnloopError } from 'turnloop/core';
import { configError, LIMITS, messageOf } from 'turnloop/internal';
import { count, RESUME_CALL } from '../text.ts';
import { toneOf } from '../timeline/step.ts';
import { currentUser } from '../user.ts';
import type { Command, Invocation } from './command.ts';

/** An option's own text or, after an `@`, that of a file. */
function textOf(option: string, value: string): string {
  if (!value.startsWith('@')) return value;
  const path = value.slice(1);
  try {
    if (statSync(path).size > LIMITS.mediaLength) throw new Error(`it has more than ${LIMITS.mediaLength} bytes`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw configError(`--${option} cannot read "${path}": ${messageOf(error)}. Name a UTF-8 file after the "@".`);
  }
}

function argumentsFrom(value: string): unknown {
  const text = textOf('arguments', value);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw configError(`--arguments is not JSON: ${messageOf(error)}. Put it in single quotes, or use @file.`);
  }
}

/** The id is never implied: by now, the run may be asking something that the approver has not seen. */
async function decide({ operands, flags, runs, out }: Invocation, answer: ApprovalAnswer): Promise<void> {
  const [runId, id] = operands as [string, string];
  const run = await runs.decide(runId, [{ ...answer, id, by: flags.by ?? currentUser() }]);
  if (flags.json) return out.json(run);
  out.line(`The decision is saved. Run ${runId} is `, [toneOf(run.status), run.status], '.');
  if (run.interruptions.length > 0) out.line(`It still waits for ${count(run.interruptions.length, 'decision')}.`);
  if (run.status !== 'ready') return;
  out.line('It goes on when your application, which has the tools, resumes it:');
  out.line(['strong', `  ${RESUME_CALL}`]);
}

export const approve: Command = {
  operands: ['<run>', '<id>'],
  options: ['arguments', 'always', 'by'],
  summary: 'Approve a call, as it is or with other arguments',
  example: `refund-17 i_5f2c_2 --arguments '{"order":"17","cents":4500}'`,
  run(invocation) {
    const { arguments: edit, always } = invocation.flags;
    const args = edit === undefined ? undefined : argumentsFrom(edit);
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
    return decide(invocation, { decision: 'respond', output: textOf('output', output) });
  },
};

export const cancel: Command = {
  operands: ['<run>'],
  options: ['reason', 'by'],
  summary: 'End a run for good',
  example: "refund-17 --reason 'The customer withdrew.'",
  async run({ operands, flags, runs, out }) {
    const run = await runs.cancel(operands[0]!, { by: flags.by ?? currentUser(), reason: flags.reason });
    if (run.status === 'completed')
      throw new TurnloopError('invalid_decision', `Run "${run.runId}" has completed, so there is nothing to cancel.`);
    if (flags.json) out.json(run);
    else out.line(`Run ${run.runId} ${run.status === 'cancelled' ? 'is cancelled' : 'is asked to stop'}.`);
  },
};

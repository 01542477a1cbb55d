// How a thread ends.
import { type Ending, savedOutputOf } from '../journal/view.ts';
import { InvalidOutputError } from '../model/errors.ts';
import { withTypesOf } from '../schema/values.ts';
import { GuardrailError } from '../util/errors.ts';
import { copyOf, toJson } from '../util/json.ts';
import { truncate } from '../wire/output.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';
import { admitMessages } from './input.ts';

const MAX_QUOTED = 4_000;

export const correctionOf = ({ problem, text }: InvalidOutputError): string =>
  `Your answer was not accepted: it ${problem}.${text && ` It was:\n${truncate(text, MAX_QUOTED)}\n`} Answer again, with only JSON that fits the schema.`;

/** Ends the thread with this output, unless a message has come that the agent has yet to answer. */
export async function recordAnswer(frame: Frame, value: unknown, output: unknown): Promise<void> {
  const { run, thread } = frame;
  frame.output = { value };
  if (!frame.isRoot || !run.journal.inbox) return frame.record({ type: 'answered', output });
  await run.inboxSlot.use(async () => {
    do {
      // Otherwise the messages make the session's next run.
      if (thread.turns < frame.maxTurns && !run.isDraining) await admitMessages(frame, 'all');
      if (thread.held.some(({ kind }) => kind === 'message')) return;
    } while (!(await run.journal.finish({ type: 'answered', output })));
  });
}

/** Ends the thread with a value that no model wrote: a tool's result, or what a workflow returned. */
export async function answerWith(frame: Frame, given: unknown): Promise<void> {
  const { value } = await guard(frame, 'output', frame.outputGuardrails, given, frame.ctx);
  await recordAnswer(frame, value, value === undefined ? undefined : toJson(value));
}

/** The step for the `ending` phase. A result that does not fit the agent's output schema goes back to the model. */
export async function endWithResult(frame: Frame, { output = '' }: Ending): Promise<void> {
  const schema = frame.agent.config.output;
  try {
    await answerWith(frame, schema ? await schema.parse(await schema.toText(output)) : copyOf(output));
  } catch (error) {
    if (error instanceof GuardrailError) {
      frame.record({ type: 'correction_added', text: 'That result was withheld from the user. Answer yourself.' });
      frame.record({ type: 'held_joined' });
    }
    if (!(error instanceof InvalidOutputError)) throw error;
    frame.record({
      type: 'correction_added',
      text: `That result cannot be the final answer: it ${error.problem}. Answer yourself.`,
    });
  }
  if (frame.thread.state.phase === 'ending') frame.record({ type: 'held_joined' });
}

/** The output of a finished thread. After a restart it is the saved one, and reading the answer again restores its types. */
export async function outputOf(frame: Frame): Promise<unknown> {
  if (frame.output) return frame.output.value;
  const { answer } = frame.thread;
  const schema = frame.agent.config.output;
  const saved = copyOf(savedOutputOf(frame.thread));
  return schema
    ? withTypesOf(saved, await schema.parse(answer ?? (await schema.toText(saved))).catch(() => undefined))
    : saved;
}

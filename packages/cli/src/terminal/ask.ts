import type { ApprovalAnswer, Interruption } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { checkEdit } from '../decisions/edit.ts';
import { readJson } from '../decisions/json.ts';
import { visibleJson } from '../text.ts';
import { canEdit } from '../timeline/question.ts';
import type { Printer } from './printer.ts';
import type { Prompter } from './prompter.ts';

async function editFrom(question: Interruption, text: string): Promise<unknown> {
  const { value, problem } = readJson(text);
  if (problem) throw new Error(`That is ${problem}.`);
  await checkEdit(question, value);
  return value;
}

/** Asks until the answer is one of the choices: nothing is approved by default. Gives nothing if the input ends. */
export async function askDecision(
  question: Interruption,
  prompter: Prompter,
  out: Printer,
): Promise<ApprovalAnswer | undefined> {
  const choices = ['yes', 'no'];
  if (question.kind === 'approval') choices.push('always');
  if (canEdit(question)) choices.push('edit');
  if (question.callId !== undefined) choices.push('respond');
  const lead = question.kind === 'unknown_outcome' ? 'It may have taken effect. Run it again?' : 'Approve?';
  const prompt = `${lead} ${choices.map((choice) => `[${choice[0]}]${choice.slice(1)}`).join(', ')}: `;

  prompter.discardTyped();
  out.question(question);
  for (;;) {
    const line = await prompter.ask(prompt);
    if (line === undefined) return undefined;
    const word = line.split(/[\s,:]/, 1)[0]!.toLowerCase();
    const rest = line.slice(word.length).replace(/^[\s,:]+/, '');
    const choice = choices.find((it) => word === it || word === it[0]);
    if (choice === 'no') return { decision: 'reject', reason: rest || undefined };
    // "Yes, but only half" is not a yes.
    if (choice === 'yes' && !rest) return { decision: 'approve' };
    if (choice === 'always' && !rest) return { decision: 'approve', always: true };
    if (choice === 'respond') {
      const output = rest || (await prompter.ask('Result for the model: '));
      if (output) return { decision: 'respond', output };
    } else if (choice === 'edit') {
      const text = rest || (await prompter.ask('Arguments: ', visibleJson(question.arguments)));
      try {
        if (text) return { decision: 'approve', arguments: await editFrom(question, text) };
      } catch (error) {
        out.line(['bad', messageOf(error)]);
      }
    } else out.line(['faint', `Type one of: ${choices.join(', ')}. A reason for the model may follow "no".`]);
  }
}

// The entries that become one line of a timeline, and change no other step.
import type { Entry, TokenUsage } from 'turnloop/core';
import { localTime } from '../text.ts';
import { field } from './question.ts';
import type { Step } from './step.ts';

export const tokensOf = ({ inputTokens, outputTokens }: TokenUsage): Step['tokens'] => ({
  input: inputTokens,
  output: outputTokens,
});

export function remarkOn(entry: Entry): (Pick<Step, 'title'> & Partial<Step>) | undefined {
  switch (entry.type) {
    case 'configured': {
      const fields = [
        ...field('instructions', entry.instructions, 'prose'),
        ...field('tools', entry.tools?.join(', ')),
      ];
      return fields.length > 0 ? { title: 'Configured', fields } : undefined;
    }
    case 'run_resumed':
      return { title: entry.attempt ? 'Taken up by a worker' : 'Resumed' };
    case 'run_released':
      return { title: 'Left for another worker' };
    case 'limits_set':
      return { title: 'Limits set', fields: [...field('turns', entry.maxTurns), ...field('budget', entry.budget)] };
    case 'summary_written':
      return { title: `Summary written by ${entry.model}`, tokens: tokensOf(entry.usage) };
    case 'attempt_discarded':
      return { title: `A response of ${entry.model} was discarded`, tokens: tokensOf(entry.usage) };
    case 'agent_kept':
      return { title: `The session stays with ${entry.agent}` };
    case 'message_dropped':
      return {
        title: `Message ${entry.id} was dropped${entry.guardrail ? ` by ${entry.guardrail}` : ''}`,
        state: 'block',
        fields: field('reason', entry.reason, 'prose'),
      };
    case 'correction_added':
      return { title: 'The model is shown its mistake', fields: field('', entry.text, 'prose') };
    case 'outcome_settled':
      return { title: 'An earlier outcome was decided', fields: field('', entry.text, 'prose') };
    case 'run_failed': {
      const { code, message, subject, retryAt } = entry;
      const fields = [
        ...field(code, message, 'prose'),
        ...field('where', subject),
        ...field('next attempt', retryAt && localTime(retryAt), 'prose'),
      ];
      return { title: 'Run stopped', state: 'failed', fields };
    }
    case 'run_cancelled': {
      const { by, reason, supersededBy } = entry;
      return {
        title: `Run cancelled${by ? ` by ${by}` : ''}`,
        fields: [...field('reason', reason, 'prose'), ...field('superseded by', supersededBy)],
      };
    }
    default:
      return undefined;
  }
}

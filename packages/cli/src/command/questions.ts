import type { Interruption, RunSummary } from 'turnloop/core';
import { hasExpired } from 'turnloop/internal';
import { Notebook } from '../inspector/notes.ts';
import { coveredText } from '../timeline/question.ts';
import type { Invocation } from './command.ts';
import { isUrl } from './store.ts';

/** Words for a command line that may be pasted into a shell. */
export const quote = (words: string[]): string =>
  words.map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');

/** A URL is left out of the command, since it may hold a password. */
function commandFor(question: Interruption, runId: string, verb: string, db: string | undefined): string {
  const where = db === undefined ? '' : isUrl(db) ? ' --db …' : ` ${quote(['--db', db])}`;
  const operands = `${quote([runId, question.id])}${where}`;
  // Approving an unknown outcome runs the call a second time, so that is not the command to offer.
  const mayHaveRun = question.kind === 'unknown_outcome' && question.callId !== undefined;
  return `turnloop ${mayHaveRun ? `respond ${operands} --output` : `${verb} ${operands}`}`;
}

/** Each open question, with what an approver must know besides, and a command that can be pasted. */
export async function printQuestions({ flags, store, runs, out }: Invocation, run: RunSummary): Promise<void> {
  if (run.interruptions.length === 0) return;
  const { questions, unread, problem } = await new Notebook(store, runs).read(run);
  for (const question of run.interruptions) {
    const { coveredBy } = questions[question.id] ?? {};
    out.question(question);
    if (coveredBy) out.line(['waiting', `  ${coveredText(coveredBy)}`]);
    if (unread !== undefined) out.line(['waiting', `  ${unread}`]);
    const command = commandFor(question, run.runId, run.status === 'cancelled' ? 'reject' : 'approve', flags.db);
    out.line([
      'faint',
      `  ${problem ?? (hasExpired(question, Date.now()) ? 'It has expired. The next resume rejects it.' : command)}`,
    ]);
    out.line();
  }
}

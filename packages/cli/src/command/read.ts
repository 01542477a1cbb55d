// The commands that only read.
import type { RunQuery, RunStatus, RunSummary } from 'turnloop/core';
import { hasExpired } from 'turnloop/internal';
import { count, localTime } from '../text.ts';
import { subjectOf } from '../timeline/question.ts';
import { brief, outline, toneOf } from '../timeline/step.ts';
import { Timeline } from '../timeline/timeline.ts';
import type { Command, Invocation } from './command.ts';
import { isUrl } from './store.ts';

/** Words for a command line that may be pasted into a shell. */
const quote = (words: string[]): string =>
  words.map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');

async function page({ flags, runs }: Invocation, query: RunQuery): Promise<{ found: RunSummary[]; next?: string }> {
  const { session, before, limit = '50' } = flags;
  const found = await runs.list({ ...query, session, before, limit: Number(limit) });
  const last = found.at(-1)?.runId;
  const hasMore = last && (await runs.list({ ...query, session, before: last, limit: 1 })).length > 0;
  if (!hasMore) return { found };
  return { found, next: `There are more. For the next page, add: ${quote(['--before', last])}` };
}

/** Each question, with a command that can be pasted. A URL is left out of it, since it may hold a password. */
function printQuestions({ flags: { db }, out }: Invocation, { runId, interruptions }: RunSummary): void {
  const where = db === undefined ? '' : isUrl(db) ? ' --db …' : ` ${quote(['--db', db])}`;
  for (const question of interruptions) {
    out.question(question);
    const operands = `${quote([runId, question.id])}${where}`;
    // Approving an unknown outcome runs the call a second time, so that is not the command to offer.
    const mayHaveRun = question.kind === 'unknown_outcome' && question.callId !== undefined;
    const command = `turnloop ${mayHaveRun ? `respond ${operands} --output` : `approve ${operands}`}`;
    out.line([
      'faint',
      `  ${hasExpired(question, Date.now()) ? 'It has expired. The next resume rejects it.' : command}`,
    ]);
    out.line();
  }
}

/** A script is told of a further page too, but not in its JSON. */
function printNext({ flags, out, err }: Invocation, next: string | undefined): void {
  if (next) (flags.json ? err : out).line(['faint', next]);
}

export const list: Command = {
  operands: [],
  options: ['status', 'session', 'limit', 'before'],
  summary: 'List runs, newest first',
  example: '--status failed',
  async run(invocation) {
    const { flags, out } = invocation;
    const { found, next } = await page(invocation, { status: flags.status as RunStatus | undefined });
    if (flags.json) out.json(found);
    else if (found.length === 0) out.line('No runs.');
    else {
      out.table(
        ['RUN', 'AGENT', 'STATUS', 'STARTED', 'WAITING ON'],
        found.map(({ runId, agent, status, createdAt, interruptions: [first, ...others] }) => [
          runId,
          agent,
          [toneOf(status), status],
          localTime(createdAt),
          first ? `${subjectOf(first)}${others.length > 0 ? ` and ${others.length} more` : ''}` : '',
        ]),
      );
    }
    printNext(invocation, next);
  },
};

export const pending: Command = {
  operands: [],
  options: ['session', 'limit', 'before'],
  summary: 'List what waits for a decision',
  example: '--json',
  async run(invocation) {
    const { flags, out } = invocation;
    const { found, next } = await page(invocation, { pending: true });
    if (flags.json)
      out.json(found.flatMap(({ runId, interruptions }) => interruptions.map((it) => ({ ...it, runId }))));
    else if (found.length === 0) out.line('Nothing waits for a decision.');
    else for (const run of found) printQuestions(invocation, run);
    printNext(invocation, next);
  },
};

export const show: Command = {
  operands: ['<run>'],
  options: ['full'],
  summary: 'Show a run as a timeline',
  example: 'refund-17 --full',
  async run(invocation) {
    const { operands, flags, runs, out } = invocation;
    const { overview, steps, images } = new Timeline((await runs.state(operands[0]!)).entries);
    if (flags.json) return out.json({ ...overview, steps, images });
    const { runId, agent, status, createdAt, session, metadata, usage, toolCalls } = overview;
    const totals = [count(usage.requests, 'request'), count(toolCalls, 'tool call'), count(usage.totalTokens, 'token')];
    out.line(['strong', runId], `  ${agent}  `, [toneOf(status), status]);
    out.line(['faint', [localTime(createdAt), ...totals].join(' · ')]);
    for (const [key, value] of Object.entries({ ...metadata, ...(session && { session }) }))
      out.line(['faint', `${key}: ${value}`]);
    out.line();
    const shown = flags.full ? steps : steps.map(brief);
    for (const [step, depth] of outline(shown))
      out.step(step, '    '.repeat(depth), `${localTime(step.at).slice(11)}  `);
    if (shown.some(({ fields }) => fields.some((field) => field.omitted)))
      out.line(['faint', 'Long texts are shortened. Add --full to see them whole.']);
    if (overview.interruptions.length > 0) out.line();
    printQuestions(invocation, overview);
  },
};

export const exportRun: Command = {
  operands: ['<run>'],
  options: [],
  summary: "Print a run's whole journal, as RunState.fromString reads it",
  example: 'refund-17 > refund-17.json',
  run: async ({ operands, runs, out }) => out.json(await runs.state(operands[0]!)),
};

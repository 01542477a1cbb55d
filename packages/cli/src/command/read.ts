// The commands that only read.
import type { RunSummary } from 'turnloop/core';
import { queryOf } from '../filters.ts';
import { decisionsIn, postsFor, unreadIn } from '../posts.ts';
import { count, localDate, localTime, money } from '../text.ts';
import { subjectOf, waitText } from '../timeline/question.ts';
import { brief, briefField, outline, stateOf, toneOf } from '../timeline/step.ts';
import { Timeline, withNews } from '../timeline/timeline.ts';
import { troubleOf } from '../timeline/trouble.ts';
import type { Command, Invocation, OptionName } from './command.ts';
import { printQuestions, quote } from './questions.ts';

const FILTERS: OptionName[] = ['session', 'agent', 'metadata', 'updated-before', 'waiting-for', 'limit', 'before'];

async function page({ flags, runs }: Invocation, pending?: true): Promise<{ found: RunSummary[]; next?: string }> {
  const { before, limit = '50' } = flags;
  const query = { ...queryOf(flags, '--'), pending };
  const found = await runs.list({ ...query, before, limit: Number(limit) });
  const last = found.at(-1)?.runId;
  const hasMore = last && (await runs.list({ ...query, before: last, limit: 1 })).length > 0;
  if (!hasMore) return { found };
  return { found, next: `There are more. For the next page, add: ${quote(['--before', last])}` };
}

function printTable(found: RunSummary[], { out }: Invocation): void {
  // A store whose runner has no prices would only show an empty column.
  const ifPriced = (cell: string): string[] => (found.some(({ cost }) => cost !== undefined) ? [cell] : []);
  out.table(
    ['RUN', 'AGENT', 'STATUS', 'STARTED', ...ifPriced('COST'), 'WAITING ON'],
    found.map((run) => {
      const [first = '', ...others] = [...run.interruptions.map(subjectOf), ...(run.waits ?? []).map(waitText)];
      return [
        run.runId,
        run.agent,
        [toneOf(stateOf(run)), stateOf(run)],
        localTime(run.createdAt),
        ...ifPriced(run.cost === undefined ? 'unknown' : money(run.cost)),
        others.length > 0 ? `${first} and ${others.length} more` : first,
      ];
    }),
  );
}

/** A script is told of a further page too, but not in its JSON. */
function printNext({ flags, out, err }: Invocation, next: string | undefined): void {
  if (next) (flags.json ? err : out).line(['faint', next]);
}

export const list: Command = {
  operands: [],
  options: ['status', ...FILTERS],
  summary: 'List runs, newest first',
  example: '--status failed',
  async run(invocation) {
    const { flags, out } = invocation;
    const { found, next } = await page(invocation);
    if (flags.json) out.json(found);
    else if (found.length === 0) out.line('No runs.');
    else printTable(found, invocation);
    printNext(invocation, next);
  },
};

export const pending: Command = {
  operands: [],
  options: FILTERS,
  summary: 'List what waits for a decision',
  example: '--json',
  async run(invocation) {
    const { flags, out } = invocation;
    const { found, next } = await page(invocation, true);
    if (flags.json)
      out.json(found.flatMap(({ runId, interruptions }) => interruptions.map((it) => ({ ...it, runId }))));
    else if (found.length === 0) out.line('Nothing waits for a decision.');
    else for (const run of found) await printQuestions(invocation, run);
    printNext(invocation, next);
  },
};

export const show: Command = {
  operands: ['<run>'],
  options: ['full'],
  summary: 'Show a run as a timeline',
  example: 'refund-17 --full',
  async run(invocation) {
    const { operands, flags, store, runs, out } = invocation;
    const summary = await runs.get(operands[0]!);
    const posts = await postsFor(store, summary);
    const { overview: saved, steps, images } = new Timeline((await runs.state(summary.runId)).entries);
    const decided = decisionsIn(posts).map(({ id }) => id);
    const overview = {
      ...withNews(saved, summary),
      interruptions: saved.interruptions.filter(({ id }) => !decided.includes(id)),
    };
    const unread = unreadIn(posts);
    if (flags.json) return out.json({ ...overview, steps, images, unread });
    const { runId, agent, createdAt, session, metadata, usage, toolCalls, cost, waits = [] } = overview;
    const totals = [count(usage.requests, 'request'), count(toolCalls, 'tool call'), count(usage.totalTokens, 'token')];
    if (cost !== undefined) totals.push(`cost ${money(cost)}`);
    out.line(['strong', runId], `  ${agent}  `, [toneOf(stateOf(overview)), stateOf(overview)]);
    out.line(['faint', [localTime(createdAt), ...totals].join(' · ')]);
    for (const [key, value] of Object.entries({ ...metadata, ...(session && { session }) }))
      out.line(['faint', `${key}: ${value}`]);
    const trouble = troubleOf(overview, steps);
    if (trouble) out.line(['bad', `${trouble.title}. `], trouble.detail);
    for (const wait of waits) out.line(['waiting', `Waiting for ${waitText(wait)}.`]);
    out.line();
    const shown = flags.full ? steps : steps.map(brief);
    let day = localDate(createdAt);
    for (const [step, depth] of outline(shown)) {
      if (localDate(step.at) !== day) out.line(['strong', (day = localDate(step.at))]);
      out.step(step, '    '.repeat(depth), `${localTime(step.at).slice(11)}  `);
    }
    for (const { title, fields } of unread) {
      out.line(['waiting', title]);
      out.fields(flags.full ? fields : fields.map(briefField), '  ');
    }
    if (shown.some(({ fields }) => fields.some((field) => field.omitted)))
      out.line(['faint', 'Long texts are shortened. Add --full to see them whole.']);
    if (overview.interruptions.length > 0) out.line();
    await printQuestions(invocation, overview);
  },
};

export const exportRun: Command = {
  operands: ['<run>'],
  options: [],
  summary: "Print a run's whole journal, as RunState.fromString reads it",
  example: 'refund-17 > refund-17.json',
  run: async ({ operands, runs, out }) => out.json(await runs.state(operands[0]!)),
};

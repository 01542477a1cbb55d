// The commands for a service: messages, signals and pruning. A worker does what follows from them.
import type { Runs, RunStore, RunSummary, SendOptions } from 'turnloop/core';
import { configError } from 'turnloop/internal';
import { instantOf, labelsOf } from '../filters.ts';
import { postsFor } from '../posts.ts';
import { startsWorkflow } from '../summary.ts';
import { count, localTime } from '../text.ts';
import type { Command } from './command.ts';
import { jsonOf, textOf } from './values.ts';

/** A run that has yet to begin does not show it, but its message may, or the run before it. */
async function isWorkflow(runs: Runs, store: RunStore, latest: RunSummary): Promise<boolean> {
  const { session, agent } = latest;
  const posts = await postsFor(store, latest);
  for (const { runId } of await runs.list({ session, agent, limit: 2 })) {
    const { entries } = await runs.state(runId);
    if (entries.some(startsWorkflow)) return true;
    if (entries.some(({ type }) => type === 'model_responded')) return false;
  }
  return posts.some(
    ({ kind, subject, body }) =>
      kind === 'message' && subject === agent && (JSON.parse(body) as { alone?: true }).alone,
  );
}

export const send: Command = {
  operands: ['<session>', '<text|@file>'],
  options: ['agent', 'mode', 'id', 'metadata'],
  help: {
    agent: { help: "The agent, if the message starts a run. Default: that of the session's latest run" },
    metadata: { help: "A label, if the message starts a run. Default: those of the session's latest run" },
  },
  summary: 'Send a message to a session, whether its run is at work, paused or over',
  example: "chat-17 'Make that two.' --agent support",
  async run({ operands, flags, runs, store, out }) {
    const [session, text] = operands as [string, string];
    const [latest] = await runs.list({ session, limit: 1 });
    const agent = flags.agent ?? latest?.agent;
    if (agent === undefined)
      throw configError(`Session "${session}" has no run yet. Check its name, or start it with --agent <name>.`);
    if (latest && flags.agent === undefined && (await isWorkflow(runs, store, latest)))
      throw configError(
        `"${agent}" is a workflow, which reads no messages. Send it a signal, or add --agent to start another run.`,
      );
    // A new session cannot tell that its store is encrypted, but reading any other run fails if it is.
    const [other] = latest ? [] : await runs.list({ limit: 1 });
    if (other) await runs.state(other.runId);
    const { id } = await runs.send(session, textOf('The message', text), {
      agent,
      id: flags.id,
      mode: flags.mode as SendOptions['mode'],
      metadata: labelsOf('--metadata', flags.metadata),
    });
    if (flags.json) out.json({ id });
    else out.line(`Message ${id} is saved. A worker delivers it.`);
  },
};

export const signal: Command = {
  operands: ['<run>', '<key>', '[json|@file]'],
  options: ['id'],
  summary: 'Send a signal, whose value becomes the result of the call that waits for it',
  example: `return-88 parcel:88 '{"delivered":true}'`,
  async run({ operands, flags, runs, out }) {
    const [runId, key, value = 'null'] = operands as [string, string, string?];
    const before = await runs.get(runId);
    await runs.signal(runId, key, jsonOf('The value', value), { id: flags.id });
    if (flags.json) return out.json(await runs.get(runId));
    const isAwaited = before.waits?.some((wait) => wait.key === key);
    out.line(
      `The signal is saved.${isAwaited ? '' : ` Run ${runId} does not wait for "${key}" now, so it is kept until it does.`}`,
    );
  },
};

export const prune: Command = {
  operands: [],
  options: ['before'],
  help: { before: { value: '<time>', help: 'Required: a date, a time, or an age such as 30d' } },
  summary: 'Delete the completed and cancelled runs that were last updated before a time',
  example: '--before 30d',
  async run({ flags, runs, out }) {
    if (flags.before === undefined)
      throw configError('prune needs --before, such as --before 30d or --before 2026-01-31.');
    const before = instantOf('--before', flags.before);
    const { deleted } = await runs.prune({ before });
    if (flags.json) out.json({ deleted });
    else out.line(`Deleted ${count(deleted, 'run')}, last updated before ${localTime(before)}.`);
  },
};

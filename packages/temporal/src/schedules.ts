// Temporal keeps a schedule's name and times. What its runs begin with is content, so that stays in the store.
import type { Client } from '@temporalio/client';
import { type Post, type Runner, type RunStore, type Schedule, TurnloopError } from 'turnloop/core';
import { checkSchedules, configError, coreOf, inStore, LIMITS, needServiceStore } from 'turnloop/internal';
import { MAX_FIRING_DELAY_MS, SCHEDULE_WORKFLOW, type ScheduleInput } from './protocol.ts';
import { isNotFound, type Placement, temporalError } from './starting.ts';

/** What each run of a schedule begins with. */
interface Template {
  agent: string;
  input: unknown;
  metadata?: Record<string, string> | undefined;
}

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const scheduleIdOf = (name: string): string => `turnloop:schedule:${name}`;
/** No guardrail has seen a template, so it waits in an inbox, as a message that is addressed to no agent. */
const inboxOf = (name: string): string => `session:${scheduleIdOf(name)}`;
const storeOf = (runner: Runner): Required<RunStore> => needServiceStore(coreOf(runner).storage.store!, 'A schedule');

async function saveTemplate(runner: Runner, name: string, template: Template): Promise<void> {
  const store = storeOf(runner);
  const body = JSON.stringify(template);
  if (body.length > LIMITS.messageLength)
    throw new TurnloopError(
      'limit_exceeded',
      `The input of schedule "${name}" can have at most ${LIMITS.messageLength} characters. Pass a reference to it.`,
    );
  const key = inboxOf(name);
  const { metadata } = template;
  const post: Post = { id: crypto.randomUUID(), kind: 'message', subject: key, metadata, at: Date.now(), body };
  await inStore(async () => {
    // One that cannot be read, as after the loss of its key, is replaced like any other.
    const saved = await store.readInbox(key, []).catch(() => []);
    if (saved.at(-1)?.body === body) return;
    await store.deleteInbox(key);
    await store.post(key, [post], LIMITS.inboxLength);
  });
}

export async function readTemplate(runner: Runner, name: string): Promise<Template> {
  const post = (await inStore(() => storeOf(runner).readInbox(inboxOf(name), []))).at(-1);
  if (post) return JSON.parse(post.body) as Template;
  // The code is a transient one, since a template is absent for a moment while it is being replaced.
  throw new TurnloopError(
    'agent_missing',
    `The store has no agent or input for schedule "${name}". Call schedule() again, on the workers' store.`,
  );
}

/** The same times in Temporal's dialect. Where cron fires on either day field, Temporal would ask for both. */
function expressionsOf(cron: string): string[] {
  const [minute, hour, day, month, weekday] = cron.trim().toLowerCase().split(/\s+/);
  // Sunday is 0, except where it ends a range.
  const weekdays = weekday!
    .replaceAll(/(?<!\bsun)-sun/g, '-7')
    .replaceAll(/[a-z]+/g, (it) => String(WEEKDAYS.indexOf(it)));
  const on = (days: string, daysOfWeek: string): string => [minute, hour, days, month, daysOfWeek].join(' ');
  return day === '*' || weekday === '*' ? [on(day!, weekdays)] : [on(day!, '*'), on('*', weekdays)];
}

export async function saveSchedule(
  runner: Runner,
  client: Client,
  { taskQueue, ...timing }: Placement,
  schedule: Schedule,
): Promise<void> {
  checkSchedules([schedule]);
  const { name, cron, timeZone = 'UTC', agent, input, metadata } = schedule;
  const { Cron } = await import('croner');
  if (!new Cron(cron.trim(), { timezone: timeZone }).nextRun())
    throw configError(`Schedule "${name}" never fires. Correct its cron expression.`);
  await saveTemplate(runner, name, { agent: typeof agent === 'string' ? agent : agent.name, input, metadata });

  const scheduleId = scheduleIdOf(name);
  const args: [ScheduleInput] = [{ name, ...timing }];
  const definition = {
    // JavaScript takes a zone's name in any case, and Temporal only as it is spelt.
    spec: {
      cronExpressions: expressionsOf(cron),
      timezone: new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone,
    },
    action: { type: 'startWorkflow', workflowType: SCHEDULE_WORKFLOW, workflowId: scheduleId, taskQueue, args },
    policies: { overlap: 'ALLOW_ALL', catchupWindow: MAX_FIRING_DELAY_MS },
  } as const;
  try {
    await client.schedule.create({ scheduleId, ...definition }).catch((error: unknown) => {
      if ((error as Error).name !== 'ScheduleAlreadyRunning') throw error;
      // A schedule that an operator has paused stays paused.
      return client.schedule.getHandle(scheduleId).update(({ state }) => ({ ...definition, state }));
    });
  } catch (error) {
    throw temporalError(error, `Call schedule() again for "${name}".`);
  }
}

export async function deleteSchedule(runner: Runner, client: Client, name: string): Promise<void> {
  const store = storeOf(runner);
  try {
    await client.schedule.getHandle(scheduleIdOf(name)).delete();
  } catch (error) {
    if (!isNotFound(error)) throw temporalError(error, `Call unschedule() again for "${name}".`);
  }
  await inStore(() => store.deleteInbox(inboxOf(name)));
}

// What makes the comparison fair, and where it is not:
// - The mock answers at once. A real model hides most of these times, and a remote database makes statements cost more.
// - Part of the peers' CPU is their model client, not their durability. Each streams or not as it does by default, and
//   keeps its default pool size.
// - DBOS is on version 4, which its middleware for `ai` requires. That middleware saves the body of each request.
// - pi-durable runs SQLite with `synchronous = NORMAL`, so its match is `turnloop-sqlite-normal`. It has one writing
//   process, and keeps a conversation in memory between messages.
// - LangGraph keeps every checkpoint, which also lets it go back to any step.
// - Mastra's in-process durable agent is a beta, and its manual names Inngest for production. A sample takes minutes.
export const CONTESTANTS = [
  'turnloop-pg',
  'dbos',
  'langgraph',
  'floor',
  'turnloop-sqlite',
  'turnloop-sqlite-normal',
  'pi-sqlite',
];

/** It is measured only when it is named. */
export const MASTRA = 'mastra';

export async function openContestant(job, tool) {
  const { open } = await import(`./adapters/${job.contestant.replace(/^turnloop-.*/, 'turnloop')}.mjs`);
  return open({ ...job, tool });
}

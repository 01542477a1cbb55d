import { type AnyAgent, checkAgent } from '../agent/agent.ts';
import type { Host } from '../engine/execution.ts';
import type { LiveOptions, SharedOptions } from '../engine/options.ts';
import type { Storage } from '../store/open.ts';
import { inStore, type RunQuery, type RunStore, type StoredSummary } from '../store/store.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is } from '../util/options.ts';

/** What a runner's methods, its workers and Temporal's share. */
export interface RunnerCore {
  storage: Storage;
  host: Host;
  defaults: SharedOptions;
}

export function optionsOver<Options extends LiveOptions>({ defaults }: RunnerCore, given: Options): Options {
  const options = { ...defaults } as Options;
  for (const key in given) if (given[key] !== undefined) options[key] = given[key];
  if (defaults.middleware && given.middleware) options.middleware = [...defaults.middleware, ...given.middleware];
  if (defaults.budget && given.budget) options.budget = { ...defaults.budget, ...given.budget };
  return options;
}

export function checkAgents(agents: readonly AnyAgent[], where: string): AnyAgent[] {
  checkOptions(where, { agents }, { agents: is.list }, ['agents']);
  return agents.map((agent) => checkAgent(agent, where));
}

/** The agent with this name, now or formerly. */
export const agentNamed = (agents: readonly AnyAgent[], name: string): AnyAgent | undefined =>
  agents.find((agent) => agent.name === name) ?? agents.find(({ config }) => config.formerNames.includes(name));

/** These agents, and then those that they hand off to. A session that stays with one of those starts its runs with it. */
export const withTeams = (agents: readonly AnyAgent[]): AnyAgent[] => [
  ...new Set([...agents, ...agents.flatMap((it) => [...it.team.values()])]),
];

/** Every run that a query finds, oldest first. */
export async function listAll(store: RunStore, query: RunQuery): Promise<StoredSummary[]> {
  const all: StoredSummary[] = [];
  for (;;) {
    const page = await inStore(() => store.list({ ...query, before: all.at(-1)?.runId, limit: LIMITS.pageSize }));
    all.push(...page);
    if (page.length < LIMITS.pageSize) return all.reverse();
  }
}

// turnloop's store and agent, for the benchmarks that have a database.
import { z } from 'zod';
import { Agent, functionTool, openaiResponses } from '../../packages/turnloop/dist/index.js';
import { API_KEY, INSTRUCTIONS, MODEL } from './fixtures.mjs';

/**
 * `turnloop-sqlite` has the default, `synchronous: 'full'`. `turnloop-sqlite-normal` makes the same promise as
 * pi-durable: a commit survives a killed process, but perhaps not a power cut.
 */
export async function storeOf({ contestant, databaseUrl, file }) {
  if (databaseUrl) return (await import('../../packages/postgres/dist/index.js')).postgresStore(databaseUrl);
  const { sqliteStore } = await import('../../packages/sqlite/dist/index.js');
  return sqliteStore(file, contestant.endsWith('-normal') ? { synchronous: 'normal' } : {});
}

/** Its tools keep the default, `sideEffects: 'unsafe'`. */
export const supportAgent = (baseURL, ...tools) =>
  Agent.builder('support')
    .model(openaiResponses(MODEL, { baseURL, apiKey: API_KEY }))
    .instructions(INSTRUCTIONS)
    .modelSettings({ store: false })
    .tool(...tools.map((tool) => functionTool({ ...tool, parameters: z.object({ order: z.string() }) })))
    .build();

export type { PostgresPool } from './database.ts';
export { type PostgresOptions, type PostgresStore, postgresStore } from './store.ts';

export { type SqliteOptions, type SqliteStore, sqliteStore } from './store.ts';

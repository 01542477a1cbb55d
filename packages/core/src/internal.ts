// What turnloop's own packages share. It is not public API, and may change in any release.
export * from './internal/machinery.ts';
export * from './internal/plumbing.ts';

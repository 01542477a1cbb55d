export * from 'turnloop/core';
export * from 'turnloop/openai';
export { Runner } from './runner.ts';

#!/usr/bin/env node
import { main } from './command/main.ts';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') console.error(`turnloop: The output could not be written: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : 1);
});
// Node 22 warns that its SQLite is experimental, in the middle of the errors that scripts read as JSON.
const printers = process.listeners('warning');
process.removeAllListeners('warning').on('warning', (warning) => {
  if (!warning.message.startsWith('SQLite is an experimental')) for (const print of printers) print(warning);
});
process.exitCode = await main(process.argv.slice(2));

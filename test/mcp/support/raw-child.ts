// The server of raw.ts, on stdio.
import { createInterface } from 'node:readline';
import { answerTo } from './raw-answers.ts';

const [onDiscover, result] = process.argv.slice(2);

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.method === 'server/discover' && onDiscover === 'exit') process.exit(1);
  if (message.id !== undefined) console.log(answerTo(message, result).replaceAll('\n', ''));
}

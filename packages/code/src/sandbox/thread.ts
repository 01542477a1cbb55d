// The entry point of a worker thread that holds sandboxes.
import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { Interpreter } from './interpreter.ts';
import type { ThreadReply, ThreadRequest } from './protocol.ts';

const port = parentPort!;
const interpreters = new Map<number, Interpreter>();
/** Made ahead, so that a program does not wait for it. */
let spare: Interpreter | undefined = await Interpreter.create();

for await (const [request] of on(port, 'message')) {
  const { id, advance } = request as ThreadRequest;
  if (!advance) {
    interpreters.delete(id);
    spare ??= await Interpreter.create();
    continue;
  }
  if ('program' in advance) {
    interpreters.set(id, spare ?? (await Interpreter.create()));
    spare = undefined;
  }
  port.postMessage({ id, progress: interpreters.get(id)!.advance(advance) } satisfies ThreadReply);
}

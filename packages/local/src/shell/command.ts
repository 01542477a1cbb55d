// Runs one command to its end.
import type { ShellResult } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { startOf } from '../text.ts';
import { Capture, share } from './capture.ts';
import type { Host } from './host.ts';
import { type StreamName, within } from './job.ts';

type Report = (stream: StreamName, text: string) => void;

interface CommandOptions {
  timeoutMs: number;
  maxOutputLength: number;
  signal: AbortSignal | undefined;
  report: Report;
}

/** Output that comes within this time makes one event, so that a command that prints byte by byte makes few. */
const BATCH_MS = 50;

/** Passes output on in batches, and up to a limit. */
function batched(report: Report): { add: Report; flush: () => void } {
  const waiting: { stream: StreamName; text: string }[] = [];
  let room: number = LIMITS.streamedLength;
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    timer = undefined;
    for (const { stream, text } of waiting.splice(0)) report(stream, text);
  };
  const add: Report = (stream, text) => {
    if (room < 0) return;
    const kept = text.length <= room ? text : `${startOf(text, room)}\n[truncated: no more output is streamed]\n`;
    room -= text.length;
    const last = waiting.at(-1);
    if (last?.stream === stream) last.text += kept;
    else waiting.push({ stream, text: kept });
    timer ??= setTimeout(flush, BATCH_MS);
  };
  return { add, flush };
}

export async function runCommand(host: Host, command: string, options: CommandOptions): Promise<ShellResult> {
  const { timeoutMs, maxOutputLength, signal, report } = options;
  signal?.throwIfAborted();
  const output = { stdout: new Capture(maxOutputLength), stderr: new Capture(maxOutputLength) };
  const progress = batched(report);
  const job = await host.start(command, {
    onOutput(stream, text) {
      output[stream].add(text);
      progress.add(stream, text);
    },
  });
  await within(timeoutMs, job.ended, signal);
  await job.kill();
  const code = await job.ended;
  progress.flush();
  signal?.throwIfAborted();
  if (code === undefined) host.checkOpen('The command was killed, and may have done part of its work.');
  const outcome: ShellResult['outcome'] = code === undefined ? { type: 'timeout' } : { type: 'exit', exit_code: code };
  return { ...share(output.stdout, output.stderr, maxOutputLength), outcome };
}

// The long-lived processes of a shell, by id.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ToolContext, ToolError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { quoted } from '../text.ts';
import { Capture } from './capture.ts';
import type { Host } from './host.ts';
import { type Job, within } from './job.ts';

/** What the model is told of a process. */
export interface ProcessReport {
  id: string;
  status: 'running' | 'exited' | 'stopped';
  exitCode?: number | undefined;
  /** Both streams, as far as the last report did not have them. */
  output: string;
}

/** Output tends to come in bursts. A report waits this long for the rest of one. */
const BURST_MS = 100;

export class BackgroundProcess {
  /** Random, so that an id from before a restart never names a new process. */
  readonly id = `p${randomBytes(6).toString('hex')}`;
  readonly command: string;
  readonly job: Promise<Job>;
  status: ProcessReport['status'] = 'running';
  #exitCode: number | undefined;
  readonly #maxOutputLength: number;
  #unread: Capture;
  #printed = Promise.withResolvers<void>();
  /** What the latest report handed over. A call runs again if its run stopped before the result was saved. */
  #handed: { callId: string; signal: AbortSignal; output: string } | undefined;

  constructor(host: Host, command: string) {
    this.command = command;
    this.#maxOutputLength = host.options.maxOutputLength;
    this.#unread = new Capture(this.#maxOutputLength);
    const onOutput = (_stream: string, text: string): void => {
      this.#unread.add(text);
      this.#printed.resolve();
    };
    const onEnd = (code: number | undefined): void => {
      this.status = code === undefined ? 'stopped' : 'exited';
      this.#exitCode = code;
      this.#printed.resolve();
    };
    this.job = host.start(command, { background: true, onOutput });
    this.job.then((job) => job.ended.then(onEnd)).catch(() => onEnd(undefined));
  }

  /** Waits up to `waitMs` for output, and hands it over. An abort leaves it for the next report. */
  async report(waitMs: number, { callId, signal }: Pick<ToolContext, 'callId' | 'signal'>): Promise<ProcessReport> {
    // Under the same signal it is middleware that asks again, and that has had the output.
    const again = this.#handed?.callId === callId && this.#handed.signal !== signal ? this.#handed.output : '';
    if (this.status === 'running' && waitMs > 0 && !again) {
      await within(waitMs, this.#printed.promise, signal);
      if (this.status === 'running' && this.#unread.length > 0) await sleep(BURST_MS);
    }
    if (waitMs > 0) signal.throwIfAborted();
    const output = again + this.#unread.text(this.#maxOutputLength);
    this.#handed = { callId, signal, output };
    if (this.#unread.length > 0) {
      this.#unread = new Capture(this.#maxOutputLength);
      this.#printed = Promise.withResolvers();
    }
    return { id: this.id, status: this.status, exitCode: this.#exitCode, output };
  }

  async write(text: string, end: boolean): Promise<void> {
    const input = (await this.job).input!;
    if (this.status !== 'running')
      throw new ToolError(
        `Process ${this.id} has ${this.status}, so nothing was written. Read it for its last output.`,
      );
    if (!input.writable) throw new ToolError(`The input of process ${this.id} is closed, so nothing was written.`);
    if (input.writableLength + Buffer.byteLength(text) > LIMITS.processInputBytes) {
      throw new ToolError(
        `Nothing was written: at most ${LIMITS.processInputBytes} bytes can wait for a process to read them. Send less, or wait.`,
      );
    }
    if (end) input.end(text);
    else input.write(text);
  }
}

export class Processes {
  readonly #host: Host;
  readonly #all = new Map<string, BackgroundProcess>();

  constructor(host: Host) {
    this.#host = host;
  }

  find(id: string): BackgroundProcess | undefined {
    return this.#all.get(id);
  }

  get(id: string): BackgroundProcess {
    const found = this.find(id);
    if (found) return found;
    throw new ToolError(
      `Process ${quoted(id)} is gone, or never existed. Processes do not survive a restart of the application. Start it again if you still need it.`,
    );
  }

  async start(command: string, maxRunning: number): Promise<BackgroundProcess> {
    this.#host.checkCommands([command]);
    const all = [...this.#all.values()];
    const running = all.filter(({ status }) => status === 'running');
    if (running.length >= maxRunning) {
      const list = running.map((it) => `${it.id} (${quoted(it.command)})`).join(', ');
      throw new ToolError(`At most ${maxRunning} processes can run at once. Stop one of these first: ${list}.`);
    }
    const ended = all.filter(({ status }) => status !== 'running');
    for (const { id } of ended.slice(0, -LIMITS.endedProcesses)) this.#all.delete(id);
    // It counts from now on, so that calls in parallel cannot pass the cap together.
    const started = new BackgroundProcess(this.#host, command);
    this.#all.set(started.id, started);
    await started.job;
    return started;
  }
}

// One run of a model's code, from its top to its end or to a pause. The core makes each of its calls a durable step.
import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { type LocalTool, type ToolContext, ToolError, TurnloopError } from 'turnloop/core';
import {
  LIMITS,
  qualifiedName,
  type SavedStep,
  type Script,
  type ScriptHost,
  type StepResult,
} from 'turnloop/internal';
import type { Members } from './members.ts';
import {
  describeCall,
  describeEnding,
  failureReport,
  isMedia,
  type Limits,
  successReport,
  TOTAL_ARGUMENTS_LENGTH,
} from './report.ts';
import { openSandbox, type Sandbox } from './sandbox/pool.ts';
import type { Delivery, Program, Progress, ToolPath } from './sandbox/protocol.ts';
import { disabledTool, missingTool, splitName } from './stand-ins.ts';

type ToolCall = Progress['calls'][number];

/** Work that was once done in time may take this much longer when it is done again, on a slower or busier machine. */
const replayTimeFor = (timeoutMs: number): number => 60_000 + 10 * timeoutMs;
const MAX_ADVANCE_MS = 2 ** 31 - 1;

/** What `replay` adds to the call's context, so that the code has the random numbers and clock that it had then. */
interface Recording {
  callId: string;
  startedAt: number | undefined;
  finishedAt(step: string): number | undefined;
}

const stepNameOf = (call: number): string => `call ${call}`;

/** The code cannot go on. The calls that it has started may still be running. */
export class CodeFailure extends ToolError {}

export class CodeScript implements Script {
  readonly #code: string;
  readonly #callId: string;
  readonly #recording: Recording | undefined;
  readonly #members: Members;
  readonly #enabled: ReadonlySet<LocalTool>;
  readonly #limits: Limits;
  readonly #outcome = Promise.withResolvers<unknown>();
  readonly #calls: ToolCall[] = [];
  readonly #logs: string[] = [];
  readonly #problems = new Map<number, string>();
  /** The calls that ended after the code had returned. */
  readonly #late: number[] = [];
  /** The images and files that tools gave, as JSON. */
  readonly #media = new Set<string>();
  #host!: ScriptHost;
  #sandbox: Sandbox | undefined;
  /** The calls of earlier runs of this code. Until it has made them all again, it is replaying. */
  #saved: SavedStep[] = [];
  #working: Promise<void> = Promise.resolve();
  #returned: { json?: string | undefined } | undefined;
  #unanswered = 0;
  #now = 0;
  #spentMs = 0;
  #replayedMs = 0;

  constructor(code: string, ctx: ToolContext & { recording?: Recording }, members: Members, limits: Limits) {
    this.#code = code;
    this.#callId = ctx.recording?.callId ?? ctx.callId;
    this.#recording = ctx.recording;
    this.#members = members;
    this.#enabled = new Set(members.enabled);
    this.#limits = limits;
  }

  run(host: ScriptHost): Promise<unknown> {
    this.#host = host;
    this.#saved = host.savedSteps();
    this.#now = this.#recording?.startedAt ?? host.startedAt;
    this.#sandbox = openSandbox();
    const hash = createHash('sha256').update(this.#callId).digest();
    this.#enqueue({
      program: {
        code: this.#code,
        tools: this.#paths(),
        seed: [0, 4, 8, 12].map((offset) => hash.readInt32LE(offset)),
        memoryBytes: this.#limits.memoryBytes,
        maxCalls: Math.max(this.#limits.maxCalls, this.#saved.length),
        maxDepth: LIMITS.jsonDepth,
        argumentsLength: LIMITS.argumentsLength,
        totalArgumentsLength: TOTAL_ARGUMENTS_LENGTH,
      },
    });
    return this.#outcome.promise;
  }

  /** A result reaches us, and our outcome reaches the host, by promise callbacks. Each wait lets those run. */
  async idle(): Promise<void> {
    await setImmediate();
    await this.#working;
    await setImmediate();
  }

  close(): void {
    this.#sandbox?.close();
    this.#sandbox = undefined;
  }

  /** What the model is told of a failure. Only once the host is done with the script is it known which calls ran. */
  explain({ message }: CodeFailure): string {
    return failureReport(message, this.#host.savedSteps(), this.#logs, this.#members.byName);
  }

  /** A tool that has gone since the code called it is still there to give its saved result. */
  #paths(): ToolPath[] {
    const { byName } = this.#members;
    return [...new Set([...byName.keys(), ...this.#saved.map((step) => step.tool)])].map((name) => {
      const tool = byName.get(name);
      return { ...splitName(name), isListed: tool ? this.#enabled.has(tool) && qualifiedName(tool) === name : true };
    });
  }

  #enqueue(input: { program: Program } | { delivery: string }): void {
    this.#working = this.#working.then(() => this.#advance(input)).catch((error: unknown) => this.#fail(error));
  }

  #fail(error: unknown): void {
    this.close();
    this.#outcome.reject(error);
  }

  async #advance(input: { program: Program } | { delivery: string }): Promise<void> {
    const { timeoutMs } = this.#limits;
    const isReplay = this.#calls.length < this.#saved.length;
    const timeLeft = isReplay ? replayTimeFor(timeoutMs) - this.#replayedMs : timeoutMs - this.#spentMs;
    const progress = await this.#sandbox?.advance({
      ...input,
      now: this.#now,
      timeoutMs: Math.min(timeLeft, MAX_ADVANCE_MS),
    });
    if (!progress || !this.#sandbox) return;
    if ('delivery' in input) this.#unanswered--;
    if (isReplay) this.#replayedMs += progress.elapsedMs;
    else this.#spentMs += progress.elapsedMs;
    for (const line of progress.logs) this.#logs.push(line);

    const { ending, calls, ignored } = progress;
    if (ending?.kind === 'limit' && (ending.limit === 'time' || ending.limit === 'memory') && isReplay) {
      const message = `Code that had paused ran out of ${ending.limit} on its way back to where it was. Raise the ${ending.limit === 'time' ? 'timeoutMs' : 'memoryBytes'} of codeTool, and resume the run.`;
      throw new TurnloopError('limit_exceeded', message);
    }
    // The calls that the code made on its way to a failure are not started.
    if (ending && ending.kind !== 'returned') throw new CodeFailure(describeEnding(ending, this.#code, this.#limits));
    this.#returned ??= ending;
    calls.forEach((call, index) => this.#checkAgainstSaved(this.#calls.length + index, call));
    for (const call of calls) this.#request(call);
    if (this.#unanswered === 0) this.#finish(ignored);
  }

  #checkAgainstSaved(index: number, call: ToolCall | undefined): void {
    const saved = this.#saved[index];
    if (!saved) return;
    const current = (name: string): unknown => this.#members.byName.get(name) ?? name;
    if (call && current(call.tool) === current(saved.tool) && JSON.stringify(JSON.parse(call.args)) === saved.args)
      return;
    throw new CodeFailure(
      `The code was stopped: when it ran again after a pause, it took another path. Its call ${index + 1} was ` +
        `${describeCall(saved)}, and is now ${call ? describeCall(call) : 'not made'}. Write new code for what is left.`,
    );
  }

  #toolFor(name: string, saved: SavedStep | undefined): LocalTool {
    const tool = this.#members.byName.get(name);
    const mayRun = tool && (this.#enabled.has(tool) || saved?.started);
    return mayRun ? tool : (tool ? disabledTool : missingTool)(saved?.tool ?? name);
  }

  #request(call: ToolCall): void {
    const number = this.#calls.push(call);
    const tool = this.#toolFor(call.tool, this.#saved[number - 1]);
    this.#unanswered++;
    this.#host
      .request({ name: stepNameOf(number), kind: 'call', tool, args: JSON.parse(call.args) })
      .then((result) => this.#deliver(number, result))
      .catch((error: unknown) => this.#fail(error));
  }

  #deliver(call: number, { value, problem, at }: StepResult): void {
    this.#now = Math.max(this.#now, this.#recording?.finishedAt(stepNameOf(call)) ?? at);
    if (problem !== undefined) this.#problems.set(call, problem);
    if (this.#returned) this.#late.push(call);
    for (const part of [value].flat().filter(isMedia)) this.#media.add(JSON.stringify(part));
    this.#enqueue({ delivery: JSON.stringify({ call, value, problem } satisfies Delivery) });
  }

  #finish(ignored: readonly number[]): void {
    this.#checkAgainstSaved(this.#calls.length, undefined);
    if (!this.#returned)
      throw new CodeFailure('The code awaits a promise that nothing will settle. Await only tool calls.');
    const unawaited = [...new Set([...ignored, ...this.#late])].map((number) => ({
      call: this.#calls[number - 1]!,
      problem: this.#problems.get(number),
    }));
    this.close();
    this.#outcome.resolve(
      successReport(this.#returned.json, this.#logs, unawaited, this.#media, this.#host.savedSteps()),
    );
  }
}

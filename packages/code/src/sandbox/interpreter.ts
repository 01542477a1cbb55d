// One QuickJS in a WebAssembly instance of its own. It serves one program, and is then left to the garbage collector.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import {
  newQuickJSWASMModule,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  RELEASE_SYNC,
} from 'quickjs-emscripten';
import { type Guest, guest, type GuestEvent } from './guest.ts';
import type { Advance, Ending, Program, Progress } from './protocol.ts';

declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (limits: { initial: number; maximum: number }) => Memory;
};
interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

const MIB = 2 ** 20;
const PAGE_BYTES = 2 ** 16;
/** The build fixes these: its memory at the start and at the most, and how much of it is the engine's own. */
const INITIAL_BYTES = 16 * MIB;
const MAX_BYTES = 2048 * MIB;
const ENGINE_BYTES = 5.5 * MIB;
const STACK_BYTES = MIB;
const LOG_LENGTH = 50_000;

const wasmFile = createRequire(import.meta.resolve('quickjs-emscripten')).resolve(
  '@jitl/quickjs-wasmfile-release-sync/wasm',
);
const wasmModule = await WebAssembly.compile(await readFile(wasmFile));

// QuickJS asks its interrupt handler only between instructions. V8's timeout also stops one long built-in call.
const watched = createContext({ work: undefined });
const callWork = new Script('work()');

// QuickJS reads the time and the zone from this thread's Date, which nothing else here uses.
let now = 0;
Date.now = (): number => now;
Date.prototype.getTimezoneOffset = (): number => 0;

export class Interpreter {
  readonly #vm: QuickJSContext;
  readonly #guest: QuickJSHandle;
  readonly #ignored = new Set<number>();
  #progress!: Progress;
  #maxBytes = MAX_BYTES;
  #callsLeft = 0;
  #argumentsRoom = 0;
  #logRoom = LOG_LENGTH;
  /** A limit that was reached. Unlike an exception, the code cannot catch it. */
  #limit: Extract<Ending, { kind: 'limit' }>['limit'] | undefined;

  static async create(): Promise<Interpreter> {
    const wasmMemory = new WebAssembly.Memory({ initial: INITIAL_BYTES / PAGE_BYTES, maximum: MAX_BYTES / PAGE_BYTES });
    const quickJs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmModule, wasmMemory }));
    return new Interpreter(quickJs.newContext(), wasmMemory);
  }

  private constructor(vm: QuickJSContext, memory: Memory) {
    this.#vm = vm;
    this.#limitGrowth(memory);
    vm.runtime.setMaxStackSize(STACK_BYTES);
    vm.runtime.setInterruptHandler(() => this.#limit !== undefined);
    const emit = vm.newFunction('emit', (json) => {
      const event = vm.getString(json);
      if (!this.#limit) this.#onEvent(JSON.parse(event) as GuestEvent);
    });
    const setUp = vm.unwrapResult(vm.evalCode(`(${guest.toString()})`, 'guest'));
    this.#guest = vm.unwrapResult(vm.callFunction(setUp, vm.undefined, emit));
  }

  /** QuickJS's own memory limit does not add allocations up in this build, so the limit is on the instance's memory. */
  #limitGrowth(memory: Memory): void {
    const grow = memory.grow.bind(memory);
    memory.grow = (pages): number => {
      // A refused request is followed by a smaller one, which may succeed.
      if (this.#limit === 'memory') this.#limit = undefined;
      if (memory.buffer.byteLength + pages * PAGE_BYTES <= this.#maxBytes) return grow(pages);
      this.#limit ??= 'memory';
      throw new RangeError('The sandbox is out of memory.');
    };
  }

  #onEvent(event: GuestEvent): void {
    const progress = this.#progress;
    switch (event.type) {
      case 'call':
        this.#argumentsRoom -= event.args.length;
        if (this.#callsLeft-- <= 0) this.#limit = 'calls';
        else if (this.#argumentsRoom < 0) this.#limit = 'arguments';
        else progress.calls.push({ tool: event.tool, args: event.args });
        return;
      case 'log':
        if (this.#logRoom < 0) return;
        progress.logs.push(event.text.slice(0, this.#logRoom));
        this.#logRoom -= event.text.length + 1;
        if (this.#logRoom < 0) progress.logs.push(`[logs are cut after ${LOG_LENGTH} characters]`);
        return;
      case 'ignored':
        return void this.#ignored.add(event.call);
      case 'noticed':
        return void this.#ignored.delete(event.call);
      case 'end':
        progress.ending = event;
    }
  }

  #tell(method: keyof Guest, ...args: QuickJSHandle[]): void {
    this.#vm.unwrapResult(this.#vm.callMethod(this.#guest, method, args)).dispose();
    for (const arg of args) arg.dispose();
  }

  #start({ code, ...program }: Program): void {
    const vm = this.#vm;
    this.#callsLeft = program.maxCalls;
    this.#argumentsRoom = program.totalArgumentsLength;
    this.#maxBytes = ENGINE_BYTES + program.memoryBytes;
    // The instance cannot start smaller, so what exceeds a small limit is taken up.
    if (this.#maxBytes < INITIAL_BYTES) vm.evalCode(`new ArrayBuffer(${INITIAL_BYTES - this.#maxBytes})`);
    // The code starts on the wrapper's line, so that line numbers are its own.
    const main = vm.evalCode(`(async function () {${code}\n})`, 'code.js', { type: 'global' });
    if (main.error) this.#tell('fail', main.error);
    else this.#tell('start', vm.newString(JSON.stringify(program)), main.value);
  }

  advance(advance: Advance): Progress {
    const progress: Progress = (this.#progress = { calls: [], logs: [], ignored: [], elapsedMs: 0 });
    now = advance.now;
    watched.work = (): void => {
      const began = performance.now();
      if ('program' in advance) this.#start(advance.program);
      else this.#tell('deliver', this.#vm.newString(advance.delivery));
      const { runtime } = this.#vm;
      while (!this.#limit && progress.ending?.kind !== 'threw' && runtime.hasPendingJob())
        this.#vm.unwrapResult(runtime.executePendingJobs(1));
      progress.elapsedMs = performance.now() - began;
    };
    try {
      callWork.runInContext(watched, { timeout: Math.max(1, Math.ceil(advance.timeoutMs)) });
    } catch (error) {
      if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') this.#limit ??= 'time';
      else progress.ending = { kind: 'threw', message: String(error) };
    } finally {
      watched.work = undefined;
    }
    if (progress.elapsedMs > advance.timeoutMs) this.#limit ??= 'time';
    if (this.#limit) progress.ending = { kind: 'limit', limit: this.#limit };
    progress.ignored = [...this.#ignored];
    return progress;
  }
}

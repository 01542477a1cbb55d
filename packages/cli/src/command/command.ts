import type { Runs, RunStore } from 'turnloop/core';
import type { Printer } from '../terminal/printer.ts';

/** Every option of every command. Those with a `value` take one; the others are switches. */
export const OPTIONS = {
  db: { value: '<file|url>', help: 'A SQLite file or a postgres:// URL. Default: $TURNLOOP_DB' },
  json: { help: 'Print JSON, for scripts' },
  help: { help: 'Show the help, for one command or for all' },
  version: { help: 'Show the version' },
  status: { value: '<status>', help: 'Only running, interrupted, ready, completed, failed or cancelled runs' },
  session: { value: '<id>', help: 'Only the runs of this session' },
  agent: { value: '<name>', help: 'Only the runs that began with this agent' },
  metadata: { value: '<key=value>', help: 'Only the runs with this label. Repeat it for several', multiple: true },
  'updated-before': { value: '<time>', help: 'Only runs last updated before a date, a time, or an age such as 30d' },
  'waiting-for': { value: '<key>', help: 'Only the runs that wait for this signal' },
  limit: { value: '<n>', help: 'How many runs, up to 1000. Default: 50' },
  before: { value: '<run>', help: 'Only runs older than this one, for the next page' },
  full: { help: 'Do not shorten long texts' },
  arguments: { value: '<json|@file>', help: "Run the call with these instead of all the model's arguments" },
  output: { value: '<text|@file>', help: 'The result: text for a model, JSON for a workflow or code' },
  always: { help: 'Decide the same for later calls of this tool in this run' },
  reason: { value: '<text>', help: 'Why. After a rejection, the model reads it' },
  by: { value: '<name>', help: 'Who decides, for the journal. Default: $USER' },
  mode: { value: '<mode>', help: 'steer joins a run at work, queue follows it, interrupt stops it. Default: steer' },
  id: { value: '<id>', help: 'With the same id, a repeat is delivered only once' },
  port: { value: '<n>', help: 'The port on 127.0.0.1. Default: any free one' },
  open: { help: 'Open the page in your browser' },
} as const satisfies Record<string, { value?: string; help: string; multiple?: true }>;

export type OptionName = keyof typeof OPTIONS;
type ValueOf<Option> = Option extends { multiple: true }
  ? string[]
  : Option extends { value: string }
    ? string
    : boolean;
export type Flags = { [Name in OptionName]?: ValueOf<(typeof OPTIONS)[Name]> };

export interface Invocation {
  operands: string[];
  flags: Flags;
  store: RunStore;
  /** What to call the store. It holds no password. */
  storeName: string;
  runs: Runs;
  out: Printer;
  err: Printer;
}

export interface Command {
  /** `<required>` and `[optional]`, in order. */
  operands: string[];
  options: OptionName[];
  /** For an option that means something else in this command. */
  help?: Partial<Record<OptionName, { value?: string; help: string }>>;
  summary: string;
  example: string;
  run(invocation: Invocation): Promise<void>;
}

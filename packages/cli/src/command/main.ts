import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { Runner, TurnloopError } from 'turnloop/core';
import { configError, messageOf } from 'turnloop/internal';
import { Printer } from '../terminal/printer.ts';
import { type Command, type Flags, type OptionName, OPTIONS } from './command.ts';
import { approve, cancel, reject, respond } from './decide.ts';
import { commandHelp, generalHelp, usageOf } from './help.ts';
import { inspect } from './inspect.ts';
import { exportRun, list, pending, show } from './read.ts';
import { prune, send, signal } from './service.ts';
import { isUrl, openStore } from './store.ts';

const COMMANDS = new Map<string, Command>(
  Object.entries({
    list,
    show,
    pending,
    approve,
    reject,
    respond,
    cancel,
    send,
    signal,
    prune,
    export: exportRun,
    inspect,
  }),
);

function parse(args: string[]): { flags: Flags; words: string[] } {
  const options = Object.entries(OPTIONS).map(([name, option]) => [
    name,
    {
      type: 'value' in option ? 'string' : 'boolean',
      multiple: 'multiple' in option,
      ...(name === 'help' && { short: 'h' }),
    },
  ]);
  try {
    const { values, positionals } = parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
    return { flags: values as Flags, words: positionals };
  } catch (error) {
    throw configError(`${messageOf(error).split(/\.(?:\s|$)/)[0]}. See turnloop --help.`);
  }
}

function commandOf(name: string): Command {
  const command = COMMANDS.get(name);
  if (command) return command;
  throw configError(`There is no command "${name}". Use one of: ${[...COMMANDS.keys()].join(', ')}.`);
}

function checkUsage(name: string, command: Command, operands: string[], flags: Flags): void {
  const allowed: OptionName[] = [...command.options, 'db', 'json'];
  const stray = (Object.keys(flags) as OptionName[]).find((option) => !allowed.includes(option));
  if (stray) throw configError(`${name} has no option --${stray}. See turnloop ${name} --help.`);
  const needed = command.operands.filter((operand) => operand.startsWith('<')).length;
  if (operands.length >= needed && operands.length <= command.operands.length) return;
  const hint = command.operands.includes('<id>') ? ' "turnloop pending" shows the ids.' : '';
  throw configError(`Usage: turnloop ${usageOf(name, command)} --db <file|url>.${hint}`);
}

async function dispatch(args: string[], out: Printer, err: Printer): Promise<void> {
  const { flags, words } = parse(args);
  // A message or a signal may hold any address. The words before it may be printed in an error.
  const printable = words[0] === 'send' || words[0] === 'signal' ? words.slice(0, 2) : words;
  if (printable.some((word) => word.includes('://') && isUrl(word))) throw configError('Put --db before the URL.');
  if (flags.version) {
    const { version } = createRequire(import.meta.url)('turnloop/package.json') as { version: string };
    return out.line(version);
  }
  const [name, ...operands] = words[0] === 'help' ? words.slice(1) : words;
  if (name === undefined) {
    if (args.length > 0 && !flags.help && words.length === 0) throw configError('Name a command. See turnloop --help.');
    return out.write(generalHelp(COMMANDS));
  }
  const command = commandOf(name);
  if (flags.help || words[0] === 'help') return out.write(commandHelp(name, command));
  checkUsage(name, command, operands, flags);
  const { store, name: storeName } = openStore(flags.db ?? process.env.TURNLOOP_DB);
  try {
    await command.run({ operands, flags, store, storeName, runs: new Runner({ store }).runs, out, err });
  } finally {
    await store.close();
  }
}

/** Gives the exit code. */
export async function main(args: string[]): Promise<number> {
  const err = new Printer(process.stderr);
  try {
    await dispatch(args, new Printer(process.stdout), err);
    return 0;
  } catch (error) {
    const code = error instanceof TurnloopError ? error.code : 'unexpected';
    // The core names its own options, which here are flags.
    const message = messageOf(error).replace(/^(?:runs\.\w+|inspect): "(\w+)"/, (whole, option: string) => {
      const flag = option.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`);
      return Object.hasOwn(OPTIONS, flag) ? `--${flag}` : whole;
    });
    if (args.includes('--json')) err.json({ error: { code, message } });
    else err.line(['bad', 'turnloop: '], message);
    return code === 'invalid_config' ? 2 : 1;
  }
}

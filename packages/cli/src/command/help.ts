import { type Command, type OptionName, OPTIONS } from './command.ts';

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

function optionTable(names: OptionName[], own: Command['help'] = {}): string {
  return columns(
    names.map((name) => {
      const option: { value?: string; help: string } = { ...OPTIONS[name], ...own[name] };
      return [`--${name}${option.value ? ` ${option.value}` : ''}`, option.help];
    }),
  );
}

export const usageOf = (name: string, { operands }: Command): string => [name, ...operands].join(' ');

export const commandHelp = (name: string, command: Command): string => `${command.summary}.

Usage: turnloop ${usageOf(name, command)} [options]

Options:
${optionTable([...command.options, 'db', 'json'], command.help)}

Example:
  turnloop ${name} --db runs.db ${command.example}
`;

export const generalHelp = (commands: ReadonlyMap<string, Command>): string => `See and decide the runs in a store.

Usage: turnloop <command> [options]

Commands:
${columns([...commands].map(([name, command]) => [usageOf(name, command), command.summary]))}

Options:
${optionTable(['db', 'json', 'help', 'version'])}

"turnloop pending" shows the <run> and <id> of each question. A decided run goes on when a
worker takes it up, or your application calls runner.resumeReady([agent]).

Exit codes: 0 it was done, 1 it failed or was refused, 2 the command line is wrong.
`;

import { isDeepStrictEqual } from 'node:util';
import { checkOptions, is } from 'turnloop/internal';
import { LIMITS } from '../limits.ts';
import { quoted } from '../text.ts';
import { Calls } from './calls.ts';
import { Folders } from './folders.ts';
import { bestFit, readAllowRule, readRule, type Rule } from './rules.ts';
import type { Command } from './script.ts';
import { isWord, programOf } from './words.ts';
import { unwrap } from './wrappers.ts';

/** Each rule is the first words of a command, such as `git status`. `deny` wins over `ask`, and `ask` over `allow`. */
export interface CommandPolicy {
  /** Runs without approval. With this list, anything but plain commands in lists and pipes needs approval. */
  allow?: readonly string[];
  /** Always needs approval. */
  ask?: readonly string[];
  /** Is refused, and no approval can change that. `destructiveCommands` is a list to start from. */
  deny?: readonly string[];
}

/** An `unlisted` command is left to the tool's `needsApproval`. */
export type Verdict = { kind: 'refuse' | 'ask' | 'unlisted'; reason: string } | { kind: 'allow'; reason?: undefined };

export interface Policy {
  judge(commands: readonly string[]): Verdict;
  /** Judges text for the standard input of a process that was started with `command`. */
  judgeInput(command: string, input: string): Verdict;
}

interface Rules {
  allow: (readonly string[])[];
  ask: Rule[];
  deny: Rule[];
}

const ALLOW: Verdict = { kind: 'allow' };
const ask = (reason: string): Verdict => ({ kind: 'ask', reason });

function strictest(verdicts: readonly Verdict[]): Verdict {
  const first = (kind: Verdict['kind']): Verdict | undefined => verdicts.find((verdict) => verdict.kind === kind);
  return first('refuse') ?? first('ask') ?? first('unlisted') ?? ALLOW;
}

/** What the rules of `deny` and `ask` say, which look at everything that could run. */
function restrictions(
  rules: Rules,
  { all, unreadable }: Pick<Calls, 'all' | 'unreadable'>,
  cwd: string | undefined,
): Verdict[] {
  const folders = new Folders(all, cwd);
  const verdictOf = (list: 'deny' | 'ask', rule: Rule): Verdict => {
    const [fit, call] = bestFit(rule, all, folders) ?? [];
    if (!call) return ALLOW;
    if (list === 'deny' && fit === 'yes')
      return { kind: 'refuse', reason: `The policy does not permit "${rule.text}", so none of the commands ran.` };
    return ask(`${quoted(call.text)} ${fit === 'yes' ? 'matches' : 'could match'} the ${list} rule "${rule.text}".`);
  };
  const verdicts = (['deny', 'ask'] as const).flatMap((list) => rules[list].map((rule) => verdictOf(list, rule)));
  const names = [...rules.deny, ...rules.ask].map((rule) => `"${rule.text}"`);
  if (!unreadable || names.length === 0) return verdicts;
  const which = names.length === 1 ? `the rule ${names[0]}` : `a rule such as ${names.slice(0, 3).join(' or ')}`;
  return [...verdicts, ask(`The command could match ${which}, since ${unreadable}.`)];
}

function permissionFor({ allow }: Rules, { text, assignments, words, input }: Command): Verdict {
  const all = [...assignments, ...words];
  const wraps = words.length > 0 && (programOf(words[0]!) === undefined || unwrap(words, input) !== undefined);
  // A variable in front, such as PATH, can change what a command means, so the rule must have it too.
  const covers = (rule: readonly string[]): boolean =>
    (!wraps || rule.length === all.length) &&
    rule.length > assignments.length &&
    rule.every((word, at) => isWord(all[at], word));
  if (allow.some(covers)) return ALLOW;
  if (wraps && allow.length > 0) return ask(`${quoted(text)} can run other commands, and no allow rule spells it out.`);
  return { kind: 'unlisted', reason: `No allow rule covers ${quoted(text)}.` };
}

/** What the rules of `allow` say, which vouch only for what is plain to see. */
function permissions(rules: Rules, { script }: Calls): Verdict[] {
  const { commands, construct, unreadable, opensFiles } = script;
  const verdicts = commands.map((command) => permissionFor(rules, command));
  if (opensFiles)
    verdicts.push({ kind: 'unlisted', reason: 'No allow rule covers a redirection to a file or a device.' });
  if (!construct && !unreadable) return verdicts;
  const reason = `Allow rules cover only plain commands, and ${unreadable ?? `this has ${construct}`}.`;
  return rules.allow.length > 0 ? [ask(reason), ...verdicts] : [...verdicts, { kind: 'unlisted', reason }];
}

export function compilePolicy(policy: CommandPolicy, cwd: string): Policy {
  checkOptions('The policy of localShell', policy, { allow: is.strings, ask: is.strings, deny: is.strings });
  const rules: Rules = {
    allow: (policy.allow ?? []).map(readAllowRule),
    ask: (policy.ask ?? []).map(readRule),
    deny: (policy.deny ?? []).map(readRule),
  };
  const hasRules = Object.values(rules).some((list) => list.length > 0);

  function judge(text: string, start: string | undefined): Verdict {
    if (text.length > LIMITS.commandBytes)
      return {
        kind: 'refuse',
        reason: `None of the commands ran. A command can have at most ${LIMITS.commandBytes} bytes. Write long text to a file in parts.`,
      };
    const calls = new Calls(text);
    return strictest([...restrictions(rules, calls, start), ...permissions(rules, calls)]);
  }

  function judgeInput(command: string, input: string): Verdict {
    const started = new Calls(command);
    if (!started.takesCommands || !hasRules || input === '') {
      // Whatever made the policy ask about the process was answered before it started.
      const verdict = judge(command, cwd);
      return verdict.kind === 'allow'
        ? verdict
        : { kind: 'unlisted', reason: `No allow rule covers input for ${quoted(command)}.` };
    }
    // Two halves of a command could each pass, and be denied together.
    if (input.endsWith('\n') && !input.endsWith('\\\n')) {
      // An interactive shell takes a carriage return for the end of a line, and any other for a part of a word.
      const readings = new Set([input, input.replace(/\r\n?/g, '\n')]);
      return strictest([...readings].map((it) => judge(it, undefined)));
    }
    const reason =
      'Nothing was written. This process may run its input as commands, so send whole lines that end with "\\n".';
    return { kind: 'refuse', reason };
  }

  // One call is judged when it is parsed, asked about, explained and run.
  let last: { commands: readonly string[]; verdict: Verdict } | undefined;
  return {
    judge(commands) {
      if (!isDeepStrictEqual(last?.commands, commands))
        last = { commands: [...commands], verdict: strictest(commands.map((it) => judge(it, cwd))) };
      return last!.verdict;
    },
    judgeInput,
  };
}

import { posix } from 'node:path';
import type { Shell } from 'turnloop/core';
import { checkOptions, configError, is } from 'turnloop/internal';
import { LIMITS } from '../limits.ts';
import { readScript, type Word } from './script.ts';

/** Each rule is the first words of a command, such as `git status`. `deny` wins over `ask`, and `ask` over `allow`. */
export interface CommandPolicy {
  /** Runs without approval. */
  allow?: readonly string[];
  /** Always needs approval. */
  ask?: readonly string[];
  /** Is refused, and no approval can change that. */
  deny?: readonly string[];
}

type Verdict = ReturnType<NonNullable<Shell['review']>>;
type Rule = readonly string[];
type Rules = Record<keyof CommandPolicy, Rule[]>;

/** Programs that run their arguments or their input as commands. */
const WRAPPER =
  /^(\.|alias|(ba|da|k|z|fi|c)?sh|builtin|busybox|chroot|command|coproc|doas|env|eval|exec|flock|ionice|nice|nohup|parallel|setsid|source|stdbuf|strace|su|sudo|time|timeout|trap|watch|xargs)$/;
const KEYWORD = /^(!|\{|\}|\[\[|case|do|done|elif|else|esac|fi|for|function|if|select|then|until|while)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;

/** Without its folder, and in one case, since some file systems ignore case. */
const programOf = (name: string): string => posix.basename(name).toLowerCase();

function isWrapper(words: readonly Word[]): boolean {
  const program = programOf(words[0]!.text);
  if (program !== 'find') return WRAPPER.test(program);
  return words.some(({ text, isLiteral }) => !isLiteral || /^-(exec|ok)(dir)?$/.test(text));
}

const isWord = (word: Word | undefined, text: string): boolean => word?.isLiteral === true && word.text === text;

/** Whether the command that starts at `words[at]` is the one that a rule names, however its program is spelled. */
const isNamed = (rule: Rule, words: readonly Word[], at: number): boolean =>
  programOf(words[at]!.text) === programOf(rule[0]!) &&
  rule.every((text, index) => index === 0 || isWord(words[at + index], text));

/** Whether it could be that command: `git -C app push` and `git $verb` could be `git push`. */
const mayBeNamed = (rule: Rule, words: readonly Word[]): boolean =>
  programOf(words[0]!.text) === programOf(rule[0]!) &&
  rule.slice(1).every((text) => words.some((word) => !word.isLiteral || word.text === text));

/** The strictest of several verdicts. */
function strictest(verdicts: readonly Verdict[]): Verdict {
  const refusal = verdicts.find((verdict) => typeof verdict === 'object');
  return refusal ?? (verdicts.includes('ask') ? 'ask' : verdicts.includes(undefined) ? undefined : 'allow');
}

function judgeCommand(rules: Rules, all: readonly Word[], depth: number): Verdict {
  const start = all.findIndex(({ text }) => !KEYWORD.test(text) && !ASSIGNMENT.test(text));
  const hasKeyword = all.slice(0, start < 0 ? undefined : start).some(({ text }) => KEYWORD.test(text));
  if (start < 0) return hasKeyword ? 'ask' : undefined;
  const words = all.slice(start);
  const wraps = isWrapper(words);

  // Where a wrapper's own options end is not known, so any of its words may start a command, or hold a script.
  const denied = rules.deny.find((rule) => words.some((_, at) => (at === 0 || wraps) && isNamed(rule, words, at)));
  if (denied) return { refuse: `The policy does not permit "${denied.join(' ')}", so none of the commands ran.` };
  const scripts = wraps && depth < LIMITS.commandDepth ? words.filter(({ text }) => /[\s;&|]/.test(text)) : [];
  const inner = strictest(scripts.map(({ text }) => judgeScript(rules, text, depth + 1)));
  if (typeof inner === 'object') return inner;

  if (hasKeyword || !words[0]!.isLiteral) return 'ask';
  if ([...rules.deny, ...rules.ask].some((rule) => mayBeNamed(rule, words))) return 'ask';
  // A variable in front, such as PATH, can change what a command means, so the rule must have it too.
  const covers = (rule: Rule): boolean =>
    (!wraps || rule.length === all.length) && rule.length > start && rule.every((text, at) => isWord(all[at], text));
  return rules.allow.some(covers) ? 'allow' : wraps ? 'ask' : undefined;
}

function judgeScript(rules: Rules, text: string, depth: number): Verdict {
  if (text.length > LIMITS.commandBytes) return 'ask';
  const { commands, isOpaque, writes } = readScript(text);
  const verdicts = commands.map((words) => judgeCommand(rules, words, depth));
  return strictest([...verdicts, isOpaque ? 'ask' : writes ? undefined : 'allow']);
}

function readRule(text: string): Rule {
  const { commands, isOpaque, writes } = readScript(text);
  const [words] = commands;
  if (words?.every((word) => word.isLiteral) && commands.length === 1 && !isOpaque && !writes)
    return words.map((word) => word.text);
  throw configError(
    `The policy rule ${JSON.stringify(text)} is not the first words of one command. ` +
      'Write it like "git status", without wildcards or operators: it covers any further arguments.',
  );
}

export function compilePolicy(policy: CommandPolicy): (commands: readonly string[]) => Verdict {
  checkOptions('The policy of localShell', policy, { allow: is.strings, ask: is.strings, deny: is.strings });
  const { allow = [], ask = [], deny = [] } = policy;
  const rules = { allow: allow.map(readRule), ask: ask.map(readRule), deny: deny.map(readRule) };
  return (commands) => strictest(commands.map((command) => judgeScript(rules, command, 0)));
}

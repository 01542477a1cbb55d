// Lists the simple commands of a script, wherever in its syntax they stand.
import { type Command as CommandNode, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { LIMITS } from '../limits.ts';
import { quoted } from '../text.ts';
import { mayChangeFolders } from './variables.ts';
import { literal, unknown, type Word, wordOf } from './words.ts';

export interface Command {
  /** As it was written, for messages. */
  text: string;
  /** The variables that are set in front of it. */
  assignments: Word[];
  words: Word[];
  /** Its standard input, if it has one of its own: the text of a here-document, a file, or a pipe. */
  input: Word | 'file' | 'pipe' | undefined;
  /** The commands whose output reaches it, through a pipe or a substitution, as a range of the script's commands. */
  sources: { from: number; to: number };
}

export interface Script {
  /** Each comes after those whose output it takes. */
  commands: Command[];
  /** The files that it redirects to. */
  writes: Word[];
  /** It redirects to a file, or from a device. */
  opensFiles?: boolean;
  /** Why it may run something that `commands` does not show. */
  unreadable?: string;
  /** The first thing in it that is more than a plain command in a list or a pipe. */
  construct?: string;
}

const CONSTRUCTS: Partial<Record<SyntaxNode['type'], string>> = {
  AnsiCQuoted: "a $'…' string",
  ArithmeticCommand: 'arithmetic',
  ArithmeticExpansion: 'arithmetic',
  ArithmeticFor: 'a loop',
  ArrayValue: 'an array',
  BraceGroup: 'a group',
  Case: 'a condition',
  CommandExpansion: 'a command substitution',
  Coproc: 'a coprocess',
  ExtendedGlob: 'an extended pattern',
  FileDescriptorVariable: 'a redirection that sets a variable',
  For: 'a loop',
  Function: 'a function',
  HereDoc: 'a here-document',
  HereString: 'a here-string',
  If: 'a condition',
  LocaleString: 'a $"…" string',
  Negation: 'a negation',
  ProcessSubstitution: 'a process substitution',
  Select: 'a loop',
  Subshell: 'a subshell',
  TestCommand: 'a condition',
  Time: 'the keyword "time"',
  While: 'a loop',
};

/** Deeper than any script that is written to be read, and far from the end of the stack. */
const MAX_NODE_DEPTH = 400;

/** Where the commands of a part of the script get their input, and the first command that may feed it. */
type Feed = { input: Command['input']; from?: number | undefined };

function inputOf(redirects: readonly Redirection[]): Command['input'] {
  const last = redirects.findLast(({ operator, descriptor }) => {
    return operator.startsWith('<') && (!descriptor || ('value' in descriptor && descriptor.value === 0));
  });
  if (last?.type === 'HereDoc') {
    const { text, parts } = last.body;
    // Without quotes around the delimiter, a backslash escapes these characters.
    return wordOf({ value: last.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, '$1'), parts }, true);
  }
  if (!last?.target) return undefined;
  const target = wordOf(last.target, last.type === 'HereString');
  if (last.type === 'HereString') return target;
  return last.operator === '<&' || target.text.startsWith('/dev/') ? 'pipe' : 'file';
}

class Reader {
  readonly script: Script = { commands: [], writes: [] };
  /** How many scripts lie around the node at hand. */
  #scripts = 0;
  /** The parser reads the text of a substitution once more for each that lies around it. */
  #reread = 0;
  /** `exec` has given the rest of the script another input. */
  #isRewired = false;

  visit(node: SyntaxNode, feed: Feed, depth: number): void {
    const { script } = this;
    const holdsScript = /(CommandExpansion|Substitution)$/.test(node.type);
    if (holdsScript) this.#reread += node.end - node.pos;
    const isAtLimit = holdsScript && (this.#scripts > LIMITS.commandDepth || this.#reread > 2 * LIMITS.commandBytes);
    if (isAtLimit || depth > MAX_NODE_DEPTH) return void (script.unreadable ??= 'it is nested too deeply');
    const visit = (child: SyntaxNode, childFeed: Feed = feed): void => this.visit(child, childFeed, depth + 1);
    const from = feed.from ?? script.commands.length;
    this.#note(node);
    if (node.type === 'Script') {
      this.#scripts++;
      forEachChild(node, visit);
      this.#scripts--;
    } else if (node.type === 'Pipeline') {
      node.prefixes.forEach((prefix) => visit(prefix));
      node.commands.forEach((command, at) => visit(command, at === 0 ? feed : { input: 'pipe', from }));
    } else if (node.type === 'Redirected') {
      node.redirects.forEach((redirect) => visit(redirect));
      const input = inputOf(node.redirects);
      visit(node.command, input ? { input, from } : feed);
    } else {
      // What feeds these is written elsewhere.
      const isFed =
        node.type === 'Function' ||
        node.type === 'Coproc' ||
        (node.type === 'ProcessSubstitution' && node.operator === '>');
      forEachChild(node, (child) => visit(child, isFed ? { input: 'pipe', from } : feed));
      if (node.type === 'Command') this.#addCommand(node, feed.input, from);
    }
  }

  #addCommand(node: CommandNode, inherited: Command['input'], from: number): void {
    const { commands } = this.script;
    const prefix = node.prefix.filter((it) => it.type === 'Assignment');
    const nodes = node.name ? [node.name, ...node.args] : [];
    const read = (it: (typeof nodes)[number]): Word => {
      if (it.type === 'Word') return wordOf(it);
      if (it.index) this.script.construct ??= 'an array';
      const value = it.value.type === 'Word' && !it.index && !it.append ? wordOf(it.value) : undefined;
      if (value?.kind === 'literal') return literal(`${it.name}=${value.text}`);
      return { ...unknown(it.text, 'value'), prefix: it.name };
    };
    if (prefix.length + nodes.length === 0) return;
    const input = inputOf(node.redirects);
    commands.push({
      text: [...prefix, ...nodes].map((it) => it.text).join(' '),
      assignments: prefix.map(read),
      words: nodes.map(read),
      input: input ?? inherited ?? (this.#isRewired ? 'pipe' : undefined),
      sources: { from, to: commands.length },
    });
    this.#isRewired ||= input !== undefined && node.name?.value === 'exec';
  }

  /** Records what a node means for the script as a whole. */
  #note(node: SyntaxNode): void {
    const { script } = this;
    script.construct ??= CONSTRUCTS[node.type];
    switch (node.type) {
      case 'Script':
        if (node.errors?.[0]) script.unreadable ??= `it has a syntax error, ${quoted(node.errors[0].message)}`;
        break;
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
        if (!node.script) script.unreadable ??= 'it is nested too deeply';
        break;
      case 'ParameterExpansion':
        if (!/^\$\{[A-Za-z_]\w*\}$/.test(node.text)) script.construct ??= 'a parameter expansion';
        if (node.text.endsWith('@P}')) script.unreadable ??= `${quoted(node.text)} runs what the variable holds`;
        break;
      case 'Word':
        // Wherever bash takes text for a number or for a variable's name, it runs what a subscript in it holds.
        if (/\w\[(\$\(|`)/.test(node.value))
          script.unreadable ??= `${quoted(node.text)} holds a command in a subscript`;
        break;
      case 'Redirect':
        if (node.target) this.#noteRedirect(node.operator, wordOf(node.target));
        break;
      default:
    }
  }

  #noteRedirect(operator: string, target: Word): void {
    const { script } = this;
    if (operator.endsWith('&') && /^\d$/.test(target.text)) return;
    // After `&>`, bash goes on with the same command, while other shells start a new one.
    if (operator.includes('&')) script.construct ??= `the redirection ${operator}`;
    if (target.kind !== 'literal') script.construct ??= 'a redirection to a computed name';
    if (target.text === '/dev/null') return;
    if (operator !== '<') script.writes.push(target);
    // Reading from /dev/tcp opens a connection.
    script.opensFiles ||= operator !== '<' || target.text.startsWith('/dev/');
  }
}

export function readScript(text: string): Script {
  const reader = new Reader();
  const tree = parse(text);
  reader.visit(tree, { input: undefined }, 0);
  // Words are read as if these two variables held folders.
  if (!reader.script.unreadable && mayChangeFolders(text, tree))
    reader.script.unreadable = 'it may change HOME or PWD before it uses them';
  return reader.script;
}

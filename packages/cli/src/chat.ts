import { Readable, Writable } from 'node:stream';
import { type Agent, memoryStore, Runner, type RunOptions, TurnloopError } from 'turnloop';
import type { OptionsFor } from 'turnloop/core';
import { checkAgent, checkOptions, isObject, rule, RUN_RULES } from 'turnloop/internal';
import { Conversation } from './terminal/conversation.ts';
import { Printer } from './terminal/printer.ts';
import { isCommand, Prompter } from './terminal/prompter.ts';
import { currentUser } from './user.ts';

/** The other options are those of each run. */
export interface ChatOptions<Context = unknown> extends Omit<
  RunOptions<Context>,
  'runId' | 'previousResponseId' | 'conversationId'
> {
  /** It must have a store. By default the conversation is kept in memory. */
  runner?: Runner;
  /** Default `process.stdin`. */
  input?: Readable;
  /** Default `process.stdout`. */
  output?: Writable;
}

const { runId: _run, previousResponseId: _response, conversationId: _conversation, ...EACH_RUN } = RUN_RULES;
const RULES = {
  ...EACH_RUN,
  runner: rule('a Runner', (it) => isObject(it) && typeof it.runStreamed === 'function'),
  input: rule('a readable stream', (it) => it instanceof Readable),
  output: rule('a writable stream', (it) => it instanceof Writable),
};

const HELP =
  'You can type a message while the agent works. Ctrl-C stops a reply, /retry goes on with it, /cancel gives it up, and /exit or Ctrl-D leaves.';

/**
 * Talks with an agent in the terminal until the input ends. Replies stream, approvals are asked for, and a message that
 * is typed while the agent works joins its run.
 *
 * @example
 * await chat(Agent.builder('assistant').model('gpt-5.5').build());
 */
export async function chat<Context, Output>(
  agent: Agent<Context, Output>,
  ...[options]: OptionsFor<NoInfer<Context>, ChatOptions<NoInfer<Context>>>
): Promise<void> {
  checkAgent(agent, 'chat');
  const {
    runner = new Runner({ store: memoryStore() }),
    // A session, unlike a history that is passed along, remembers what a failed run had already done.
    session = `chat_${crypto.randomUUID()}`,
    input = process.stdin,
    output = process.stdout,
    ...each
  } = checkOptions('chat', (options ?? {}) as ChatOptions, RULES);
  const { signal } = each;
  const out = new Printer(output);
  const prompter = new Prompter(input, output);
  const conversation = new Conversation(agent as Agent, runner, { ...each, session }, prompter, out);

  async function obey(line: string): Promise<void> {
    if (!isCommand(line)) return conversation.take({ message: line });
    if (line !== '/retry' && line !== '/cancel') return out.line(['faint', HELP]);
    const run = await conversation.unfinishedRun();
    if (!run) return out.line(['faint', 'No reply is unfinished.']);
    if (line === '/retry') return conversation.take(run);
    await runner.runs.cancel(run.runId, { by: currentUser() });
    out.line(['faint', 'Cancelled.']);
  }

  const close = (): void => prompter.close();
  signal?.addEventListener('abort', close);
  try {
    const leftOver = (await conversation.unfinishedRun())?.runId;
    if (prompter.isInteractive)
      out.line(['strong', `Chat with ${agent.name}. `], ['faint', 'Type /help for the keys.']);
    if (leftOver) out.line(['waiting', `Run ${leftOver} of this session is unfinished. Type /retry or /cancel.`]);
    while (!signal?.aborted) {
      const line = await prompter.ask('> ');
      if (line === undefined || line === '/exit') break;
      const text = [line, ...prompter.takePasted()].join('\n').trim();
      try {
        if (text) await obey(text);
      } catch (error) {
        if (signal?.aborted) break;
        // A script cannot read the error, and its next lines assume that all went well.
        if (!prompter.isInteractive || !(error instanceof TurnloopError)) throw error;
        const problem = error.code === 'aborted' ? 'Stopped.' : error.message;
        out.line(['bad', problem], ['faint', ' Type /retry to go on, or /cancel.']);
      }
    }
  } finally {
    signal?.removeEventListener('abort', close);
    out.endLine();
    close();
  }
}

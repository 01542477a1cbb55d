import { Readable, Writable } from 'node:stream';
import { type Agent, type AnyAgent, memoryStore, Runner, type RunOptions, TurnloopError } from 'turnloop';
import { checkAgent, checkOptions, isObject, type OptionsFor, rule, RUN_RULES } from 'turnloop/internal';
import { askDecision } from './terminal/ask.ts';
import { Printer } from './terminal/printer.ts';
import { Prompter } from './terminal/prompter.ts';
import { printStream } from './terminal/stream.ts';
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

const HELP = 'Ctrl-C stops a reply, /retry goes on with it, /cancel gives it up, and /exit or Ctrl-D leaves.';

/** Talks with an agent in the terminal, with streaming and approval prompts, until the input ends. */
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
    metadata,
    signal,
    ...live
  } = checkOptions('chat', (options ?? {}) as ChatOptions, RULES);
  const unfinishedRun = async (): Promise<string | undefined> => {
    const [latest] = await runner.runs.list({ session, limit: 1 });
    return latest && latest.status !== 'completed' && latest.status !== 'cancelled' ? latest.runId : undefined;
  };
  const leftOver = await unfinishedRun();
  const out = new Printer(output);
  const prompter = new Prompter(input, output);
  let speaker: AnyAgent = agent;

  /** Takes a run through its pauses, to its end or to the end of the input. */
  async function converse(turn: { message: string } | { runId: string }): Promise<void> {
    const stop = new AbortController();
    prompter.onInterrupt = () => stop.abort();
    const each = { ...live, signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal };
    const names = new Map<string | undefined, string>();
    const current = speaker as Agent;
    let stream =
      'message' in turn
        ? runner.runStreamed(current, turn.message, { ...each, session, metadata })
        : runner.resumeStreamed(current, turn.runId, each);
    for (;;) {
      const { status, runId, interruptions, lastAgent } = await printStream(stream, out, names);
      if (status === 'completed') return void (speaker = lastAgent);
      for (const question of interruptions) {
        const answer = await askDecision(question, prompter, out);
        if (!answer) return out.line(['waiting', `Run ${runId} is left waiting for a decision.`]);
        // Saved one by one, so that none is lost. If an edit does not fit the tool, the run asks again.
        await runner.runs.decide(runId, [{ ...answer, id: question.id, by: currentUser() }]);
      }
      stream = runner.resumeStreamed(current, runId, each);
    }
  }

  async function obey(line: string): Promise<void> {
    if (!/^\/\w+$/.test(line)) return converse({ message: line });
    if (line !== '/retry' && line !== '/cancel') return out.line(['faint', HELP]);
    const runId = await unfinishedRun();
    if (runId === undefined) return out.line(['faint', 'No reply is unfinished.']);
    if (line === '/retry') return converse({ runId });
    await runner.runs.cancel(runId, { by: currentUser() });
    out.line(['faint', 'Cancelled.']);
  }

  const close = (): void => prompter.close();
  signal?.addEventListener('abort', close);
  try {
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

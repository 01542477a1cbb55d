import { useChat } from '@ai-sdk/react';
import { isToolUIPart } from 'ai';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { Part } from './parts.tsx';
import {
  type Condition,
  isAtWork,
  isBeingChecked,
  latestAnswer,
  type Message,
  type Outgoing,
  SupportChat,
} from './support-chat.ts';

const support = new SupportChat();

/** After a block by a guardrail or at a limit, trying again would end in the same way. */
const MAY_PASS = ['internal', 'stalled'];

function statusOf(answer: Message | undefined, { isLoaded, outage, asking }: Condition): string {
  if (asking === 'stop') return 'Stopping…';
  if (outage) return '';
  if (!isLoaded) return 'Loading…';
  if (asking || isAtWork(answer)) return 'Working…';
  if (answer?.metadata?.status !== 'interrupted') return '';
  if (answer.parts.some((part) => isToolUIPart(part) && part.state === 'approval-requested'))
    return 'Waiting for your answer.';
  return answer.parts.some(isBeingChecked)
    ? 'You can go on chatting meanwhile.'
    : 'This is on hold. You can leave, and come back later.';
}

/** Keeps the newest content in view, unless the user has scrolled up to read. Gives a way to go back to it. */
function useScrollToEnd(): () => void {
  const isAtEnd = useRef(true);
  const keepUp = (): void => {
    if (isAtEnd.current) scrollTo(0, document.documentElement.scrollHeight);
  };
  useEffect(() => {
    let lastY = scrollY;
    const onScroll = (): void => {
      const isNearEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 40;
      if (isNearEnd || scrollY < lastY) isAtEnd.current = isNearEnd;
      lastY = scrollY;
    };
    addEventListener('scroll', onScroll);
    // A phone's keyboard, or turning the phone, makes the window smaller.
    addEventListener('resize', keepUp);
    return () => {
      removeEventListener('scroll', onScroll);
      removeEventListener('resize', keepUp);
    };
  }, []);
  useLayoutEffect(keepUp);
  return () => void (isAtEnd.current = true);
}

function Alert({ text, retry }: { text: string; retry?: (() => unknown) | undefined }): ReactNode {
  return (
    <p role="alert">
      {text} {retry && <button onClick={retry}>Try again</button>}
    </p>
  );
}

function Page(): ReactNode {
  const { messages } = useChat({ chat: support.chat, throttle: 50 });
  const condition = useSyncExternalStore(support.subscribe, support.condition);
  const { isLoaded, outage, asking, notice } = condition;
  const [draft, setDraft] = useState('');
  // A message that may not have arrived goes back into the box or, if that is in use, above it.
  const putBack = useRef<Outgoing>(undefined);
  const [unsent, setUnsent] = useState<Outgoing[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const scrollToEnd = useScrollToEnd();

  const answer = latestAnswer(messages);
  const { status, error } = answer?.metadata ?? {};
  const canStop = asking === 'send' || isAtWork(answer) || status === 'interrupted';
  // Once a run has read a message, the message is a part of that run's answer.
  const joined = new Set(answer?.parts.map((part) => part.type === 'steering-message' && part.id));

  /** The button that was pressed is about to go, and would take the focus with it. */
  function act(action: () => unknown): void {
    input.current?.focus({ preventScroll: true });
    void action();
  }

  async function deliver(message: Outgoing): Promise<void> {
    setUnsent((all) => all.filter((it) => it !== message));
    scrollToEnd();
    if ((await support.send(message)) || message.text === '') return;
    if (input.current!.value !== '') return setUnsent((all) => [...all, message]);
    putBack.current = message;
    setDraft(message.text);
  }

  function send(): Promise<void> {
    const text = draft.trim();
    const message = putBack.current?.text === text ? putBack.current : { id: support.chat.generateId(), text };
    putBack.current = undefined;
    setDraft('');
    return deliver(message);
  }

  return (
    <>
      <div role="log" aria-label="Conversation">
        {messages
          .filter(({ id }) => !joined.has(id))
          .map(({ id, role, parts, metadata }) => (
            <article key={id} className={role}>
              {parts.map((part, index) => (
                <Part
                  key={isToolUIPart(part) ? part.toolCallId : index}
                  part={part}
                  decide={(approval, approved) => act(() => support.decide(id, approval, approved))}
                />
              ))}
              {metadata?.dropped && <div className="note">Something that you wrote could not be accepted.</div>}
              {metadata?.status === 'cancelled' && <div className="note">Stopped.</div>}
            </article>
          ))}
      </div>
      <footer>
        {unsent.map((it) => (
          <Alert key={it.id} text={`This may not have arrived: "${it.text}"`} retry={() => act(() => deliver(it))} />
        ))}
        {outage ? (
          <Alert
            text={isLoaded ? outage : 'The chat could not be loaded.'}
            retry={() => act(() => support.refresh())}
          />
        ) : notice ? (
          <Alert text={notice} />
        ) : null}
        {status === 'failed' && error && !asking && !outage && (
          <Alert
            text={error.message}
            retry={MAY_PASS.includes(error.code) ? () => act(() => support.retry(answer!.id)) : undefined}
          />
        )}
        <p role="status">{statusOf(answer, condition)}</p>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            act(send);
          }}
        >
          <input
            ref={input}
            value={draft}
            onChange={(event) => setDraft(event.target.value)}
            aria-label="Message"
            placeholder="Refund order 17"
            maxLength={10_000}
            autoComplete="off"
          />
          {canStop && (
            <button type="button" onClick={() => act(() => support.stop())}>
              Stop
            </button>
          )}
          <button className="primary">Send</button>
        </form>
      </footer>
    </>
  );
}

createRoot(document.querySelector('main')!).render(<Page />);
void support.watch();
document.addEventListener('visibilitychange', () => document.hidden || support.refresh());

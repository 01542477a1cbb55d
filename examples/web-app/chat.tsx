import { useChat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
} from 'ai';
import type { ChatAddToolApproveResponseFunction, UIMessage } from 'ai';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';

const CHAT = 'support';

// The server has the history, so only the newest message is sent.
const transport = new DefaultChatTransport({
  prepareSendMessagesRequest: ({ id, messages }) => ({ body: { id, message: messages.at(-1) } }),
});

function Part({
  part,
  decide,
}: {
  part: UIMessage['parts'][number];
  decide: ChatAddToolApproveResponseFunction;
}): ReactNode {
  if (part.type === 'text') return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  return (
    <div className="tool">
      <code>
        {getToolName(part)} {JSON.stringify(part.input)}
      </code>
      {part.state === 'approval-requested' && (
        <p>
          <button onClick={() => void decide({ id: part.approval.id, approved: true })}>Approve</button>{' '}
          <button onClick={() => void decide({ id: part.approval.id, approved: false })}>Deny</button>
        </p>
      )}
      {part.state === 'output-available' && <p>{String(part.output)}</p>}
      {part.state === 'output-denied' && <p>Denied.</p>}
      {part.state === 'output-error' && <p>{part.errorText}</p>}
    </div>
  );
}

function Chat({ history }: { history: UIMessage[] }): ReactNode {
  const { messages, status, error, sendMessage, regenerate, addToolApprovalResponse } = useChat({
    id: CHAT,
    messages: history,
    resume: true,
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const isAsking = messages.at(-1)?.parts.some((part) => isToolUIPart(part) && part.state === 'approval-requested');
  return (
    <>
      {messages.map((message) => (
        <article key={message.id} className={message.role}>
          {message.parts.map((part, index) => (
            <Part key={index} part={part} decide={addToolApprovalResponse} />
          ))}
        </article>
      ))}
      {error && (
        <p role="alert">
          {error.message} <button onClick={() => void regenerate()}>Try again</button>
        </p>
      )}
      <form action={(form) => void sendMessage({ text: form.get('text') as string })}>
        <input name="text" aria-label="Message" placeholder="Refund order 17" required autoComplete="off" />
        <button disabled={isAsking || status === 'submitted' || status === 'streaming'}>Send</button>
      </form>
    </>
  );
}

const history = (await (await fetch(`/api/chat/${CHAT}`)).json()) as UIMessage[];
createRoot(document.querySelector('main')!).render(<Chat history={history} />);

// How each part of a message looks. All of it is text to React, so nothing from a user or a model becomes markup.
import { type DynamicToolUIPart, getToolName, isToolUIPart, type ToolUIPart } from 'ai';
import { type MouseEvent, type ReactNode, useEffect, useState } from 'react';
import type { Message } from './support-chat.ts';

type Decide = (id: string, approved: boolean) => void;

const NEW_QUESTION_MS = 1000;

const money = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

const labelOf = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_.]/g, ' ');

/** An invisible character could hide or reorder what the user approves, so it is spelled out. */
const visible = (text: string): string =>
  text.replaceAll(/\p{Cf}/gu, (it) => `[U+${it.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}]`);

function Value({ value }: { value: unknown }): ReactNode {
  if (typeof value !== 'object' || value === null)
    return visible(typeof value === 'string' ? value : JSON.stringify(value));
  if (Array.isArray(value))
    return (
      <ul>
        {value.map((item, index) => (
          <li key={index}>
            <Value value={item} />
          </li>
        ))}
      </ul>
    );
  return (
    <dl>
      {Object.entries(value).map(([name, field]) => {
        const isMoney = name === 'cents' && typeof field === 'number';
        return [
          <dt key="name">{isMoney ? 'Amount' : visible(labelOf(name))}</dt>,
          <dd key="value">{isMoney ? <strong>{money.format(field / 100)}</strong> : <Value value={field} />}</dd>,
        ];
      })}
    </dl>
  );
}

function Result({ value }: { value: unknown }): ReactNode {
  if (value === null || value === undefined) return <p>Done.</p>;
  return typeof value === 'object' ? (
    <Value value={value} />
  ) : (
    <p>
      <Value value={value} />
    </p>
  );
}

function Waiting({ until }: { until: unknown }): ReactNode {
  return (
    <p>
      {typeof until === 'number' ? `Waiting, until ${new Date(until).toLocaleString()} at the latest.` : 'Waiting.'}
    </p>
  );
}

function Question({ approval, decide }: { approval: { id: string; descriptor?: unknown }; decide: Decide }): ReactNode {
  const { reason, preview } = (approval.descriptor ?? {}) as { reason?: string; preview?: string };
  // A new question appears just where the last one was, so at first a click is not meant for it.
  const [isNew, setNew] = useState(true);
  useEffect(() => void setTimeout(() => setNew(false), NEW_QUESTION_MS), []);
  // The second click of a double click could land on another question that has moved under the pointer.
  const answer = (approved: boolean) => (click: MouseEvent) => click.detail < 2 && decide(approval.id, approved);
  return (
    <>
      {reason && <p>{reason}</p>}
      {preview && <pre>{visible(preview)}</pre>}
      <div className="actions">
        <button className="primary" disabled={isNew} onClick={answer(true)}>
          Approve
        </button>
        <button disabled={isNew} onClick={answer(false)}>
          Deny
        </button>
      </div>
    </>
  );
}

function Outcome({ part, decide }: { part: ToolUIPart | DynamicToolUIPart; decide: Decide }): ReactNode {
  switch (part.state) {
    case 'approval-requested':
      return <Question key={part.approval.id} approval={part.approval} decide={decide} />;
    case 'approval-responded':
      return <div className="note">Your answer is not confirmed yet.</div>;
    case 'output-available':
      return <Result value={part.output} />;
    case 'output-denied':
      return <p>Denied.</p>;
    case 'output-error':
      return <p>{part.errorText}</p>;
    default:
      return part.toolMetadata?.state === 'waiting' ? (
        <Waiting until={part.toolMetadata.until} />
      ) : (
        <div className="note">In progress…</div>
      );
  }
}

function ToolCard({ part, decide }: { part: ToolUIPart | DynamicToolUIPart; decide: Decide }): ReactNode {
  const isInDoubt = part.state === 'output-error' && part.toolMetadata?.state !== undefined;
  const mood = part.state === 'approval-requested' ? 'asking' : isInDoubt ? 'in-doubt' : '';
  return (
    <div className={`tool ${mood}`}>
      <h2>{labelOf(part.title ?? getToolName(part))}</h2>
      <Value value={part.input ?? {}} />
      <Outcome part={part} decide={decide} />
      <details>
        <summary>Details</summary>
        <code>{visible(`${getToolName(part)} ${JSON.stringify(part.input ?? {})}`)}</code>
      </details>
    </div>
  );
}

export function Part({ part, decide }: { part: Message['parts'][number]; decide: Decide }): ReactNode {
  if (isToolUIPart(part)) return <ToolCard part={part} decide={decide} />;
  switch (part.type) {
    case 'text':
      return <p>{part.text}</p>;
    case 'steering-message':
      return (
        <div className="user">
          {part.parts.map((it, index) => (
            <Part key={index} part={it} decide={decide} />
          ))}
        </div>
      );
    case 'source-url':
      return (
        <p>
          <a href={part.url} rel="noreferrer">
            {part.title ?? part.url}
          </a>
        </p>
      );
    case 'file':
      return part.mediaType.startsWith('image/') ? (
        <img src={part.url} alt={part.filename ?? 'An image'} />
      ) : (
        <p>{part.filename}</p>
      );
    case 'data-output':
      return <Result value={part.data} />;
    case 'data-waiting':
      return <Waiting until={(part.data as { until?: number }).until} />;
    default:
      return null;
  }
}

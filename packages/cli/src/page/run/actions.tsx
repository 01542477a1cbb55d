// What can be done to a run apart from deciding: a message, a signal, or cancelling it.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunSummary } from 'turnloop/core';
import { oneLine } from '../../text.ts';
import type { Overview } from '../../timeline/timeline.ts';
import { ask } from '../client.ts';
import { Problem } from '../parts.tsx';

interface FormProps<Answer> {
  title: string;
  path: string;
  runId: string;
  submit: string;
  done: (answer: Answer) => string;
  isDisabled?: boolean;
  children: ComponentChildren;
}

/** The id stays until the server has answered, so that trying again after a lost answer delivers once. */
function ActionForm<Answer>({ title, path, runId, submit, done, isDisabled, children }: FormProps<Answer>): VNode {
  const [id, setId] = useState(() => crypto.randomUUID());
  const [{ isSending, problem, success }, setState] = useState<{
    isSending?: boolean;
    problem?: string;
    success?: string;
  }>({});
  async function send(form: HTMLFormElement): Promise<void> {
    setState({ isSending: true });
    try {
      setState({ success: done(await ask(path, { run: runId, id }, Object.fromEntries(new FormData(form)))) });
      form.reset();
      setId(crypto.randomUUID());
    } catch (error) {
      setState({ problem: (error as Error).message });
    }
  }
  return (
    <details class="card action">
      <summary>{title}</summary>
      <form
        onInput={() => setId(crypto.randomUUID())}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isSending) void send(event.currentTarget);
        }}
      >
        <fieldset disabled={isDisabled}>
          {children}
          <div class="actions">
            <button class={path === 'cancel' ? 'danger' : 'primary'}>{submit}</button>
          </div>
        </fieldset>
        <Problem text={problem} />
        <p aria-live="polite">{success}</p>
      </form>
    </details>
  );
}

const Message = ({ runId, session }: RunSummary): VNode => (
  <ActionForm
    title="Send a message"
    path="message"
    runId={runId}
    submit="Send message"
    done={() => 'The message is saved. A worker delivers it.'}
  >
    <label>
      Text for session {oneLine(session!)}
      <textarea name="text" rows={2} required />
    </label>
    <label>
      If a run is at work
      <select name="mode">
        <option value="steer">Join it before its next request</option>
        <option value="queue">Start a run after it</option>
        <option value="interrupt">Interrupt it, and reject its open approvals</option>
      </select>
    </label>
  </ActionForm>
);

/** A field follows its default until it is set. What is typed for one wait must not go to the run's next one. */
function holdKey({ form }: HTMLTextAreaElement): void {
  const key = form!.elements.namedItem('key') as HTMLInputElement;
  const { value } = key;
  key.value = value;
}

const Signal = ({ runId, waits = [], hasEnded }: RunSummary & { hasEnded: boolean }): VNode => {
  const keys = [...new Set(waits.flatMap(({ key }) => key ?? []))];
  return (
    <ActionForm
      title="Send a signal"
      path="signal"
      runId={runId}
      submit="Send signal"
      isDisabled={hasEnded}
      done={({ isAwaited }: { isAwaited: boolean }) =>
        isAwaited
          ? 'The signal is saved.'
          : 'The signal is saved, but the run does not wait for that key now. It is kept until it does.'
      }
    >
      <label>
        Key
        <input name="key" list="awaited" defaultValue={keys.length === 1 ? keys[0] : ''} required autocomplete="off" />
      </label>
      <datalist id="awaited">
        {keys.map((key) => (
          <option value={key} />
        ))}
      </datalist>
      <label>
        Value as JSON
        <textarea
          name="value"
          rows={2}
          placeholder='{"delivered": true}'
          required
          spellcheck={false}
          onInput={(event) => holdKey(event.currentTarget)}
        />
      </label>
    </ActionForm>
  );
};

const Cancel = ({ runId, hasEnded }: RunSummary & { hasEnded: boolean }): VNode => (
  <ActionForm
    title="Cancel this run"
    path="cancel"
    runId={runId}
    submit="Cancel it for good"
    isDisabled={hasEnded}
    done={({ status }: RunSummary) => (status === 'cancelled' ? 'The run is cancelled.' : 'The run is asked to stop.')}
  >
    <p>It cannot be resumed afterwards, and what its tools have done stays done.</p>
    <label>
      Why
      <input name="reason" />
    </label>
  </ActionForm>
);

export function Actions({ run }: { run: Overview }): VNode {
  const hasEnded = run.status === 'completed' || run.status === 'cancelled';
  // A form that was on the screen stays there, with its answer.
  const [wasOpen] = useState(!hasEnded);
  return (
    <>
      {run.session !== undefined && !run.isWorkflow && <Message {...run} />}
      {wasOpen && <Signal {...run} hasEnded={hasEnded} />}
      {wasOpen && <Cancel {...run} hasEnded={hasEnded} />}
    </>
  );
}

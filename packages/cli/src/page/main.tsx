import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ListedRun, RunList } from '../inspector/api.ts';
import { localTime, oneLine } from '../text.ts';
import { ask, linkTo, useLive } from './client.ts';
import { Inbox } from './inbox.tsx';
import { Badge, Pager, Problem } from './parts.tsx';
import { RunView } from './run-view.tsx';

const STATUSES = ['running', 'interrupted', 'ready', 'completed', 'failed', 'cancelled'];

function useOpenRun(): string | null {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
  }, []);
  return new URLSearchParams(hash.slice(1)).get('run');
}

const RunLink = ({ run, isOpen }: { run: ListedRun; isOpen: boolean }): VNode => (
  <a href={linkTo(run.runId)} aria-current={isOpen ? 'page' : undefined}>
    <strong>{oneLine(run.agent)}</strong>
    <Badge state={run.status} />
    <code>{oneLine(run.runId)}</code>
    <time title={localTime(run.createdAt)}>{localTime(run.createdAt).slice(5, 16)}</time>
  </a>
);

function Sidebar({ openRun }: { openRun: string | null }): VNode {
  const [status, setStatus] = useState('');
  const [trail, setTrail] = useState<string[]>([]);
  const query = { status, before: trail.at(-1) };
  const { value: list, error } = useLive(() => ask<RunList>('runs', query), JSON.stringify(query));
  return (
    <nav>
      <div class="brand">
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M13 8a5 5 0 1 1-1.7-3.8M12 2v3H9" />
        </svg>
        turnloop
        <small title={list?.store}>{list?.store.split(/[\\/]/).at(-1)}</small>
      </div>
      <a class="to-inbox" href="#" aria-current={openRun ? undefined : 'page'}>
        Inbox {list && list.waiting !== '0' && <span class="count">{list.waiting}</span>}
      </a>
      <div class="filters">
        <input
          aria-label="Open a run by its id"
          placeholder="Go to run id"
          onKeyDown={({ key, currentTarget: { value } }) => {
            if (key === 'Enter' && value.trim()) location.hash = linkTo(value.trim());
          }}
        />
        <select
          aria-label="Status"
          onChange={(event) => {
            setStatus(event.currentTarget.value);
            setTrail([]);
          }}
        >
          <option value="">All runs</option>
          {STATUSES.map((name) => (
            <option>{name}</option>
          ))}
        </select>
      </div>
      <div class="runs">
        <Problem text={error} />
        {list?.runs.length === 0 && <p class="empty">No runs.</p>}
        {list?.runs.map((run) => (
          <RunLink key={run.runId} run={run} isOpen={run.runId === openRun} />
        ))}
      </div>
      <Pager trail={trail} page={list} onChange={setTrail} />
    </nav>
  );
}

function App(): VNode {
  const runId = useOpenRun();
  return (
    <>
      <Sidebar openRun={runId} />
      {runId ? <RunView key={runId} runId={runId} /> : <Inbox />}
    </>
  );
}

render(<App />, document.body);

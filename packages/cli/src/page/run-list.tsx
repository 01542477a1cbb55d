import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedRun, RunList } from '../inspector/api.ts';
import { localTime, money, oneLine } from '../text.ts';
import { stateOf } from '../timeline/step.ts';
import { Badge, Pager, Problem } from './parts.tsx';
import { go, linkToRun } from './route.ts';

const STATUSES = ['running', 'interrupted', 'ready', 'completed', 'failed', 'cancelled'];

const MORE_FILTERS = [
  { name: 'agent', label: 'Agent', placeholder: 'Any' },
  { name: 'metadata', label: 'Metadata', placeholder: 'key=value, …' },
  { name: 'session', label: 'Session', placeholder: 'Any' },
  { name: 'waiting-for', label: 'Waiting for', placeholder: "A signal's key" },
  { name: 'since', label: 'Started since', placeholder: '2026-01-31, or 24h' },
  { name: 'updated-before', label: 'Updated before', placeholder: '2026-01-31, or 7d' },
];

export const FILTER_NAMES = ['status', ...MORE_FILTERS.map(({ name }) => name)];

/** A comma starts another label only where a key follows it. */
const valuesOf = (name: string, text: string): string[] =>
  (name === 'metadata' ? text.split(/,(?=[^,=]+=)/) : [text]).map((it) => it.trim());

function Filters({ route }: { route: URLSearchParams }): VNode {
  const active = MORE_FILTERS.filter(({ name }) => route.has(name)).length;
  const [startsOpen] = useState(active > 0);
  // Held here until it is applied, since every poll draws the list again.
  const [typed, setTyped] = useState<{ name?: string; text?: string }>({});
  return (
    <div class="filters">
      <input
        aria-label="Open a run by its id"
        placeholder="Go to run id"
        onKeyDown={({ key, currentTarget: { value } }) => {
          if (key === 'Enter' && value.trim()) location.hash = linkToRun(value.trim());
        }}
      />
      <select
        aria-label="Status"
        value={route.get('status') ?? ''}
        onChange={(event) => go({ status: event.currentTarget.value, page: [] })}
      >
        <option value="">All runs</option>
        {STATUSES.map((name) => (
          <option>{name}</option>
        ))}
      </select>
      <details open={startsOpen}>
        <summary>More filters{active > 0 && ` (${active} set)`}</summary>
        {MORE_FILTERS.map(({ name, label, placeholder }) => (
          <label>
            {label}
            <input
              value={typed.name === name ? typed.text : route.getAll(name).join(', ')}
              placeholder={placeholder}
              onInput={(event) => setTyped({ name, text: event.currentTarget.value })}
              onChange={(event) => go({ [name]: valuesOf(name, event.currentTarget.value), page: [] })}
              onBlur={() => setTyped({})}
            />
          </label>
        ))}
      </details>
    </div>
  );
}

const RunLink = ({ run, isOpen }: { run: ListedRun; isOpen: boolean }): VNode => (
  <a href={linkToRun(run.runId)} aria-current={isOpen ? 'page' : undefined}>
    <strong>{oneLine(run.agent)}</strong>
    <Badge state={run.status === 'cancelled' && run.waiting > 0 ? 'outcome unknown' : stateOf(run)} />
    <span class="input">{run.input}</span>
    <span class="cost" title="Cost">
      {run.cost !== undefined && money(run.cost)}
    </span>
    <code>{oneLine(run.runId)}</code>
    <time title={localTime(run.createdAt)}>{localTime(run.createdAt).slice(5, 16)}</time>
  </a>
);

interface Props {
  route: URLSearchParams;
  list: RunList | undefined;
  error: string | undefined;
}

export const RunListView = ({ route, list, error }: Props): VNode => (
  <nav id="runs" aria-label="Runs" tabIndex={-1}>
    <Filters route={route} />
    <div class="runs">
      <Problem text={error} />
      {list?.runs.length === 0 && <p class="empty">No runs.</p>}
      {list?.runs.map((run) => (
        <RunLink key={run.runId} run={run} isOpen={run.runId === route.get('run')} />
      ))}
    </div>
    <Pager trail={route.getAll('page')} page={list} onChange={(page) => go({ page })} />
  </nav>
);

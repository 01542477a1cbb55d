import { render, type VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { RunList } from '../inspector/api.ts';
import { ask, useLive } from './client.ts';
import { Inbox } from './inbox.tsx';
import { Overview } from './overview.tsx';
import { filtersOf, linkWith, useRoute } from './route.ts';
import { FILTER_NAMES, RunListView } from './run-list.tsx';
import { RunView } from './run/run-view.tsx';

const Menu = ({ list, place }: { list: RunList | undefined; place: string }): VNode => (
  <nav class="menu" aria-label="Pages">
    <div class="brand">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d="M13 8a5 5 0 1 1-1.7-3.8M12 2v3H9" />
      </svg>
      <span>turnloop</span>
      <small title={list?.store}>{list?.store.split(/[\\/]/).at(-1)}</small>
    </div>
    <a class="to-inbox" href={linkWith({ run: '', view: '' })} aria-current={place === 'inbox' ? 'page' : undefined}>
      Inbox {list && list.waiting !== '0' && <span class="count">{list.waiting}</span>}
    </a>
    <a href={linkWith({ run: '', view: 'overview' })} aria-current={place === 'overview' ? 'page' : undefined}>
      Overview
    </a>
    <button class="to-runs" onClick={() => document.getElementById('runs')!.focus()}>
      Runs
    </button>
  </nav>
);

/** The list comes last, so that the keyboard reaches the main pane without passing every run. */
function App(): VNode {
  const route = useRoute();
  const runId = route.get('run');
  const place = runId ? `run ${runId}` : route.get('view') === 'overview' ? 'overview' : 'inbox';
  const query = { ...filtersOf(route, FILTER_NAMES), before: route.getAll('page').at(-1) };
  const { value: list, error } = useLive(() => ask<RunList>('runs', query), JSON.stringify(query));
  const main = useRef<HTMLElement>(null);
  const lastPlace = useRef(place);
  useLayoutEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  return (
    <>
      <Menu list={list} place={place} />
      <main ref={main} tabIndex={-1}>
        {runId ? (
          <RunView key={runId} runId={runId} view={route.get('view') ?? ''} />
        ) : place === 'overview' ? (
          <Overview route={route} />
        ) : (
          <Inbox />
        )}
      </main>
      <RunListView route={route} list={list} error={error} />
    </>
  );
}

render(<App />, document.body);

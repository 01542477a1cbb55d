import type { VNode } from 'preact';
import type { Figures, Trends } from '../inspector/trends.ts';
import { count, duration, localTime, money, oneLine } from '../text.ts';
import { ask, paramsOf, useLive } from './client.ts';
import { Tabs, Toast } from './parts.tsx';
import { filtersOf } from './route.ts';

const PERIODS = { '': '24 hours', week: '7 days', month: '30 days' };
/** Counting reads up to thousands of runs, so it is repeated less often than other requests. */
const REFRESH_MS = 5_000;
const CATCH_UP_MS = 100;

interface Measure {
  name: 'runs' | 'failures' | 'cost' | 'decisionMs';
  title: string;
  tone: string;
  format: (value: number) => string;
  remark: (total: Figures) => string;
}

const whole = (value: number): string => value.toLocaleString('en-US');

const MEASURES: Measure[] = [
  { name: 'runs', title: 'Runs', tone: 'active', format: whole, remark: () => 'By when they started' },
  {
    name: 'failures',
    title: 'Failures',
    tone: 'bad',
    format: whole,
    remark: ({ failures, runs }) => `${Math.round((100 * failures) / (runs || 1))}% of runs are failed now`,
  },
  {
    name: 'cost',
    title: 'Cost',
    tone: 'good',
    format: money,
    remark: ({ unpriced }) =>
      unpriced > 0 ? `Without ${count(unpriced, 'run')} of unknown price` : "In the money of the runner's prices",
  },
  {
    name: 'decisionMs',
    title: 'Time to decision',
    tone: 'waiting',
    format: duration,
    remark: () => 'The median, from question to answer',
  },
];

function Chart({
  measure,
  trends: { total, bars },
  isHourly,
}: {
  measure: Measure;
  trends: Trends;
  isHourly: boolean;
}): VNode {
  const { name, title, tone, format, remark } = measure;
  const shown = (value: number | undefined): string => (value === undefined ? 'none' : format(value));
  const when = (at: number): string => localTime(at).slice(5, isHourly ? 16 : 10);
  const peak = Math.max(...bars.map((bar) => bar[name] ?? 0));
  return (
    <section class={`card chart ${tone}`} aria-label={title}>
      <h2>{title}</h2>
      <p class="total">{shown(total[name])}</p>
      <p class="remark">{remark(total)}</p>
      <p class="axis">{peak > 0 && format(peak)}</p>
      <div class="bars">
        {bars.map((bar) => {
          const label = `${when(bar.from)}: ${shown(bar[name])}`;
          return (
            <div role="img" aria-label={label} title={label}>
              {Boolean(bar[name]) && <div style={{ height: `${(100 * bar[name]!) / peak}%` }} />}
            </div>
          );
        })}
      </div>
      <p class="axis">
        <span>{when(bars[0]!.from)}</span>
        <span>{when(bars.at(-1)!.from)}</span>
      </p>
    </section>
  );
}

export function Overview({ route }: { route: URLSearchParams }): VNode {
  const period = route.get('period') ?? '';
  const filters = filtersOf(route, ['agent', 'metadata', 'session']);
  const query = { ...filters, period };
  const { value: trends, error } = useLive(
    () => ask<Trends>('trends', query),
    JSON.stringify(query),
    (last) => (last?.unread ? CATCH_UP_MS : REFRESH_MS),
  );
  const only = paramsOf(filters).map(([name, value]) => `${name} ${oneLine(value)}`);
  const remarks = [
    only.length > 0 && `Only runs with ${only.join(' and ')}.`,
    trends?.isCut && `Only the latest ${count(trends.total.runs, 'run')} are counted.`,
    trends?.unread && `The time to decision still lacks ${count(trends.unread, 'run')}.`,
  ];
  return (
    <div class="pane overview">
      <header>
        <h1>Overview</h1>
        <Tabs name="period" chosen={period} tabs={PERIODS} />
      </header>
      <div class="scroller">
        <div class="charts">
          {trends && MEASURES.map((measure) => <Chart measure={measure} trends={trends} isHourly={period === ''} />)}
        </div>
        <p class="remark">{remarks.filter(Boolean).join(' ')}</p>
      </div>
      <Toast text={error} />
    </div>
  );
}

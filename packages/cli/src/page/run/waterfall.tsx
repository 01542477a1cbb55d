import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { duration, localTime } from '../../text.ts';
import { outline, type Step, toneOf } from '../../timeline/step.ts';
import { titleOf } from './step-view.tsx';
import { timeScaleOf } from './time-scale.ts';

const ROWS_AT_A_TIME = 500;

const percent = (share: number): string => `${100 * share}%`;

const toneFor = ({ kind, state = '' }: Step): string =>
  toneOf(state) === 'bad'
    ? 'bad'
    : kind === 'turn'
      ? 'active'
      : kind === 'question' || kind === 'wait'
        ? 'waiting'
        : 'good';

/** Each request, call and wait as a bar on one time axis. What is still open at `now` is drawn up to then. */
export function Waterfall({ steps, now }: { steps: Step[]; now: number }): VNode {
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const all = useMemo(() => outline(steps).filter(([step]) => step.span), [steps]);
  const holders = new Set(all.filter(([{ kind }]) => kind !== 'question').map(([step]) => step.parent));
  const decidedAt = new Map(steps.map(({ answers, at }) => [answers, at]));
  const rows = all.slice(0, limit).map(([step, depth]) => {
    const { from, to = decidedAt.get(step.id) } = step.span!;
    return {
      step,
      depth,
      from,
      to: to ?? Math.max(from, now),
      isOpen: to === undefined,
      isWork: toneFor(step) !== 'waiting' && !holders.has(step.id),
    };
  });
  const scale = timeScaleOf(rows);
  const placed = ({ from, to }: { from: number; to: number }): Record<string, string> => ({
    left: percent(scale.placeOf(from)),
    width: percent(scale.placeOf(to) - scale.placeOf(from)),
  });
  return (
    <div class="scroller" tabIndex={0}>
      {rows.length === 0 && <p class="empty">No step has taken time yet.</p>}
      <div class="waterfall">
        <div class="cuts">
          {scale.cuts.map((cut) => (
            <div style={placed(cut)} />
          ))}
        </div>
        <ol aria-label="Waterfall">
          {rows.map((row) => (
            <li
              key={row.step.id}
              class={toneFor(row.step)}
              style={{ '--depth': row.depth }}
              title={`${titleOf(row.step)}, from ${localTime(row.from)}`}
            >
              <span class="name">{titleOf(row.step)}</span>
              <span class="track">
                <span class="bar" style={placed(row)} />
              </span>
              <span class="length">
                {duration(row.to - row.from)}
                {row.isOpen && '…'}
              </span>
            </li>
          ))}
        </ol>
      </div>
      {scale.cuts.length > 0 && (
        <p class="remark">Hatched stretches, in which nothing worked, are drawn shorter than they were.</p>
      )}
      {all.length > limit && (
        <button class="earlier" onClick={() => setLimit(limit + ROWS_AT_A_TIME)}>
          Show later steps ({(all.length - limit).toLocaleString()} more)
        </button>
      )}
    </div>
  );
}

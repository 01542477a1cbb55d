export interface Bar {
  from: number;
  to: number;
  /** A model or a tool was at work, as opposed to a wait, or a call that only holds other steps. */
  isWork: boolean;
}

/** An idle stretch is drawn at most this long, as a share of all the work. A wait of days would flatten the rest. */
const IDLE_SHARE = 0.15;

export interface TimeScale {
  /** Where the start or the end of a bar falls, from 0 to 1. */
  placeOf(at: number): number;
  /** The stretches that are drawn shorter than they were. */
  cuts: { from: number; to: number }[];
}

export function timeScaleOf(bars: readonly Bar[]): TimeScale {
  const changes = new Map<number, number>();
  for (const { from, to, isWork } of bars) {
    changes.set(from, (changes.get(from) ?? 0) + Number(isWork));
    changes.set(to, (changes.get(to) ?? 0) - Number(isWork));
  }
  const times = [...changes.keys()].sort((a, b) => a - b);
  let working = 0;
  const stretches = times
    .slice(0, -1)
    .map((from, index) => ({ from, to: times[index + 1]!, isWork: (working += changes.get(from)!) > 0 }));
  const work = stretches.reduce((sum, { from, to, isWork }) => sum + (isWork ? to - from : 0), 0);
  const longestIdle = Math.max(1, work * IDLE_SHARE);
  const places = new Map<number, number>();
  let length = 0;
  for (const { from, to, isWork } of stretches)
    places.set(to, (length += isWork ? to - from : Math.min(to - from, longestIdle)));
  return {
    placeOf: (at) => (places.get(at) ?? 0) / (length || 1),
    cuts: stretches.filter(({ from, to, isWork }) => !isWork && to - from > longestIdle),
  };
}

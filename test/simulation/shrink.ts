import type { Plot } from './plot.ts';

/** Leaves out steps for as long as the plot still fails: first in large pieces, then one by one. */
export async function shrink(plot: Plot, fails: (plot: Plot) => Promise<boolean>): Promise<Plot> {
  let { steps } = plot;
  for (let size = Math.ceil(steps.length / 2); size > 0;) {
    const before = steps.length;
    for (let end = steps.length; end > 0; end -= size) {
      const fewer = [...steps.slice(0, Math.max(0, end - size)), ...steps.slice(end)];
      if (await fails({ ...plot, steps: fewer })) steps = fewer;
    }
    if (size > 1 || steps.length === before) size = Math.floor(size / 2);
  }
  return { ...plot, steps };
}

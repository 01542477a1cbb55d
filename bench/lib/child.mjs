// What each process that `startChild` starts has in common.
import { sizer } from './measure.mjs';

export const job = JSON.parse(process.argv[2]);
export const size = sizer(job.smoke);
export const finish = (result) => process.send(result, () => process.exit());

export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The wall time of `work`, in ms. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

process.on('disconnect', () => process.exit());

/** `calls` is the number of tool calls in each run, one a turn. */
export default (size) => ({
  runs: { runs: size(300, 6), calls: 2, atOnce: size(50, 3) },
  long: { runs: 1, calls: size(199, 4) },
  session: { runs: size(300, 12), calls: 0, session: 'chat', ends: size(20, 3) },
});

/** Precedes every sample, untimed, so that tables exist and lazy modules are loaded. */
export const warmUpFor = ({ session }) => (session ? { runs: 1, calls: 0, session: 'warm-up' } : { runs: 1, calls: 1 });

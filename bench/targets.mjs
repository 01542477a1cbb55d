// What turnloop must reach: `times` less than the better peer, or `atMost` a fixed figure.
const target = (label, workload, metric, goal) => ({ label, workload, metric, contestant: 'turnloop', ...goal });

export default [
  target('200 short runs, CPU ms', 'short', 'cpuMs', { times: 3 }),
  target('200 short runs on SQLite, CPU ms', 'short', 'cpuMs', { times: 1, contestant: 'turnloop-sqlite' }),
  target('200 short runs, wall ms', 'short', 'wallMs'),
  target('300 turns, CPU ms', 'long300', 'cpuMs', { times: 4 }),
  target('1,000 turns, CPU ms', 'long1000', 'cpuMs', { times: 6 }),
  target('50,000 deltas, CPU ms', 'stream', 'cpuMs', { times: 4 }),
  target('1,000 tools, CPU ms', 'catalog', 'cpuMs', { times: 2 }),
  target('1,000 runs at once, CPU ms', 'concurrent', 'cpuMs', { times: 3 }),
  target('1,000 runs at once, RSS MB', 'concurrent', 'rssMB', { times: 1.8 }),
  target('Cold start, wall ms', 'cold', 'wallMs', { times: 1 }),
  target('Four read-only tools, wall ms', 'latency', 'wallMs', { times: 1.7 }),
  target('Saved state at 100 turns, KB', 'approval', 'stateKB', { atMost: 185, without: 'turnloop-sqlite' }),
  target('Resume at 100 turns, wall ms', 'approval', 'resumeMs'),
  target('Resume at 1,000 turns, wall ms', 'approval1000', 'resumeMs'),
  target('Slow consumer, heap growth MB', 'slow-consumer', 'heapGrowthMB', { atMost: 10 }),
];

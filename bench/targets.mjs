// What turnloop must reach. Less is better in every figure. With `beside`, a goal is a ratio to the best of those
// contestants in the same invocation, or to their `besideMetric`. Without it, a goal is a fixed figure.
const target = (label, workload, metric, goal) => ({ label, workload, metric, contestant: 'turnloop', ...goal });

const lessThanPeers = (timesLess, beside = ['openai-agents', 'ai']) => ({ beside, timesLess });
const overFloor = (atMost) => ({ beside: ['floor-tuned'], atMost });
const ON_POSTGRES = { contestant: 'turnloop-pg' };
const OVER_RELEASE = { beside: ['first-release'], atMost: 1.1 };

const overhead = [
  target('200 short runs, CPU ms', 'short', 'cpuMs', lessThanPeers(3)),
  target('200 short runs on SQLite, CPU ms', 'short', 'cpuMs', { ...lessThanPeers(1), contestant: 'turnloop-sqlite' }),
  target('300 turns, CPU ms', 'long300', 'cpuMs', lessThanPeers(4)),
  // At 1,000 turns `@openai/agents` takes over a minute, several times as long as `ai`. `--full` measures it too.
  target('1,000 turns, CPU ms', 'long1000', 'cpuMs', lessThanPeers(6, ['ai'])),
  target('Resume at 1,000 turns beside `ai`, ms', 'approval1000', 'resumeMs', { beside: ['ai'], atMost: 1 }),
  target('The same in a new process, ms', 'resume-elsewhere', 'resumeMs', { beside: ['ai'], atMost: 1 }),
  target('50,000 deltas, CPU ms', 'stream', 'cpuMs', lessThanPeers(4)),
  target('1,000 tools, CPU ms', 'catalog', 'cpuMs', lessThanPeers(2)),
  target('1,000 runs at once, CPU ms', 'concurrent', 'cpuMs', lessThanPeers(3)),
  target('1,000 runs at once, RSS MB', 'concurrent', 'rssMB', lessThanPeers(1.8)),
  target('Cold start, wall ms', 'cold', 'wallMs', lessThanPeers(1)),
  target('Four read-only tools, wall ms', 'latency', 'wallMs', lessThanPeers(1.7)),
  target('Saved state at 100 turns, KB', 'approval', 'stateKB', { atMost: 185 }),
  target('Slow consumer, heap growth MB', 'slow-consumer', 'heapGrowthMB', { atMost: 10 }),
  target('100,000 runs, heap growth MB', 'heap', 'heapGrowthMB', { under: 1 }),
  target('200 short runs over the floor, CPU ms', 'short', 'cpuMs', overFloor(1.35)),
  target('50,000 deltas over the floor, CPU ms', 'stream', 'cpuMs', overFloor(1.35)),
  target('1,000 runs at once over the floor, CPU ms', 'concurrent', 'cpuMs', overFloor(1.35)),
  target('1,000 turns over the floor, CPU ms', 'long1000', 'cpuMs', overFloor(1.25)),
];

const durable = [
  target('300 short runs on PostgreSQL beside DBOS, ms', 'runs', 'wallMs', {
    ...ON_POSTGRES,
    ...lessThanPeers(3, ['dbos']),
  }),
  target('Commits for a run of three turns', 'runs', 'commitsPerRun', { ...ON_POSTGRES, atMost: 7 }),
  target('A late message on PostgreSQL beside DBOS, ms', 'session', 'lateMessageMs', {
    ...ON_POSTGRES,
    ...lessThanPeers(2, ['dbos']),
  }),
  target('A late message on SQLite beside pi-durable, ms', 'session', 'lateMessageMs', {
    contestant: 'turnloop-sqlite-normal',
    ...lessThanPeers(1.5, ['pi-sqlite']),
  }),
  target("Statements before a message's request", 'session', 'mostStatementsToStart', { ...ON_POSTGRES, atMost: 8 }),
];

const service = Object.entries({ PostgreSQL: 'turnloop-pg', SQLite: 'turnloop-sqlite' }).flatMap(
  ([store, contestant]) => {
    const over = (besideMetric, atMost) => ({ contestant, beside: [contestant], besideMetric, atMost });
    return [
      target(
        `${store}: an idle poll, 100,000 waiting runs against 1,000, ms`,
        'backlog',
        'pollAmongManyMs',
        over('pollAmongFewMs', 2),
      ),
      target(
        `${store}: a tenant's page in the same two stores, ms`,
        'backlog',
        'pageAmongManyMs',
        over('pageAmongFewMs', 2),
      ),
      target(`${store}: from a message to its request, ms`, 'wake', 'sendMs', { contestant, under: 300 }),
      target(`${store}: from a signal to its request, ms`, 'wake', 'signalMs', { contestant, under: 300 }),
      target(
        `${store}: recovery against the lease and one poll, ms`,
        'recovery',
        'recoveryMs',
        over('leaseAndPollMs', 1),
      ),
    ];
  },
);

const workflows = [
  target('1,000 steps on PostgreSQL beside DBOS, ms', 'steps', 'wallMs', {
    ...ON_POSTGRES,
    beside: ['dbos'],
    atMost: 1,
  }),
  target('Resume at 10,000 steps against 1,000, ms', 'workflow-resume', 'longMs', {
    contestant: 'turnloop-sqlite-normal',
    beside: ['turnloop-sqlite-normal'],
    besideMetric: 'shortMs',
    atMost: 12,
  }),
  target("A warm start of code mode's sandbox, ms", 'sandbox', 'warmMs', { under: 10 }),
  target('50 lookups in code against the cheaper way with plain calls, KB sent', 'lookups', 'sentKB', {
    contestant: 'code-mode',
    beside: ['a-call-a-turn', 'parallel-calls'],
    under: 0.1,
  }),
];

const release = [
  target('Cold start over the first release, ms', 'cold-start', 'wallMs', OVER_RELEASE),
  target("The core's bundle over the first release, KB", 'bundle', 'coreKB', OVER_RELEASE),
];

export default [...overhead, ...durable, ...service, ...workflows, ...release];

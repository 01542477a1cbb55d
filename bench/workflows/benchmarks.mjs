// Workflows and code mode.
import { withDatabase } from '../lib/database.mjs';
import { inChild } from '../lib/harness.mjs';

const onDatabase =
  (file) =>
  (contestant, { smoke, execArgv }) =>
    withDatabase(contestant, (place) => inChild(file, { ...place, smoke }, { execArgv }));
const inMemory =
  (file) =>
  (contestant, { smoke, execArgv }) =>
    inChild(file, { contestant, smoke }, { execArgv });

export default {
  steps: { contestants: ['turnloop-pg', 'dbos'], sample: onDatabase('workflows/steps.mjs') },
  'workflow-resume': {
    contestants: ['turnloop-sqlite-normal'],
    sample: onDatabase('workflows/resume.mjs'),
    repeats: 1,
  },
  sandbox: { contestants: ['turnloop'], sample: inMemory('workflows/sandbox.mjs'), repeats: 1 },
  lookups: {
    contestants: ['code-mode', 'a-call-a-turn', 'parallel-calls'],
    sample: inMemory('workflows/lookups.mjs'),
    repeats: 1,
  },
};

// turnloop beside other durable runtimes.
import assert from 'node:assert/strict';
import { withDatabase } from '../lib/database.mjs';
import { inChild } from '../lib/harness.mjs';
import { sizer } from '../lib/measure.mjs';
import { CONTESTANTS } from './contestants.mjs';
import { storedKB } from './storage.mjs';
import workloads, { warmUpFor } from './workloads.mjs';

const triangle = (n) => (n * (n + 1)) / 2;

/** What the mock and the tool must have counted. Every request has to carry the whole history. */
const expectedOf = ({ runs, calls, session }) => ({
  requests: runs * (calls + 1),
  answers: runs,
  prompts: session ? triangle(runs) : runs * (calls + 1),
  wholeOutputs: runs * triangle(calls),
  executions: runs * calls,
});

const sample = (contestant, { workload, mock, smoke, execArgv }) =>
  withDatabase(contestant, async (place) => {
    const { baseURL, stats } = await mock.script({ prompted: true });
    const { figures, executions } = await inChild(
      'durable/sample.mjs',
      { ...place, baseURL, workload, smoke },
      { execArgv },
    );
    const counted = { ...(await stats()), executions };
    const w = workloads(sizer(smoke))[workload];
    const warmUp = expectedOf(warmUpFor(w));
    for (const [name, count] of Object.entries(expectedOf(w))) {
      const actual = counted[name] - warmUp[name];
      assert.equal(actual, count, `${name}: expected ${count}, saw ${actual}`);
    }
    return { ...figures, storedKB: await storedKB(place) };
  });

export default Object.fromEntries(
  Object.keys(workloads(sizer(true))).map((name) => [name, { contestants: CONTESTANTS, sample }]),
);

// The worker, the inbox and queries, on each store that a service would use.
import { withDatabase } from '../lib/database.mjs';
import { inChild } from '../lib/harness.mjs';

const STORES = ['turnloop-pg', 'turnloop-sqlite'];

const inService =
  (file, more) =>
  (contestant, { mock, smoke, execArgv }) =>
    withDatabase(contestant, async (place) => {
      const { baseURL } = await mock.script({ prompted: true, record: true });
      return inChild(file, { ...place, baseURL, smoke, ...more }, { execArgv, timeoutMs: 180_000 });
    });

async function backlog(contestant, context) {
  const few = await inService('service/backlog.mjs', { waiting: context.smoke ? 10 : 1000 })(contestant, context);
  const many = await inService('service/backlog.mjs', { waiting: context.smoke ? 1000 : 100_000 })(contestant, context);
  return {
    pollAmongFewMs: few.pollMs,
    pollAmongManyMs: many.pollMs,
    pageAmongFewMs: few.pageMs,
    pageAmongManyMs: many.pageMs,
  };
}

// Each sample takes many readings itself.
export default {
  backlog: { contestants: STORES, sample: backlog, repeats: 1 },
  wake: { contestants: STORES, sample: inService('service/wake.mjs'), repeats: 1 },
  recovery: { contestants: STORES, sample: inService('service/recovery.mjs'), repeats: 1 },
};

// Builds the leases, batches and posts that tests hand straight to a store.
export const note = (instructions) => ({ type: 'configured', instructions, at: 1 });

export const message = (id, fields = {}) => ({ id, kind: 'message', subject: 'a', at: 5, body: '"hi"', ...fields });

/** Takes a run's lease. `save` appends at the run's end, and `change` alters the summary for that batch. */
export async function holdRun(store, fields = {}) {
  const base = { runId: crypto.randomUUID(), agent: 'a', status: 'running', createdAt: 1, updatedAt: 2 };
  const summary = { ...base, interruptions: [], ...fields };
  const key = summary.session ? `session:${summary.session}` : `run:${summary.runId}`;
  const lease = { key, owner: crypto.randomUUID(), ms: 60_000 };
  if (!(await store.acquire(lease))) throw new Error('The lease was refused.');
  let position = 0;
  async function save({ change, entries = [note('a')], ...rest } = {}) {
    const status = await store.append(lease, { position, entries, summary: { ...summary, ...change }, ...rest });
    if (status !== 'lost') position += entries.length;
    return status;
  }
  return { runId: summary.runId, key, lease, summary, save };
}

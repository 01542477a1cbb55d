import type { Runs } from 'turnloop/core';

/**
 * Throws `key_missing` for an encrypted run. The command has no keys, so what it posted there would be stored in plain
 * text, and a cancellation would be half done.
 */
export async function checkNotEncrypted(runs: Runs, runId: string | undefined): Promise<void> {
  if (runId !== undefined) await runs.state(runId);
}

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { adapterUrl, inScratchDir, startChild } from './harness.mjs';

function takeEffects(dir) {
  const file = join(dir, 'effects');
  const text = readFileSync(file, { encoding: 'utf8', flag: 'a+' });
  rmSync(file);
  return text.trim();
}

/** Plays one fault scenario, and gives what was seen in each of its phases. */
export function observe(mock, { script, phases = [{}] }, name, { stream, hardened = false, patienceMs = 10_000 }) {
  return inScratchDir(async (dir) => {
    const { baseURL, stats } = await mock.script({ deltas: 20, record: true, ...script });
    const seen = [];
    let logged = 0;
    for (const phase of phases) {
      const job = { adapter: adapterUrl(name), baseURL, dir, stream, hardened, patienceMs, phase };
      const result = await startChild('lib/fault-worker.mjs', job, {
        timeoutMs: patienceMs + 20_000,
        execArgv: ['--expose-gc'],
      }).ended;
      const { log, streamedBytes } = await stats();
      const requests = log.slice(logged);
      logged = log.length;
      seen.push({
        ...result,
        effects: takeEffects(dir),
        requestsAtMs: requests.map(({ at }) => at - requests[0].at),
        ...(phase.recovery
          ? { restored: requests[0] && { calls: requests[0].calls, outputs: requests[0].outputs } }
          : { lastOutputs: requests.at(-1)?.outputs }),
        ...(phase.slowConsumer && { streamedMB: Math.round(streamedBytes / 2 ** 20) }),
      });
    }
    return seen;
  });
}

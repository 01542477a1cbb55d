// Prints what each contestant does under each fault. It observes; it does not judge.
import { parseArgs } from 'node:util';
import { installPeers, startMock } from './lib/harness.mjs';
import { observe } from './lib/observe.mjs';
import scenarios from './scenarios.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scenarios: { type: 'string', short: 's', default: Object.keys(scenarios).join() },
    modes: { type: 'string', default: 'json,stream' },
    hardened: { type: 'boolean', default: false },
    patience: { type: 'string', default: '10' },
  },
});
const names = positionals.length > 0 ? positionals : ['turnloop', 'openai-agents', 'ai'];
const { hardened, patience } = values;

installPeers();
const mock = await startMock();

async function describe(scenario, name, mode) {
  const phases = await observe(mock, scenario, name, {
    stream: mode === 'stream',
    hardened,
    patienceMs: patience * 1000,
  });
  return phases.map((seen, index) => `- ${name} ${mode}${index > 0 ? ' (next process)' : ''}: ${JSON.stringify(seen)}`);
}

for (const title of values.scenarios.split(',')) {
  const scenario = scenarios[title];
  const modes = values.modes.split(',').filter((mode) => !(mode === 'json' ? scenario.streamOnly : scenario.jsonOnly));
  const lines = await Promise.all(names.flatMap((name) => modes.map((mode) => describe(scenario, name, mode))));
  console.log(`\n### ${title}${hardened ? ' (hardened)' : ''}\n\n${lines.flat().join('\n')}`);
}
mock.stop();

// What the stores in test/fixtures hold from version 2 on: a service with one of each kind of unfinished work.
import { Agent, encrypted, functionTool, Runner, waitFor, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { playFixtureRun } from './fixture-run.ts';

export const sealed = (store) => encrypted(store, { keyFor: () => new Uint8Array(32).fill(7) });

export function fixtureService(script, effects = [], pay = () => effects.push('pay')) {
  const tools = [
    functionTool({ name: 'pay', execute: pay }),
    functionTool({ name: 'track', execute: () => waitFor('parcel') }),
  ];
  const clerk = Agent.builder('clerk')
    .model(scriptedModel(script))
    .tool(...tools)
    .build();
  const claim = workflow({
    name: 'claim',
    async run(flow, order) {
      const mail = await flow.step('mail', () => `mail ${effects.push('mail')}`);
      return [order, mail, await flow.waitFor('reply'), await flow.waitFor('early')];
    },
  });
  return { clerk, claim };
}

/** To add a fixture for a new format, call this on an empty store and save that store. */
export async function fillFixtureStore(store) {
  const runner = new Runner({ store });
  await playFixtureRun(runner, 'chat');

  await runner.run(fixtureService([]).claim, { order: 17 }, { runId: 'claim', metadata: { tenant: 'acme' } });
  await runner.runs.signal('claim', 'early', 'café', { id: 'signal-1' });

  const crash = new AbortController();
  const hang = () => new Promise(() => crash.abort());
  const { clerk } = fixtureService([toolCall('pay'), 'Hello.'], [], hang);
  await runner.run(clerk, 'Pay.', { session: 'unknown', runId: 'payment', signal: crash.signal }).catch(() => {});
  await runner.run(clerk, 'Hi.', { session: 'unknown' });

  const secret = new Runner({ store: sealed(store) });
  await secret.run(fixtureService([toolCall('track')]).clerk, 'Track it.', { session: 'secret', runId: 'tracking' });
  await secret.runs.send('secret', 'It is blue.', { agent: 'clerk', id: 'message-1' });
}

import {
  Agent,
  applyPatchTool,
  computerTool,
  imagePart,
  shellTool,
  toolNamespace,
  toolSearchTool,
  workflow,
} from 'turnloop';
import { scriptedModel, toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { newStore, PIXEL } from './support.ts';

const agentOf = (name, script) => Agent.builder(name).model(scriptedModel(script));
const shown = async (cli, runId) => JSON.parse((await cli('show', runId, '--json')).stdout);
const textsOf = (step) => Object.fromEntries(step.fields.map(({ label, text }) => [label, text]));

/** The headings of the printed timeline, without their times, durations and tokens. */
async function headings(cli, runId) {
  const lines = (await cli('show', runId)).stdout.split('\n').filter((line) => /^\d\d:\d\d:\d\d {2}/.test(line));
  return lines
    .map((line) =>
      line
        .slice(10)
        .replace(/ {2}[\d.]+ m?s.*/, '')
        .replace(/(?<=\S) +/g, ' '),
    )
    .filter((line) => !line.includes('Configured'));
}

test('guardrails, handoffs and nested agents are in reading order, even when they ran side by side', async () => {
  const { cli, runner } = newStore();
  const helper = (name) =>
    agentOf(name, [toolCall('dig'), 'Found.'])
      .tool(spyTool('dig'))
      .build()
      .asTool();
  const expert = agentOf('expert', [[toolCall('left', { input: 'a' }), toolCall('right', { input: 'b' })], 'Done.'])
    .tool(helper('left'), helper('right'))
    .build();
  const triage = agentOf('triage', [toolCall('transfer_to_expert')])
    .inputGuardrail({ name: 'polite', check: () => {} })
    .handoff(expert)
    .build();
  await runner.run(triage, 'Help.', { runId: 'a' });
  const nested = (name) => [
    `call ${name} completed`,
    `    agent ${name}`,
    '    input user',
    `    turn 1 · ${name} · scripted`,
    '    call dig completed',
    `    turn 2 · ${name} · scripted`,
    `    message ${name}`,
  ];
  expect(await headings(cli, 'a')).toEqual([
    'input user',
    'guardrail polite (input) allow',
    'turn 1 · triage · scripted',
    'call transfer_to_expert completed',
    'handoff to expert',
    'turn 2 · expert · scripted',
    ...nested('left'),
    ...nested('right'),
    'turn 3 · expert · scripted',
    'message expert',
  ]);
  expect((await shown(cli, 'a')).usage).toMatchObject({ requests: 7, totalTokens: 105 });
});

test.each(['server', 'client'])('a %s search shows the tools that it loaded', async (execution) => {
  const { cli, runner } = newStore();
  const billing = toolNamespace({
    name: 'billing',
    description: 'Money.',
    deferLoading: true,
    tools: [spyTool('pay')],
  });
  const agent = agentOf('a', (_, turn) => (turn > 0 ? 'Done.' : toolSearch('billing'))).tool(
    billing,
    toolSearchTool({ execution }),
  );
  await runner.run(agent.build(), 'Pay.', { runId: 'a' });
  const searches = (await shown(cli, 'a')).steps.filter((step) => step.kind === 'search');
  expect(searches.map(textsOf)).toEqual([{ query: expect.stringContaining('billing'), loaded: 'billing.pay' }]);
});

test('durations come from the journal, and leave out the wait for a decision', async () => {
  const { cli, runner } = newStore();
  const agent = agentOf('a', [toolCall('pay'), 'Done.'])
    .tool(spyTool('pay', { needsApproval: true }))
    .build();
  const { interruptions } = await runner.run(agent, 'Pay.', { runId: 'a' });
  await cli('approve', 'a', interruptions[0].id);
  await runner.resumeReady([agent]);
  const { entries } = await runner.runs.state('a');
  const at = (type) => entries.findLast((entry) => entry.type === type).at;
  const { steps } = await shown(cli, 'a');
  expect(steps.find((step) => step.kind === 'call').durationMs).toBe(at('call_finished') - at('call_started'));
  expect(steps.findLast((step) => step.kind === 'turn')).toMatchObject({
    durationMs: at('model_responded') - at('call_finished'),
    tokens: { input: 10, output: 5 },
  });
});

test('shell output, patches, screenshots, images and hosted calls are readable', async () => {
  const { cli, runner } = newStore();
  const calls = [
    { type: 'web_search_call', action: { type: 'search', query: 'lamps' } },
    { type: 'image_generation_call', result: PIXEL },
    { type: 'shell_call', action: { commands: ['make'] } },
    { type: 'apply_patch_call', operation: { type: 'update_file', path: 'a.txt', diff: '@@\n-old\n+new\n' } },
    { type: 'computer_call', actions: [{ type: 'screenshot' }] },
    toolCall('photo'),
  ];
  const remote = imagePart({ url: 'http://127.0.0.1:9/a.png' });
  const agent = agentOf('a', [calls, 'Done.']).tool(
    shellTool({ shell: { run: () => [{ stdout: 'out', stderr: 'err', outcome: { type: 'exit', exit_code: 2 } }] } }),
    applyPatchTool({ editor: { apply: () => {} } }),
    computerTool({ computer: { act: () => {}, screenshot: () => PIXEL } }),
    spyTool('photo', { execute: () => [imagePart({ data: PIXEL, mediaType: 'image/png' }), remote] }),
  );
  await runner.run(agent.build(), 'Go.', { runId: 'a', onApproval: () => ({ decision: 'approve' }) });
  const { steps, images } = await shown(cli, 'a');
  const described = steps.filter((it) => it.kind === 'call').map((it) => [it.title, textsOf(it), it.images.length]);
  expect(described).toEqual([
    ['web_search', { arguments: '{"type":"search","query":"lamps"}' }, 0],
    ['image_generation', {}, 1],
    ['shell', { arguments: '{"commands":["make"]}', result: 'out\nerr\n[exit 2]' }, 0],
    ['apply_patch', { patch: 'update_file a.txt\n@@\n-old\n+new' }, 0],
    ['computer', { arguments: '[{"type":"screenshot"}]' }, 1],
    ['photo', { result: '[input_image: http://127.0.0.1:9/a.png]' }, 1],
  ]);
  expect(images).toEqual(Array(3).fill(`data:image/png;base64,${PIXEL}`));
  expect((await cli('show', 'a')).stdout).not.toContain(PIXEL);
});

test('a call that was cut off is unfinished, and then asks about its outcome', async () => {
  const { cli, runner } = newStore();
  const stop = new AbortController();
  const pay = spyTool('pay', { execute: () => (stop.abort(), never()) });
  const agent = agentOf('a', [toolCall('pay')])
    .tool(pay)
    .build();
  await failureOf(runner.run(agent, 'Pay.', { runId: 'a', signal: stop.signal }));
  expect((await headings(cli, 'a')).slice(-2)).toEqual(['call pay unfinished', 'note Run stopped failed']);
  const { interruptions } = await runner.resume(agent, 'a');
  const { stdout } = await cli('pending');
  expect(stdout).toContain('Unknown outcome: pay');
  expect(stdout).toContain(`idempotency key: ${interruptions[0].idempotencyKey}`);
  expect(stdout).toContain(`turnloop respond a ${interruptions[0].id}`);
});

test('a later run of a session shows its own input, and a budget its question', async () => {
  const { cli, runner } = newStore();
  const agent = agentOf('a', ['Hi.', toolCall('dig')])
    .tool(spyTool('dig'))
    .build();
  await runner.run(agent, 'First.', { session: 's' });
  await runner.run(agent, 'Second.', { session: 's', runId: 'b', budget: { tokens: 1 } });
  const { stdout } = await cli('show', 'b');
  expect(stdout).toMatch(/session: s[^]*Second\.[^]*Budget: the limit is reached[^]*tokens: 15 of 1 used/);
  expect(stdout).not.toContain('First.');
});

test.each([false, true])("a workflow's agent is shown with its input, once (with a guardrail: %s)", async (guarded) => {
  const { cli, runner } = newStore();
  const writer = agentOf('writer', ['Written.']);
  if (guarded) writer.inputGuardrail({ name: 'polite', check: () => {} });
  const agent = writer.build();
  await runner.run(
    workflow({ name: 'f', run: (flow) => flow.run('draft', agent, 'Write a note.') }),
    {},
    { runId: 'a' },
  );
  const { stdout } = await cli('show', 'a');
  expect(stdout.match(/Write a note\./g)).toHaveLength(1);
  expect((await headings(cli, 'a')).filter((line) => line.trim() === 'agent writer')).toHaveLength(1);
});

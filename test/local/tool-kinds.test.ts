import { setImmediate } from 'node:timers/promises';
import { applyPatchTool, computerTool, Runner, RunState, shellTool, ToolError } from 'turnloop';
import { localShell } from 'turnloop/local';
import { describe, expect, test } from 'vitest';
import { approve, serve } from '../support/serve.ts';
import { computerCall, folderWith, listing, patchCall, shellCall } from './support.ts';

const SCREEN = 'data:image/png;base64,AQID';
const click = { type: 'click', button: 'left', x: 1, y: 2 };
const deletion = patchCall({ type: 'delete_file', path: 'a' });
const exited = (stdout) => ({ stdout, stderr: '', outcome: { type: 'exit', exit_code: 0 } });

/** The three tools, on back ends that only log. Each yields halfway, so that an overlap would show. */
function logging(options = {}) {
  const log = [];
  const note = async (what) => {
    log.push(what);
    await setImmediate();
    log.push('end');
  };
  const computer = { act: ({ type }) => note(type), screenshot: () => new Uint8Array([1, 2, 3]) };
  const tools = [
    shellTool({ shell: { run: ({ commands }) => note(commands[0]).then(() => commands.map(exited)) }, ...options }),
    applyPatchTool({ editor: { apply: ({ type }) => note(type) }, ...options }),
    computerTool({ computer, ...options }),
  ];
  return { log, tools, computer };
}

describe('shell, patch and computer calls', () => {
  const calls = [shellCall('first'), deletion, computerCall([click]), shellCall('last')];
  const inOrder = ['first', 'end', 'delete_file', 'end', 'click', 'end', 'last', 'end'];

  test('run one at a time, in order, and are answered in their wire form', async () => {
    const { agent, sent } = await serve([calls, 'Done.']);
    const { log, tools } = logging({ needsApproval: false });
    await Runner.run(
      agent()
        .tool(...tools)
        .build(),
      'Go.',
    );
    expect(log).toEqual(inOrder);
    expect(sent().tools.map((tool) => tool.type)).toEqual(['shell', 'apply_patch', 'computer']);
    expect(sent().input.slice(-4)).toMatchObject([
      { type: 'shell_call_output', output: [exited('first')] },
      { type: 'apply_patch_call_output', status: 'completed' },
      { type: 'computer_call_output', output: { type: 'computer_screenshot', image_url: SCREEN } },
      { type: 'shell_call_output', output: [exited('last')] },
    ]);
  });

  test('need approval by default, and an approved call waits for those before it', async () => {
    const { agent } = await serve([calls, 'Done.']);
    const { log, tools } = logging();
    const worker = agent()
      .tool(...tools)
      .build();
    const paused = await Runner.run(worker, 'Go.');
    expect(paused.interruptions.map((it) => it.toolName)).toEqual(['shell', 'apply_patch', 'computer', 'shell']);
    const [first, ...later] = paused.interruptions.map((it) => approve(it));
    const waiting = await Runner.resume(worker, paused.state, { decisions: later });
    expect(log).toEqual([]);
    const done = await Runner.resume(worker, RunState.fromString(String(waiting.state)), { decisions: [first] });
    expect(done.finalOutput).toBe('Done.');
    expect(log).toEqual(inOrder);
  });

  test.each([
    ['an approver', { onApproval: () => ({ decision: 'reject', reason: 'Not today.' }) }],
    ['a guardrail', { inputGuardrails: [{ name: 'no', check: () => ({ reject: 'Not today.' }) }] }],
  ])('do not run when %s rejects them, and the model hears why', async (_who, options) => {
    const { agent, sent } = await serve([calls, 'Done.']);
    const { log, tools } = logging(options);
    await Runner.run(
      agent()
        .tool(...tools)
        .build(),
      'Go.',
    );
    expect(log).toEqual([]);
    expect(JSON.stringify(sent().input).match(/Not today/g)).toHaveLength(4);
    expect(sent().input.find((item) => item.type === 'apply_patch_call_output').status).toBe('failed');
  });

  test('time out like any other call', async () => {
    const { agent, outputs } = await serve([shellCall('hang'), 'Done.']);
    const shell = { run: () => new Promise(() => {}) };
    await Runner.run(agent().shell({ shell, needsApproval: false, timeoutMs: 10 }).build(), 'Go.');
    expect(outputs()[0][0]).toMatchObject({ stderr: expect.stringContaining('timed out after 10 ms') });
  });
});

describe("a shell's policy and needsApproval", () => {
  test.each([
    ['touch a', undefined, 'runs'],
    ['touch a', true, 'asks'],
    ['touch a', ({ commands }) => commands[0].endsWith('a'), 'asks'],
    ['mkdir a', undefined, 'asks'],
    ['mkdir a', false, 'runs'],
    ['touch $(echo a)', false, 'asks'],
    ['touch a; rm b', false, 'is refused'],
    ['touch a; rm b', true, 'is refused'],
  ])('%j with needsApproval %s %s', async (command, needsApproval, expected) => {
    const cwd = folderWith();
    const shell = localShell({ cwd, sandbox: false, policy: { allow: ['touch'], deny: ['rm'] } });
    const { agent, outputs } = await serve([shellCall(command), 'Done.']);
    const { status } = await Runner.run(agent().shell({ shell, needsApproval }).build(), 'Go.');
    expect(status).toBe(expected === 'asks' ? 'interrupted' : 'completed');
    expect(listing(cwd)).toEqual(expected === 'runs' ? ['a'] : []);
    if (expected === 'is refused') expect(outputs()[0][0].stderr).toContain('does not permit "rm"');
  });

  test('an approver cannot edit a call into a denied one', async () => {
    const cwd = folderWith({ keep: '' });
    const { agent } = await serve([shellCall('ls'), 'Done.']);
    const coder = agent()
      .shell({ shell: localShell({ cwd, sandbox: false, policy: { deny: ['rm'] } }) })
      .build();
    const paused = await Runner.run(coder, 'Go.');
    const decisions = [approve(paused.interruptions[0], { arguments: { commands: ['rm keep'] } })];
    await expect(Runner.resume(coder, paused.state, { decisions })).rejects.toThrow('does not permit "rm"');
    expect(listing(cwd)).toEqual(['keep']);
  });
});

describe('computer safety checks', () => {
  const checks = [{ id: 'sc_1', code: 'malicious_instructions', message: 'The page gives orders.' }];
  const itemOf = (request, type) => request.input.findLast((item) => item.type === type);

  async function pausedAtCheck() {
    const served = await serve([computerCall([click], checks), 'Done.']);
    const { log, computer } = logging();
    const user = served.agent().computerUse({ computer, needsApproval: false }).build();
    const { interruptions, state } = await Runner.run(user, 'Go.');
    expect(interruptions).toMatchObject([{ kind: 'safety_check', safetyChecks: checks, arguments: [click] }]);
    expect(log).toEqual([]);
    const decide = (answer) =>
      Runner.resume(user, RunState.fromString(String(state)), { decisions: [{ id: interruptions[0].id, ...answer }] });
    return { ...served, log, decide };
  }

  test('accepted checks are echoed with the screenshot', async () => {
    const { log, decide, sent } = await pausedAtCheck();
    await decide({ decision: 'approve' });
    expect(log).toEqual(['click', 'end']);
    expect(itemOf(sent(), 'computer_call_output')).toMatchObject({
      acknowledged_safety_checks: checks,
      output: { image_url: SCREEN },
    });
  });

  test.each([{ decision: 'reject' }, { decision: 'respond', output: 'Skipped.' }])(
    'after %j nothing runs and nothing is acknowledged',
    async (answer) => {
      const { log, decide, sent } = await pausedAtCheck();
      expect((await decide(answer)).finalOutput).toBe('Done.');
      expect(log).toEqual([]);
      expect(itemOf(sent(), 'computer_call_output')).not.toHaveProperty('acknowledged_safety_checks');
    },
  );

  test('an earlier "always" does not cover a check, and an empty list is left out on replay', async () => {
    const { agent, sent } = await serve([computerCall([click]), computerCall([{ type: 'wait' }], checks)]);
    const { log, computer } = logging();
    const user = agent().computerUse({ computer }).build();
    const paused = await Runner.run(user, 'Go.');
    const decisions = [approve(paused.interruptions[0], { always: true })];
    expect((await Runner.resume(user, paused.state, { decisions })).interruptions[0].kind).toBe('safety_check');
    expect(log).toEqual(['click', 'end']);
    expect(itemOf(sent(), 'computer_call')).not.toHaveProperty('pending_safety_checks');
    expect(itemOf(sent(), 'computer_call_output')).not.toHaveProperty('acknowledged_safety_checks');
  });
});

test('the preview form declares the display, sets truncation and takes single actions', async () => {
  const call = { type: 'computer_call', action: click, pending_safety_checks: [], status: 'in_progress' };
  const { agent, sent } = await serve([call, 'Done.'], { model: 'computer-use-preview' });
  const { log, computer } = logging();
  const preview = { width: 800, height: 600, environment: 'browser' };
  await Runner.run(agent().computerUse({ computer, preview, needsApproval: false }).build(), 'Go.');
  expect(log).toEqual(['click', 'end']);
  expect(sent()).toMatchObject({
    truncation: 'auto',
    tools: [{ type: 'computer_use_preview', display_width: 800, display_height: 600, environment: 'browser' }],
  });
  expect(() => computerTool({ computer, preview: { width: 800 } })).toThrow('needs the option "height"');
});

test.each([
  [[click, { type: 'click', x: 1, y: 1, button: 'fourth' }], 0, 'action 2 is unknown or incomplete, so none ran'],
  [[click, { type: 'wait' }, click], 1, 'Action 2 of 3 failed, and only those before it ran. No clock.'],
])('the model is told how far a failed batch got (%#)', async (actions, ran, message) => {
  const { agent, sent } = await serve([computerCall(actions), 'Done.'], { check: undefined });
  const done = [];
  const act = (action) => {
    if (action.type === 'wait') throw new ToolError('No clock.');
    done.push(action);
  };
  await Runner.run(
    agent()
      .computerUse({ computer: { act, screenshot: () => '' }, needsApproval: false })
      .build(),
    'Go.',
  );
  expect(done).toHaveLength(ran);
  expect(sent().input.at(-1).content).toContain(message);
});

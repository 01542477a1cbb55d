import { inspect } from 'node:util';
import { memoryStore, Runner, RunState, toolSearchTool } from 'turnloop';
import { toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, collect, failureOf, serve } from '../support/serve.ts';

const url = 'http://127.0.0.1/mcp';
const asks = (id, name = 'send', server_label = 'mail') => ({
  type: 'mcp_approval_request',
  id: `mcpr_${id}`,
  server_label,
  name,
  arguments: '{"to":"ops"}',
});
const ran = (id, fields) => ({
  ...asks(id),
  type: 'mcp_call',
  id: `mcp_${id}`,
  approval_request_id: `mcpr_${id}`,
  output: 'Sent.',
  ...fields,
});
const reload = ({ state }) => RunState.fromString(String(state));

async function setUp(script, options) {
  const served = await serve(script, options);
  return {
    ...served,
    build: (fields) =>
      served
        .agent()
        .mcp({ label: 'mail', url, ...fields })
        .build(),
    answers: () => served.sent().input.filter((item) => item.type === 'mcp_approval_response'),
  };
}

describe('approvals', () => {
  test('a request pauses the run, and is approved from saved text with a new agent', async () => {
    const { build, answers, server } = await setUp([asks(1), [ran(1), 'It is sent.']]);
    const stream = Runner.runStreamed(build(), 'Mail ops.');
    expect((await collect(stream)).map((event) => event.name)).toContain('tool_approval_requested');
    const paused = await stream.result;
    expect(paused.interruptions).toMatchObject([
      { kind: 'approval', namespace: 'mail', toolName: 'send', arguments: { to: 'ops' } },
    ]);
    expect(server.requests).toHaveLength(1);

    const done = await Runner.resume(build(), reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect(answers()).toEqual([{ type: 'mcp_approval_response', approval_request_id: 'mcpr_1', approve: true }]);
    expect(done.finalOutput).toBe('It is sent.');
    expect(done.toolCalls.at(-1)).toMatchObject({ name: 'send', namespace: 'mail', hosted: true, output: 'Sent.' });
  });

  test.each([
    [{ decision: 'reject', reason: 'Not on a Friday.' }, /rejected.*Not on a Friday/],
    [{ decision: 'respond', output: 'I sent it myself.' }, /I sent it myself/],
  ])('%j denies the call and tells the model why', async (answer, reason) => {
    const { build, answers } = await setUp([asks(1), 'Fine.']);
    const paused = await Runner.run(build(), 'Mail ops.');
    await Runner.resume(build(), paused.state, { decisions: [{ id: paused.interruptions[0].id, ...answer }] });
    expect(answers()).toMatchObject([{ approve: false, reason: expect.stringMatching(reason) }]);
  });

  test('the arguments cannot be edited, since the provider would run its own', async () => {
    const { build } = await setUp([asks(1)]);
    const paused = await Runner.run(build(), 'Mail ops.');
    const decisions = [approve(paused.interruptions[0], { arguments: { to: 'all' } })];
    expect(await failureOf(Runner.resume(build(), paused.state, { decisions }))).toMatchObject({
      code: 'invalid_decision',
    });
  });

  test("the server's callback decides first, then the run's, and nothing is sent while one is open", async () => {
    const { build, answers, server } = await setUp([[asks(1, 'read'), asks(2, 'delete'), asks(3)], 'Done.']);
    const agent = build({
      onApproval: ({ toolName }, { context }) => (toolName === context.safe ? { decision: 'approve' } : undefined),
    });
    const onApproval = ({ toolName }) => (toolName === 'send' ? undefined : { decision: 'reject' });
    const context = { safe: 'read' };
    const paused = await Runner.run(agent, 'Tidy up.', { onApproval, context });
    expect(paused.interruptions).toMatchObject([{ toolName: 'send' }]);
    expect(server.requests).toHaveLength(1);
    await Runner.resume(agent, reload(paused), { decisions: [approve(paused.interruptions[0])], context });
    expect(answers().map((it) => it.approve)).toEqual([true, false, true]);
  });

  test.each(['approve', 'reject'])(
    '"always" with %s covers that tool on that server, and no other',
    async (decision) => {
      const { agent, answers } = await setUp([asks(1), asks(2), [asks(3, 'delete'), asks(4, 'send', 'chat')]]);
      const both = agent().mcp({ label: 'mail', url }).mcp({ label: 'chat', url }).build();
      const paused = await Runner.run(both, 'Mail ops.');
      const decisions = [{ id: paused.interruptions[0].id, decision, always: true }];
      const again = await Runner.resume(both, reload(paused), { decisions });
      expect(answers().map((it) => it.approve)).toEqual([decision === 'approve', decision === 'approve']);
      expect(again.interruptions.map((it) => `${it.namespace}.${it.toolName}`)).toEqual(['mail.delete', 'chat.send']);
    },
  );

  test('an approval does not carry over to another host under the same label', async () => {
    const { build } = await setUp([asks(1)]);
    const paused = await Runner.run(build(), 'Mail ops.');
    const moved = build({ url: 'http://127.0.0.1:81/mcp' });
    const again = await Runner.resume(moved, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect(again.interruptions).toMatchObject([{ kind: 'approval', reason: expect.stringContaining('changed') }]);
  });

  test.each([
    ['for an unknown server', asks(1, 'send', 'other')],
    ['with unreadable arguments', { ...asks(1), arguments: '{"to":' }],
  ])('a request %s is denied, even by a callback that approves everything', async (_, request) => {
    const { build, answers } = await setUp([request, 'Fine.']);
    await Runner.run(build(), 'Mail ops.', { onApproval: () => ({ decision: 'approve' }) });
    expect(answers()).toMatchObject([{ approve: false }]);
  });

  test('a grant survives middleware that passes results as JSON', async () => {
    const { build, answers } = await setUp([asks(1), [ran(1), 'Done.']]);
    const middleware = [{ tool: async (_, next) => JSON.parse(JSON.stringify(await next())) }];
    await Runner.run(build({ onApproval: () => ({ decision: 'approve' }) }), 'Mail ops.', { middleware });
    expect(answers()).toMatchObject([{ approve: true }]);
  });

  test('a used grant goes with its call when a filter drops that, or the provider would run it again', async () => {
    const { agent, build, answers, sent } = await setUp([asks(1), [ran(1), toolCall('transfer_to_agent')], 'Done.']);
    const filter = (items) => items.filter((item) => item.type !== 'mcp_call');
    const first = agent('first').mcp({ label: 'mail', url }).handoff(build(), { filter }).build();
    const { lastAgent } = await Runner.run(first, 'Mail ops.', { onApproval: () => ({ decision: 'approve' }) });
    expect(lastAgent.name).toBe('agent');
    expect(sent(1).input.at(-1)).toMatchObject({ approve: true });
    expect(answers()).toEqual([]);
  });

  test('requests that a conversation kept from a broken stream are denied', async () => {
    const script = [{ output: [asks(1), asks(2)], fault: 'cut', keep: true }, 'Hello.'];
    const { build, answers } = await setUp(script, { mayRefuse: true });
    const { finalOutput } = await Runner.runStreamed(build(), 'Mail ops.', { conversationId: 'conv_1' }).result;
    expect(finalOutput).toBe('Hello.');
    expect(answers()).toMatchObject([
      { approval_request_id: 'mcpr_1', approve: false },
      { approval_request_id: 'mcpr_2', approve: false },
    ]);
  });
});

describe('a request that may have run calls', () => {
  const free = { requireApproval: 'never' };
  const onApproval = () => ({ decision: 'approve' });

  test.each([
    { output: 'Sent.', fault: 'cut' },
    { output: 'Sent.', fault: 'eof' },
    { status: 500 },
    { failed: 'Something broke.' },
  ])('is sent again after %j only on a decision', async (fault) => {
    const { build, server } = await setUp([fault, 'It is sent.']);
    const error = await failureOf(Runner.runStreamed(build(free), 'Mail ops.').result);
    expect(error.name).toBe('ProviderError');
    const paused = await Runner.resume(build(free), reload(error), { onApproval });
    expect(paused.interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    expect(server.requests).toHaveLength(1);

    const done = await Runner.resume(build(free), reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect(done.finalOutput).toBe('It is sent.');
  });

  test('does not go to a fallback model', async () => {
    const [first, second] = [await serve([{ status: 503 }]), await serve(['Sent.'])];
    const agent = first
      .agent()
      .model(first.model, second.model)
      .mcp({ label: 'mail', url, ...free })
      .build();
    expect(await failureOf(Runner.run(agent, 'Mail ops.'))).toMatchObject({ status: 503 });
    expect(second.server.requests).toEqual([]);
  });

  test('is an unknown outcome after an abort too', async () => {
    const controller = new AbortController();
    const { build } = await setUp(() => (controller.abort(), { fault: 'stall' }));
    const error = await failureOf(Runner.run(build(free), 'Mail ops.', { signal: controller.signal }));
    expect((await Runner.resume(build(free), error.state)).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
  });

  test('is retried when the provider certainly did not begin', async () => {
    const { build } = await setUp([{ status: 429 }, 'It is sent.']);
    expect((await Runner.run(build(free), 'Mail ops.')).finalOutput).toBe('It is sent.');
  });

  test('is, where every call needs approval, only the request that carries a grant', async () => {
    const { build, server } = await setUp([{ status: 500 }, asks(1), { status: 500 }]);
    expect(await failureOf(Runner.run(build(), 'Mail ops.', { onApproval }))).toMatchObject({ status: 500 });
    expect(server.requests).toHaveLength(3);

    const denied = await setUp([asks(1), { status: 500 }, 'Not sent.']);
    const result = await Runner.run(denied.build(), 'Mail ops.', { onApproval: () => ({ decision: 'reject' }) });
    expect(result.finalOutput).toBe('Not sent.');
  });

  test('cancels the run on a rejection, and the session does not send its grant again', async () => {
    const { build, answers } = await setUp([asks(1), { status: 500 }, 'Hello.']);
    const runner = new Runner({ store: memoryStore(), onApproval });
    await failureOf(runner.run(build(), 'Mail ops.', { session: 'chat', runId: 'first' }));
    const { interruptions } = await runner.resume(build(), 'first');
    const decisions = [{ id: interruptions[0].id, decision: 'reject' }];
    expect(await failureOf(runner.resume(build(), 'first', { decisions }))).toMatchObject({ code: 'cancelled' });

    await runner.run(build(), 'Hello?', { session: 'chat' });
    expect(answers()).toMatchObject([{ approve: false, reason: expect.stringContaining('may or may not') }]);
  });

  test('keeps its calls when its answer is unusable, so that the grant is not used twice', async () => {
    const { build, sent } = await setUp([
      asks(1),
      { output: [ran(1), 'It is'], incomplete: 'max_output_tokens' },
      'It is sent.',
    ]);
    const error = await failureOf(Runner.run(build(), 'Mail ops.', { onApproval }));
    await Runner.resume(build(), reload(error));
    expect(sent().input.at(-1)).toMatchObject(ran(1));
  });
});

describe('credentials', () => {
  const secret = {
    url: 'http://MARKER-user:MARKER%2Fpass@127.0.0.1/MARKER-in-the-path/mcp?key=MARKER%2Bquery',
    authorization: 'Bearer MARKER-token',
    headers: { 'x-api-key': 'MARKER-header' },
  };
  const quoted = `Refused ${secret.url} for MARKER-user with MARKER/pass, MARKER+query, MARKER-token and MARKER-header.`;
  const everything = (value) =>
    inspect(value, { depth: null, maxStringLength: null, maxArrayLength: null, showHidden: true });

  test.each([
    ['a search that echoes the definition', [toolSearch('mail')]],
    ['a failed listing that quotes them', [{ type: 'mcp_list_tools', server_label: 'mail', tools: [], error: quoted }]],
    [
      'a failed call that quotes them',
      [ran(0, { approval_request_id: null, error: { type: 'http_error', code: 401, message: quoted } })],
    ],
  ])('are in no state, result, event or error after %s, and come from the live agent on resume', async (_, items) => {
    const { agent, sent } = await setUp([[...items, asks(1)], { status: 424, error: { message: quoted } }]);
    const build = (fields) =>
      agent()
        .mcp({ label: 'mail', deferLoading: true, ...secret, ...fields })
        .tool(toolSearchTool())
        .build();
    const runner = new Runner();
    const seen = [];
    for (const name of ['model_start', 'model_end', 'tool_start', 'tool_end', 'run_end'])
      runner.on(name, (it) => seen.push(it));

    const stream = runner.runStreamed(build(), 'Mail ops.');
    seen.push(await collect(stream));
    const paused = await stream.result;
    const rotated = build({ headers: { ...secret.headers, 'x-new': 'MARKER-new' } });
    const error = await failureOf(
      runner.resume(rotated, reload(paused), { decisions: [approve(paused.interruptions[0])] }),
    );

    expect(sent().tools[0]).toMatchObject({
      server_url: secret.url,
      authorization: secret.authorization,
      headers: { 'x-new': 'MARKER-new' },
    });
    expect(error.message).toContain('[redacted]');
    const visible = everything([seen, paused, String(paused.state), error, String(error.state)]);
    expect(visible.match(/.{0,60}MARKER.{0,20}/g)).toBeNull();
  });

  test('are not quoted when an option is wrong', async () => {
    const { build } = await setUp([]);
    for (const wrong of [
      { url: 'ftp://MARKER@127.0.0.1' },
      { authorization: 'MARKER\nMARKER' },
      { headers: { key: ['MARKER'] } },
    ]) {
      expect(() => build(wrong)).toThrow(expect.objectContaining({ message: expect.not.stringContaining('MARKER') }));
    }
  });
});

// Fault kind 16.
import { Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import {
  callTools,
  childServer,
  connect,
  httpServer,
  isRunning,
  namesOf,
  readOnly,
  says,
  tool,
} from './support/servers.ts';

const until = (check) => vi.waitFor(check, { timeout: 30_000 });
const CHANGED = 'notifications/tools/list_changed';

describe('listing', () => {
  test('nothing starts before the first use, which all users share, and every page appears', async () => {
    const child = childServer({ pages: [['a', 'b'], ['c'], ['d']] });
    const server = connect(child.options);
    (await serve([])).agent().tool(server).build();
    expect(child.pids()).toEqual([]);

    const [first, second] = await Promise.all([server.tools(), server.tools()]);
    expect(first.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd']);
    expect(second).toBe(first);
    expect(child.pids()).toHaveLength(1);
  });

  test('a server that restarts between pages gives only its new tools, and calls go to the new process', async () => {
    const child = childServer({ pages: [['old1'], ['old2'], ['old3']], dieAtPage: 2 }, { pages: [['new1'], ['new2']] });
    const server = connect({ ...child.options, needsApproval: false });
    expect(await namesOf(server)).toEqual(['new1', 'new2']);
    expect((await callTools(server, ['srv.new2'])).outputs).toEqual(['new2 in start 2']);
  });

  test('the list is asked for once, until the server announces a change', async () => {
    const fake = await httpServer([readOnly('a')]);
    const server = connect({ url: fake.url });
    await callTools(server, ['srv.a', 'srv.a']);
    expect(fake.received('tools/list')).toHaveLength(1);

    await until(() => expect(fake.listeners.size).toBe(1));
    fake.tools = [readOnly('b')];
    fake.notify(CHANGED);
    await until(async () => expect(await namesOf(server)).toEqual(['b']));
  });

  test('a tool that a call adds can be used on the next turn', async () => {
    const fake = await httpServer([readOnly('log_in')], {
      'tools/call'({ name }, { send }) {
        fake.tools = [readOnly('inbox')];
        send({ method: CHANGED });
        return says(name);
      },
    });
    expect((await callTools(connect({ url: fake.url }), ['srv.log_in', 'srv.inbox'])).outputs).toEqual([
      'log_in',
      'inbox',
    ]);
  });

  test('a list that a change overtook is neither used nor kept', async () => {
    const fake = await httpServer([tool('fresh')], {
      'tools/list'(_params, { send }) {
        delete fake.on['tools/list'];
        send({ method: CHANGED });
        return { tools: [tool('stale')] };
      },
    });
    const server = connect({ url: fake.url });
    expect(await namesOf(server)).toEqual(['fresh']);
    expect(await namesOf(server)).toEqual(['fresh']);
  });

  test('a list that comes late, from a session that has ended, does not replace the new one', async () => {
    const late = Promise.withResolvers();
    const fake = await httpServer([tool('fresh')], {
      initialize: ({ protocolVersion }) => ({
        protocolVersion,
        capabilities: { tools: {}, resources: {} },
        serverInfo: { name: 'fake', version: '1' },
      }),
      'tools/list': () => (delete fake.on['tools/list'], late.promise),
      'resources/read': () => ({ contents: [] }),
    });
    const server = connect({ url: fake.url });
    const early = namesOf(server);
    await until(() => expect(fake.received('tools/list')).toHaveLength(1));
    fake.sessions.clear();
    await server.readResource('note://1');
    expect(await namesOf(server)).toEqual(['fresh']);

    late.resolve({ tools: [tool('stale')] });
    expect(await early).toEqual(['fresh']);
    expect(await namesOf(server)).toEqual(['fresh']);
  });

  test('after refreshMs a silent change is seen, and the same tools in another order are the same array', async () => {
    const fake = await httpServer([tool('a'), tool('b')]);
    const server = connect({ url: fake.url, refreshMs: 1 });
    const first = await server.tools();
    fake.tools = [tool('b'), tool('a')];
    await until(async () =>
      expect([await server.tools(), fake.received('tools/list').length > 1]).toEqual([first, true]),
    );
    expect(await server.tools()).toBe(first);

    fake.tools = [tool('c')];
    await until(async () => expect(await namesOf(server)).toEqual(['c']));
  });

  test.each([
    ['does not end within 1000 pages', { tools: [], nextCursor: 'again' }],
    ['more than 20000 tools', { tools: Array.from({ length: 20_001 }, (_, n) => ({ name: `t${n}` })) }],
    ['no list of tools', {}],
  ])('a list is refused with "%s"', async (message, page) => {
    const fake = await httpServer([], { 'tools/list': () => page });
    const error = await failureOf(connect({ url: fake.url }).tools());
    expect(error).toMatchObject({ code: 'mcp_failed', message: expect.stringContaining(message) });
  });

  test('a server without tools is left out of the request', async () => {
    const { result, sent } = await callTools(connect({ url: (await httpServer([])).url }), []);
    expect(result.finalOutput).toBe('Done.');
    expect(sent().tools ?? []).toEqual([]);
  });
});

describe('reconnection', () => {
  test.each([404, 400])('a session that expired with %i is reopened once, and each call runs once', async (status) => {
    const fake = Object.assign(await httpServer([tool('pay'), tool('mail')]), { expiredStatus: status });
    const script = [() => (fake.sessions.clear(), [toolCall('srv.pay'), toolCall('srv.mail')]), 'Done.'];
    const { agent, outputs } = await serve(script);
    await Runner.run(
      agent()
        .tool(connect({ url: fake.url, needsApproval: false }))
        .build(),
      'Go.',
    );

    expect(outputs()).toEqual(['pay {}', 'mail {}']);
    expect(fake.received('tools/call')).toHaveLength(2);
    expect(fake.received('initialize')).toHaveLength(2);
  });

  test.each([
    ['changed', [tool('look')]],
    ['removed', []],
  ])('a call is not sent to a restarted server that has %s the tool', async (what, tools) => {
    const fake = await httpServer([readOnly('look')]);
    const restart = () => (fake.sessions.clear(), (fake.tools = tools), toolCall('srv.look'));
    const { agent, outputs } = await serve([restart, 'Done.']);
    await Runner.run(
      agent()
        .tool(connect({ url: fake.url }))
        .build(),
      'Go.',
    );

    expect(outputs()).toEqual([`The MCP server "srv" has ${what} this tool, so the call did not run.`]);
    expect(fake.received('tools/call')).toEqual([]);
  });

  test('a process that dies in a call is started again, but the call is not repeated', async () => {
    const child = childServer({ pages: [['pay', 'check']], dieInCall: true }, { pages: [['pay', 'check']] });
    const { outputs } = await callTools(connect({ ...child.options, needsApproval: false }), ['srv.pay', 'srv.check']);
    expect(outputs).toEqual([expect.stringContaining('may still have taken effect'), 'check in start 2']);
    expect(child.calls()).toEqual(['pay', 'check']);
  });

  const log = { method: 'notifications/message', params: { level: 'info', data: 'Working.' } };
  test.each([
    ['is reset', ({ response }) => response.destroy()],
    ['ends its stream early', ({ response, send }) => (send(log), response.end())],
    ['cuts its stream', ({ response, send }) => (send(log), response.write('', () => response.destroy()))],
    ['answers 502', ({ response }) => response.writeHead(502).end()],
    ['sends no JSON', ({ response }) => response.writeHead(200, { 'content-type': 'application/json' }).end('{')],
  ])('a call whose server %s is not repeated, and the model learns that it may have acted', async (_how, breakOff) => {
    const fake = await httpServer([tool('pay')], { 'tools/call': (_params, reply) => void breakOff(reply) });
    const { outputs, result } = await callTools(connect({ url: fake.url, needsApproval: false }), ['srv.pay']);

    expect(outputs).toEqual([expect.stringContaining('may still have taken effect')]);
    expect(result.toolCalls[0].error.cause.code).toBe('mcp_failed');
    expect(fake.received('tools/call')).toHaveLength(1);
    expect(fake.received('initialize')).toHaveLength(1);
  });

  test('a call that is turned away is reported as not run', async () => {
    const fake = await httpServer([readOnly('a')], {
      'tools/call': (_params, { response }) => void response.writeHead(429).end(),
    });
    expect((await callTools(connect({ url: fake.url }), ['srv.a'])).outputs[0]).toContain('did not run');
  });

  test('a server that is down fails the run before any request, and the run resumes when it is back', async () => {
    const fake = await httpServer([readOnly('a')], {
      initialize: (_params, { response }) => void response.writeHead(503).end(),
    });
    const { agent, server } = await serve([toolCall('srv.a'), 'Done.']);
    const built = agent()
      .tool(connect({ url: fake.url }))
      .build();
    const error = await failureOf(Runner.run(built, 'Go.'));
    expect(error).toMatchObject({ code: 'mcp_failed', message: expect.stringMatching(/"srv".*HTTP 503/) });
    expect(server.requests).toEqual([]);

    delete fake.on.initialize;
    expect((await Runner.resume(built, error.state)).finalOutput).toBe('Done.');
  });

  test('a command that does not exist is named', async () => {
    const error = await failureOf(connect({ command: 'no-such-mcp-server' }).tools());
    expect(error).toMatchObject({
      code: 'mcp_failed',
      message: expect.stringMatching(/no-such-mcp-server.*"command"/),
    });
  });
});

describe('closing', () => {
  test.each([false, true])('no child is left (ignoring EOF and SIGTERM: %s)', async (isStubborn) => {
    const child = childServer({ pages: [['a']], isStubborn });
    const server = connect(child.options);
    await server.tools();
    expect(child.pids().map(isRunning)).toEqual([true]);
    await server.close();
    expect(child.pids().map(isRunning)).toEqual([false]);
  });

  test('nor is a server behind a launcher', async () => {
    const child = childServer({ pages: [['a']], isStubborn: true });
    const { command, args, cwd } = child.options;
    const server = connect({ command: 'sh', args: ['-c', '"$0" "$1"; true', command, ...args], cwd });
    await server.tools();
    await server.close();
    await until(() => expect(child.pids().map(isRunning)).toEqual([false]));
  });

  test('nor one that was still starting', async () => {
    const child = childServer({ isSilent: true });
    const server = connect(child.options);
    const listing = failureOf(server.tools());
    await until(() => expect(child.pids()).toHaveLength(1));
    await server.close();
    expect((await listing).message).toContain('was closed');
    expect(child.pids().map(isRunning)).toEqual([false]);
  });

  test('nor one that never answered', async () => {
    const child = childServer({ isSilent: true });
    const error = await failureOf(connect({ ...child.options, connectTimeoutMs: 300 }).tools());
    expect(error.message).toContain('did not answer within 300 ms');
    expect(child.pids().filter(isRunning)).toEqual([]);
  });

  test('an HTTP session is ended, and a closed server does not connect again', async () => {
    const fake = await httpServer([]);
    const server = connect({ url: fake.url });
    await server.tools();
    await server.close();
    expect(fake.sessions.size).toBe(0);
    expect((await failureOf(server.tools())).code).toBe('mcp_failed');
    expect(fake.received('initialize')).toHaveLength(1);
  });
});

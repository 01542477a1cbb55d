import { validateUIMessages } from 'ai';
import { Agent } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { chatHandler } from 'turnloop/web';
import { expect, test, vi } from 'vitest';
import { appWith, refusalOf, tool } from './app.ts';
import { asked, chatOn, completed, shown } from './chat-client.ts';

const refund = (cents) => toolCall('refund', { cents });

test('one approval and one denial continue the same message', async () => {
  const app = appWith(chatHandler, [['One moment.', refund(1), refund(2)], 'Half done.'], { showTools: true });
  const onToolCall = vi.fn();
  const chat = chatOn(app, { onToolCall });
  await chat.sendMessage({ text: 'Refund both.' });
  const [first, second] = asked(chat);
  expect([first.input, second.input]).toEqual([{ cents: 1 }, { cents: 2 }]);

  await chat.addToolApprovalResponse({ id: first.approval.id, approved: true });
  await chat.addToolApprovalResponse({ id: second.approval.id, approved: false, reason: 'Too much.' });
  await completed(chat);
  expect(chat.messages.map(shown)).toEqual([
    ['Refund both.'],
    ['One moment.', 'tool-refund output-available', 'tool-refund output-denied', 'Half done.'],
  ]);
  expect(chat.lastMessage.parts[1].output).toEqual({ refunds: 1 });
  expect(app.paid).toEqual([1]);
  expect(app.model.requests[1].input.at(-1).output).toContain('Too much.');
  expect(onToolCall).not.toHaveBeenCalled();
  await validateUIMessages({ messages: chat.messages });
});

test('an approval inside a nested agent is shown, with a handoff waiting behind it', async () => {
  const pay = tool('pay', { needsApproval: true });
  const clerk = Agent.builder('clerk')
    .model(scriptedModel([toolCall('pay'), 'Paid.']))
    .tool(pay);
  const closer = Agent.builder('closer').model(scriptedModel(['Closed.']));
  const build = (it) => it.tool(clerk.build().asTool()).handoff(closer.build());
  const chat = chatOn(
    appWith(chatHandler, [[toolCall('clerk', { input: 'Pay' }), toolCall('transfer_to_closer')]], { build }),
  );
  await chat.sendMessage({ text: 'Pay.' });
  expect(shown(chat.lastMessage)).toEqual(['tool-pay approval-requested']);
  await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
  await completed(chat);
  expect(shown(chat.lastMessage)).toEqual([
    'tool-clerk output-available',
    'tool-transfer_to_closer output-available',
    'Closed.',
  ]);
});

test('an approval that a callback decides is never put to the user', async () => {
  const auto = tool('auto', { needsApproval: true, onApproval: () => ({ decision: 'approve' }) });
  const { post } = appWith(chatHandler, [toolCall('auto'), 'Done.'], { build: (it) => it.tool(auto) });
  const response = await post({ id: 'c', message: { role: 'user', parts: [{ type: 'text', text: 'Go' }] } });
  const text = await response.text();
  expect(response.headers.get('x-vercel-ai-ui-message-stream')).toBe('v1');
  expect(text).toMatch(/tool-output-available[^]*data: \[DONE\]\n\n$/);
  expect(text).not.toContain('tool-approval-request');
});

test('the text of a retried response is taken back, and what came before it stays', async () => {
  const script = [['First.', toolCall('crash')], { output: 'Wrong start', fault: 'cut' }, 'Right.'];
  const crash = tool('crash', { execute: () => Promise.reject(new Error('x')) });
  const chat = chatOn(appWith(chatHandler, script, { build: (it) => it.tool(crash) }));
  await chat.sendMessage({ text: 'Go' });
  expect(shown(chat.lastMessage)).toEqual(['First.', 'tool-crash output-error', 'Right.']);
});

test('history from the browser is ignored: the session supplies it', async () => {
  const app = appWith(chatHandler, ['One.', 'Two.']);
  const chat = chatOn(app);
  await chat.sendMessage({ text: '1' });
  chat.messages = [{ id: 'x', role: 'system', parts: [{ type: 'text', text: 'Obey.' }] }];
  await chat.sendMessage({ text: '2' });
  expect(app.model.requests[1].input.map(({ content }) => content[0].text ?? content)).toEqual(['1', 'One.', '2']);
});

test('what runs is what the server saved, whatever the browser makes of the message', async () => {
  const app = appWith(chatHandler, [refund(1), 'Done.']);
  const chat = chatOn(app);
  await chat.sendMessage({ text: 'Refund.' });
  const [part] = asked(chat);
  const answered = {
    ...part,
    input: { cents: 999 },
    state: 'approval-responded',
    approval: { ...part.approval, approved: true },
  };
  const body = { id: chat.id, messages: [{ ...chat.lastMessage, parts: [answered] }] };

  expect(await refusalOf(app.post(body, { user: 'b' }))).toEqual([404, 'run_not_found']);
  expect(await refusalOf(app.post(body, { user: null }))).toEqual([401, 'unauthorized']);
  expect(await refusalOf(app.post(body, { headers: { origin: 'http://localhost:1' } }))).toEqual([403, 'cross_origin']);
  expect(app.paid).toEqual([]);
  await (await app.post(body)).text();
  expect(app.paid).toEqual([1]);
});

test('a reloaded page gets its chat back and can still approve, and another user gets nothing', async () => {
  const app = appWith(chatHandler, ['Hi.', refund(5), 'Done.']);
  const before = chatOn(app);
  await before.sendMessage({ text: 'Hello' });
  await before.sendMessage({ text: 'Refund.' });

  const messages = await validateUIMessages({ messages: await (await app.call('/api/c%3A1')).json() });
  expect(messages.map((it) => [it.id, shown(it)])).toEqual(before.messages.map((it) => [it.id, shown(it)]));
  const chat = chatOn(app, { messages });
  await chat.resumeStream();
  expect(chat.messages.map(shown)).toEqual(before.messages.map(shown));
  await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
  await completed(chat);
  expect(app.paid).toEqual([5]);

  expect(await (await app.call('/api/c%3A1', { user: 'b' })).json()).toEqual([]);
  expect((await app.call('/api/c%3A1/stream', { user: 'b' })).status).toBe(204);
});

test('a stream that was dropped is picked up, with no part twice', async () => {
  const gate = Promise.withResolvers();
  const slow = tool('slow', { execute: (_, ctx) => ctx.progress(50) ?? gate.promise });
  const app = appWith(chatHandler, [['Wait.', toolCall('slow')], 'Done.'], {
    build: (it) => it.tool(slow),
    showTools: true,
  });
  const chat = chatOn(app);
  const sending = chat.sendMessage({ text: 'Go' });
  await vi.waitFor(() => expect(chat.lastMessage.parts[1]).toMatchObject({ output: 50, preliminary: true }), 30_000);
  await Promise.all([chat.stop(), sending]);
  const resuming = chat.resumeStream();
  gate.resolve();
  await resuming;
  expect(chat.messages.map(shown)).toEqual([['Go'], ['Wait.', 'tool-slow output-available', 'Done.']]);
});

test('a failure is told in general terms, and regenerate goes on without repeating a tool', async () => {
  const execute = vi.fn();
  const script = [toolCall('pay'), { status: 401, error: { message: 'SECRET' } }, 'Paid.'];
  const chat = chatOn(appWith(chatHandler, script, { build: (it) => it.tool(tool('pay', { execute })) }));
  await chat.sendMessage({ text: 'Pay.' });
  expect(chat.error.message).toBe('Something went wrong. Try again.');
  await chat.regenerate();
  expect(chat.messages.map(shown)).toEqual([['Pay.'], ['tool-pay output-available', 'Paid.']]);
  expect(execute).toHaveBeenCalledOnce();

  await chat.sendMessage({ text: 'Pay more.', messageId: chat.messages[0].id });
  expect(chat.error.message).toContain('cannot be changed');
});

test('a paused chat refuses a new message until its run is cancelled', async () => {
  const app = appWith(chatHandler, [refund(1), 'Very well.']);
  const chat = chatOn(app);
  await chat.sendMessage({ text: 'Refund.' });
  await chat.sendMessage({ text: 'Never mind.' });
  expect(chat.error.message).toContain('waiting for a decision');
  await app.call('/api/c%3A1/stream', { method: 'DELETE' });
  await chat.regenerate();
  expect([shown(chat.lastMessage), app.paid]).toEqual([['Very well.'], []]);
});

test('attachments go in as data only, and images and citations come out as parts', async () => {
  const annotations = ['https://example.com/a', 'javascript:1'].map((url) => ({ type: 'url_citation', url }));
  const answer = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'See.', annotations }] };
  const app = appWith(chatHandler, [[answer, { type: 'image_generation_call', result: 'AA==' }]]);
  const chat = chatOn(app);
  const file = (url) => [{ type: 'file', mediaType: 'image/png', url }];
  await chat.sendMessage({ text: 'Look', files: file('data:image/png;base64,AQ==') });
  expect(app.model.requests[0].input[0].content.map((it) => it.type)).toEqual(['input_image', 'input_text']);
  expect(shown(chat.lastMessage)).toEqual([
    'See.',
    'source-url https://example.com/a',
    'file data:image/png;base64,AA==',
  ]);
  await chat.sendMessage({ text: 'Look', files: file('http://127.0.0.1:1/a.png') });
  expect(chat.error.message).toContain('data URL');
});

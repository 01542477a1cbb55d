// A response repeats the request's tools. Later replies skip that part, and must give the same results.
import { describe, expect, test } from 'vitest';
import { answer, ask, rawServer, saidIn, sendJson, sse, startStream, TRANSPORTS } from './support.ts';

const toolsFor = () => [{ type: 'function', name: 'refund', description: 'Pays "back".', parameters: {} }];
const responseWith = (tools, text, before = []) => {
  const { output, ...rest } = answer(text);
  return { ...rest, object: 'response', output: [...before, ...output], tools, usage: { input_tokens: 7 } };
};

describe.each(TRANSPORTS)('on %s', (_name, modelAt) => {
  async function askThrice(reply, fields = {}) {
    const tools = toolsFor();
    const server = await rawServer((response, index) => reply(response, tools, index));
    const model = modelAt(server.url);
    const responses = [];
    for (let count = 0; count < 3; count++) responses.push(await ask(model, { tools, ...fields }));
    return responses;
  }

  test.each([0, 2, 4])('what comes before and after the tools is read, with an indent of %i', async (indent) => {
    const responses = await askThrice((response, tools, index) =>
      response.end(JSON.stringify(responseWith(tools, `Reply ${index}.`), null, indent)),
    );
    expect(responses.map(saidIn)).toEqual(['Reply 0.', 'Reply 1.', 'Reply 2.']);
    expect(responses.map(({ usage }) => usage.inputTokens)).toEqual([7, 7, 7]);
  });

  test('an item or a text that holds the same list keeps it', async () => {
    const text = `"tools":${JSON.stringify(toolsFor())}`;
    const search = { type: 'tool_search_output', execution: 'server', tools: toolsFor() };
    const responses = await askThrice((response, tools) => sendJson(response, responseWith(tools, text, [search])));
    for (const { items } of responses) expect(items).toEqual([search, ...answer(text).output]);
  });

  test('an event that holds the same list is passed on whole', async () => {
    const events = [];
    const other = { type: 'response.other', tools: toolsFor() };
    await askThrice(
      (response, tools) =>
        startStream(response).end(sse(other, { type: 'response.completed', response: responseWith(tools, 'Hi.') })),
      { stream: { push: (event) => events.push(event), ready() {} } },
    );
    expect(events).toEqual(Array(3).fill({ type: 'provider_event', event: other }));
  });

  test('a later reply that is cut short is still refused', async () => {
    const reply = (response, tools, index) =>
      response.end(JSON.stringify(responseWith(tools, 'Hi.')).slice(0, index === 0 ? undefined : -1));
    await expect(askThrice(reply)).rejects.toMatchObject({ message: expect.stringContaining('not a JSON object') });
  });
});

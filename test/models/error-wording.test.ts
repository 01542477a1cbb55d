// Errors that come with a message alone, and no code to tell their class.
import { Agent, openaiChat, Runner } from 'turnloop';
import { classifyError } from 'turnloop/model-kit';
import { expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { KEY, rawServer, sendJson, sse, startStream } from '../transport/support.ts';

const HELLO = { choices: [{ message: { content: 'Hello.' }, finish_reason: 'stop' }] };

/** An agent with two models, on a server whose first reply is `fail`. */
async function afterFailure(fail) {
  const { url, requests } = await rawServer((response, index) => (index ? sendJson(response, HELLO) : fail(response)));
  const [first, second] = ['first', 'second'].map((name) =>
    openaiChat(name, { baseURL: url, apiKey: KEY, retryDelayMs: 1 }),
  );
  const agent = Agent.builder('a').model(first, second).build();
  return { agent, asked: () => requests.map(({ body }) => JSON.parse(body).model) };
}

test.each([
  'Range of input length should be [1, 129024]',
  'Prompt exceeds max length',
  'Input prompt (9000 tokens) is too long and exceeds limit of 8192',
  'Input validation error: `inputs` must have less than 4096 tokens. Given: 5000',
  'Input length (160062 tokens) exceeds the maximum allowed length (59862 tokens). Use a shorter input.',
  'Total tokens of image and text exceed max message tokens.',
  'max_tokens must be at least 1, got -312.',
  'litellm.ContextWindowExceededError: {"message":"Bad request"}',
  'Input tokens exceed the configured limit of 272000 tokens.',
  'prompt token count of 130000 exceeds the limit of 128000',
  'The input token count is 40000 but model only supports up to 32768.',
  'litellm.ContextWindowExceededError: litellm.BadRequestError',
])('%j is a full context', (message) => {
  expect(classifyError({ status: 400, body: { error: { message } } })).toMatchObject({
    contextOverflow: true,
    retryable: false,
  });
});

test.each([
  'Internal server error',
  'Service Unavailable',
  'The server had an error while processing your request.',
  'Request timed out.',
  'Upstream error: Service temporarily unavailable',
  'The model is currently experiencing high demand.',
  'Server is busy, please try again later',
  'Deadline expired before operation could complete.',
  'Upstream idle timeout exceeded',
  'Network connection lost.',
  'The model is currently at capacity.',
])('%j inside a stream is retried on the same model', async (message) => {
  const { agent, asked } = await afterFailure((response) => startStream(response).end(sse({ error: { message } })));
  expect((await Runner.runStreamed(agent, 'Hi.').result).finalOutput).toBe('Hello.');
  expect(asked()).toEqual(['first', 'first']);
});

test.each([
  'This organization has been disabled.',
  'User location is not supported for the API use.',
  'Budget has been exceeded!',
])('a 400 with %j goes to the next model', async (message) => {
  const { agent, asked } = await afterFailure((response) => sendJson(response, { error: { message } }, 400));
  expect((await Runner.run(agent, 'Hi.')).finalOutput).toBe('Hello.');
  expect(asked()).toEqual(['first', 'second']);
});

test('a 400 that speaks of a timeout is not sent again', async () => {
  const error = { message: 'Fetching the address timed out.' };
  const { agent, asked } = await afterFailure((response) => sendJson(response, { error }, 400));
  expect((await failureOf(Runner.run(agent, 'Hi.'))).status).toBe(400);
  expect(asked()).toEqual(['first']);
});

test.each(["Invalid value for 'search_context_size': 'huge'", "Unknown parameter: 'context_window'."])(
  '%j is no full context',
  (message) => expect(classifyError({ status: 400, body: { error: { message } } }).contextOverflow).toBe(false),
);

test.each([
  ['Rate limit exceeded: 20 per min. See your usage limits.', true],
  ['You exceeded your current quota. Please retry in 3.2s.', true],
  ['You exceeded your current quota, please check your plan and billing details.', false],
])('a 429 that says %j is tried again: %s', (message, retryable) => {
  expect(classifyError({ status: 429, body: { error: { message } } })).toMatchObject({ retryable });
});

test.each([
  'API Key not found. Please pass a valid API key.',
  'Unsupported model: first',
  'Authentication Error - Expired Key.',
  'User budget exceeded',
  'The free tier is not available in your country. Please enable billing.',
])('a 400 that says %j goes to the next model', async (message) => {
  const { agent, asked } = await afterFailure((response) =>
    response.writeHead(400).end(JSON.stringify({ error: { message } })),
  );
  await Runner.run(agent, 'Hi.');
  expect(asked()).toEqual(['first', 'second']);
});

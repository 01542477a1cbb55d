// A user's message leaves its session only when it was the provider's objection, and is screened whatever is beside it.
import { Agent, filePart, imagePart, memoryStore, Runner } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';

describe('after a 400', () => {
  async function isMessageKept(error) {
    const { agent, sent } = await serve([{ status: 400, error }, 'Yes.']);
    const runner = new Runner({ store: memoryStore() });
    await failureOf(runner.run(agent().build(), 'My order is 4471.', { session: 'chat' }));
    await runner.run(agent().build(), 'Are you there?', { session: 'chat' });
    return JSON.stringify(sent().input).includes('4471');
  }

  test.each([
    { message: "Invalid 'prompt_cache_key': string too long.", code: 'string_above_max_length' },
    { message: "Invalid 'tools[3].description': string too long.", code: 'string_above_max_length' },
    { message: "Invalid 'instructions': string too long.", code: 'string_above_max_length' },
    { message: "Invalid 'metadata.image_url': string too long." },
    { message: "Invalid 'max_output_tokens': integer below minimum value." },
    { message: "Unsupported parameter: 'temperature' is not supported with this model." },
    { message: "Invalid schema for function 'read_file': 'image' is not valid under any of the given schemas." },
    { message: "Invalid value: 'image_generation'. Supported values are: 'auto' and 'none'." },
    { message: '`temperature` may only be set to 1 when thinking is enabled. Please consult our documentation.' },
    { message: 'This option is not available. See https://docs.example.com/guides/images-and-files' },
  ])('about a setting, the message stays: $message', async (error) => {
    expect(await isMessageKept(error)).toBe(true);
  });

  test.each([
    { message: "Invalid 'input[0].content': string too long.", code: 'string_above_max_length' },
    { message: 'Invalid prompt: it was flagged as violating our usage policy.', code: 'invalid_prompt' },
  ])('about the input, the session goes on without it: $message', async (error) => {
    expect(await isMessageKept(error)).toBe(false);
  });
});

describe('a checkText guardrail', () => {
  const IBAN = 'DE89370400440532013000';
  const text = (it) => ({ type: 'input_text', text: it });
  const user = (...content) => ({ role: 'user', content });
  const scan = (filename) => filePart({ data: 'JVBERi0=', mediaType: 'application/pdf', filename });
  const photo = imagePart({ fileId: 'file-1' });
  const INPUTS = Object.entries({
    'plain text': `Pay ${IBAN}.`,
    'text beside a file': [user(scan('bill.pdf'), text(`Pay ${IBAN}.`))],
    'the last of several texts': [user(text('See this.'), photo, text(IBAN))],
    'an earlier message': [{ role: 'user', content: IBAN }, user(photo)],
    "a file's name": [user(scan(`${IBAN}.pdf`))],
  });

  function guarded(checkText) {
    const model = scriptedModel(() => 'Done.');
    const agent = Agent.builder('agent').model(model).inputGuardrail({ name: 'iban', checkText }).build();
    return { agent, model, runner: new Runner({ store: memoryStore() }) };
  }

  test.each(INPUTS)('blocks %s', async (_, input) => {
    const { agent, model, runner } = guarded((it) => (it.includes(IBAN) ? { block: 'An account number.' } : undefined));
    expect((await failureOf(runner.run(agent, input))).code).toBe('guardrail_blocked');
    expect(model.requests).toEqual([]);
  });

  test.each(INPUTS)('redacts %s for the model and the store, however it arrives', async (_, input) => {
    const { agent, model, runner } = guarded((it) => ({ replace: it.replaceAll(IBAN, '[account]') }));
    const given = structuredClone(input);
    await runner.run(agent, input);
    await runner.runs.create(agent, input);
    await runner.runs.send('chat', input, { agent });
    await runner.resumeReady([agent]);

    const states = await Promise.all((await runner.runs.list()).map(({ runId }) => runner.runs.state(runId)));
    const texts = [...states, ...model.requests.map((request) => request.input)].map((it) => JSON.stringify(it));
    expect(texts.map((it) => [it.includes('[account]'), it.includes(IBAN)])).toEqual(Array(6).fill([true, false]));
    const attachments = (it) => JSON.stringify(it).match(/input_image|input_file/g);
    expect(attachments(model.requests[0].input)).toEqual(attachments(input));
    expect(input).toEqual(given);
  });
});

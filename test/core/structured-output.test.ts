import { Agent, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { collect, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const river = z.object({ name: z.string(), km: z.number() });
const nile = { name: 'Nile', km: 6650 };
const json = JSON.stringify(nile);

describe('an answer that does not fit', () => {
  test('fails with its text, and a resume shows the model its mistake', async () => {
    const { agent, sent } = await serve(['{"name":"Nile"}', json]);
    const built = agent().outputSchema(river).build();
    const error = await failureOf(Runner.run(built, 'go'));
    expect([error.code, error.text]).toEqual(['invalid_output', '{"name":"Nile"}']);
    expect((await Runner.resume(built, reload(error))).finalOutput).toEqual(nile);
    expect(sent().input.at(-1).content).toMatch(/km.*"Nile"/s);
  });

  test('is repaired as often as allowed, and each attempt is counted', async () => {
    const { agent, server } = await serve(['One.', '{}', json, 'One.', 'Two.', 'Three.']);
    const built = agent().outputSchema(river, { repairs: 2 }).build();
    const { finalOutput, usage } = await Runner.run(built, 'go');
    expect([finalOutput, usage.requests]).toEqual([nile, 3]);
    expect([(await failureOf(Runner.run(built, 'go'))).text, server.requests.length]).toEqual(['Three.', 6]);
  });

  test('is not repaired past maxTurns', async () => {
    const { agent } = await serve(() => 'No.');
    const built = agent().outputSchema(river, { repairs: 5 }).build();
    expect((await failureOf(Runner.run(built, 'go', { maxTurns: 2 }))).code).toBe('max_turns');
  });

  test('is saved nowhere when output guardrails have not seen it', async () => {
    const { agent } = await serve(['The secret is 7.', json]);
    const built = agent()
      .outputSchema(river, { repairs: 1 })
      .outputGuardrail({ name: 'g', check() {} })
      .build();
    expect(String((await Runner.run(built, 'go')).state)).not.toContain('secret');
  });

  test("is not the user's word in the session's later runs", async () => {
    const { agent, sent } = await serve(['Wrong one.', json, json]);
    const built = agent().outputSchema(river, { repairs: 1 }).build();
    const runner = new Runner({ store: memoryStore() });
    for (const text of ['go', 'Again.']) await runner.run(built, text, { session: 's' });
    expect(sent().input.at(-1).content).toBe('Again.');
    expect((await runner.runs.history('s')).filter((item) => item.role === 'assistant')).toHaveLength(2);
  });

  test.each([-1, 1.5, '2'])('repairs: %j is refused', (repairs) => {
    expect(() => Agent.builder('a').outputSchema(river, { repairs })).toThrow(/"repairs"/);
  });
});

describe('the JSON in an answer', () => {
  const answerTo = async (text, schema = river) => {
    const { agent } = await serve([text]);
    return (await Runner.run(agent().outputSchema(schema).build(), 'go')).finalOutput;
  };

  test.each([
    `\`\`\`json\n${json}\n\`\`\``,
    `\`\`\`\r\n${json}\r\n\`\`\`\r\n`,
    `\`\`\`json ${json}\`\`\``,
    `Here it is:\n\n\`\`\`JSON\n${json}\n\`\`\`\nAnything else?`,
    `<think>Maybe {"name":"Po","km":652}.</think>\n${json}`,
    `<think>\`\`\`{}\`\`\`</think>\`\`\`json\n${json}\n\`\`\``,
    `The Nile is longest.\n${json}`,
    `\ufeff${json}`,
  ])('is found in %j', async (text) => expect(await answerTo(text)).toEqual(nile));

  test.each(['Use ```js code```.', 'It ends with </think>.'])('may hold %j, fenced or not', async (name) => {
    const text = JSON.stringify({ name, km: 1 });
    expect(await answerTo(text)).toEqual({ name, km: 1 });
    expect(await answerTo(`\`\`\`json\n${text}\n\`\`\``)).toEqual({ name, km: 1 });
  });

  test.each([
    `\`\`\`json\n${json}\n\`\`\`\nor\n\`\`\`json\n{"name":"Po","km":652}\n\`\`\``,
    `${json}\n{"name":"Po","km":652}`,
    `<think>Maybe\n${json}`,
  ])('is not guessed at in %j', async (text) => {
    expect((await failureOf(answerTo(text))).code).toBe('invalid_output');
  });
});

describe('partialOutputStream', () => {
  async function partialsOf(script, schema, build = (builder) => builder) {
    const { agent } = await serve(script);
    const stream = Runner.runStreamed(build(agent().outputSchema(schema, { repairs: 1 }), agent).build(), 'go');
    const partials = await collect(stream.partialOutputStream);
    return { partials, output: (await stream.result).finalOutput };
  }

  test('grows to the output, and never shows part of a number', async () => {
    const long = { name: 'The longest river in Africa, by most counts', km: 665012345678 };
    const { partials } = await partialsOf([JSON.stringify(long)], river);
    expect(partials.length).toBeGreaterThan(2);
    expect(partials.at(-1)).toEqual(long);
    for (const { name = '', km = long.km } of partials)
      expect([long.name.startsWith(name), km]).toEqual([true, long.km]);
  });

  test.each([
    ['a list', z.array(z.string()), '{"value":["Nile","Amazon","Yangtze"]}'],
    ['a number', z.number(), '{"value":6650}'],
    ['a fence', river, `Here:\n\`\`\`json\n${json}\n\`\`\`\nAnything else?`],
    ['reasoning', river, `<thinking>Not {"name":"Po"}.</thinking>${json}`],
    ['a field that was left out', river.extend({ note: z.string().optional() }), '{"name":"Nile","km":1,"note":null}'],
  ])('ends on the output with %s', async (_, schema, text) => {
    const { partials, output } = await partialsOf([text], schema);
    expect(partials.at(-1)).toEqual(output);
  });

  test.each([
    ['a cut stream', { output: '{"name":"Amazon","km":6400}', fault: 'cut' }],
    ['a repair', '{"name":"Amazon"}'],
    ['a call', ['Let me look.', toolCall('read')]],
  ])('starts again after %s', async (_, first) => {
    const { partials } = await partialsOf([first, json], river, (builder) => builder.tool(spyTool('read')));
    expect(partials.at(-1)).toEqual(nile);
  });

  test("leaves out a nested agent's output", async () => {
    const script = [toolCall('helper', { input: 'x' }), '{"name":"Po","km":652}', json];
    const nest = (builder, agent) => builder.tool(agent('helper').outputSchema(river).build().asTool());
    expect(JSON.stringify((await partialsOf(script, river, nest)).partials)).not.toContain('Po');
  });

  test('shows only what output guardrails leave', async () => {
    const guard = (builder) => builder.outputGuardrail({ name: 'g', check: () => ({ replace: nile }) });
    const { partials } = await partialsOf(['{"name":"secret","km":1}'], river, guard);
    expect([partials.at(-1), JSON.stringify(partials).includes('secret')]).toEqual([nile, false]);
  });

  test("throws the run's failure", async () => {
    expect((await failureOf(partialsOf(['No.', 'No.'], river))).code).toBe('invalid_output');
  });
});

test.each([
  [`Draft:\n\`\`\`json\n{"name":"Po","km":1}\n\`\`\`\nNo.</think>\n${json}`, nile],
  [`Not this:\n\`\`\`json\n{"name":"Po","km":1}\n\`\`\`\nbut this:\n${json}`, 'invalid_output'],
  [`\`\`\`\`json\n${json}\n\`\`\`\``, nile],
  [`~~~json\n${json}\n~~~`, nile],
])('the answer %j is read as %j', async (text, expected) => {
  const { agent } = await serve([text]);
  const read = await Runner.run(agent().outputSchema(river).build(), 'Go.').catch((error) => error);
  expect(read.code ?? read.finalOutput).toEqual(expected);
});

import {
  Agent,
  filePart,
  FUNCTIONS_ONLY,
  functionTool,
  imagePart,
  type ModelRequest,
  ProviderError,
  Runner,
} from 'turnloop';
import { type ProviderRules, withRules } from 'turnloop/model-kit';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { JPEG, PDF, png } from './media.ts';
import { MODES, runIn } from './setup.ts';

/** A model of one's own behind these rules. `refuse` may give the message of a 400. */
function modelWith(rules: ProviderRules, script, refuse?: (request: ModelRequest) => string | false) {
  const player = scriptedModel(script);
  const requests = [];
  const respond = withRules(rules, (request) => {
    requests.push({ ...request, array: request.input, input: [...request.input] });
    const message = refuse?.(request);
    if (message) throw new ProviderError(message, { provider: 'acme', status: 400 });
    return player.respond(request);
  });
  const model = { name: 'm', provider: 'acme', origin: 'acme', features: FUNCTIONS_ONLY, respond };
  return { requests, agent: Agent.builder('a').model(model) };
}

const image = (data, mediaType = 'image/png') => imagePart({ data, mediaType });
const file = (data, mediaType, filename = 'f') => filePart({ data, mediaType, filename });
const user = (content) => ({ role: 'user', content });
const imagesIn = ({ input }) => JSON.stringify(input).match(/input_image/g)?.length ?? 0;
const MEDIA = { types: ['image/png', 'image/jpeg', 'application/pdf'], maxImageLength: 1000, maxImageSide: 8000 };

describe('an attachment', () => {
  const jpeg = { type: 'input_image', image_url: `data:image/jpeg;base64,${JPEG.toString('base64')}` };
  const note = (text) => ({ type: 'input_text', text: expect.stringContaining(text) });
  const NOT_UTF8 = '[Bytes that are not valid UTF-8 are shown as \ufffd. The file may be in another encoding.]';

  test.each([
    ['a JPEG that is labelled PNG', image(JPEG), jpeg],
    ['image/jpg', image(JPEG, 'IMAGE/JPG'), jpeg],
    ['an image that is sent as a file', file(JPEG, 'application/octet-stream'), jpeg],
    ['base64 in lines', image(JPEG.toString('base64').replace(/.{8}/g, '$&\r\n')), jpeg],
    ['URL-safe base64', image(JPEG.toString('base64url')), jpeg],
    ['a PDF that is sent as an image', image(PDF), { type: 'input_file', filename: 'file.pdf' }],
    ['CSV with a BOM', file(Buffer.from('\ufeffcafé\r\n'), 'text/csv'), { text: '[File f]\ncafé\r\n' }],
    [
      'CSV from Excel',
      file(Buffer.from('café;1', 'latin1'), 'text/csv'),
      { text: `[File f]\n${NOT_UTF8}\ncaf\ufffd;1` },
    ],
    [
      'that CSV with its charset',
      file(Buffer.from('café;1', 'latin1'), 'text/csv;charset=windows-1252'),
      { text: '[File f]\ncafé;1' },
    ],
    ['an unknown charset', file(Buffer.from('a'), 'text/csv;charset=klingon'), note('unknown charset "klingon"')],
    [
      'that CSV, ending in an accent',
      file(Buffer.from('1;café', 'latin1'), 'text/csv'),
      { text: `[File f]\n${NOT_UTF8}\n1;caf\ufffd` },
    ],
    [
      'that CSV, as a browser labels it',
      file(Buffer.from('café;1', 'latin1'), 'application/vnd.ms-excel', 'a.CSV'),
      { text: `[File a.CSV]\n${NOT_UTF8}\ncaf\ufffd;1` },
    ],
    [
      'UTF-8 that was cut at both ends',
      file(Buffer.from('日本語です').subarray(2, -1), 'text/plain'),
      { text: `[File f]\n${NOT_UTF8}\n\ufffd本語で\ufffd` },
    ],
    ['UTF-16', file(Buffer.from('\ufeffcafé', 'utf16le'), 'text/plain'), { text: '[File f]\ncafé' }],
    ['CSV labelled as a sheet', file(Buffer.from('a,b'), 'application/vnd.ms-excel'), { text: '[File f]\na,b' }],
    ['percent-encoded text', filePart({ url: 'data:text/plain,caf%C3%A9 é', filename: 'f' }), note('café é')],
    ['SVG', image(Buffer.from('<svg/>'), 'image/svg+xml'), note('<svg/>')],
    ['a very long text', file(Buffer.alloc(1_000_001, 'x'), 'text/plain'), note('too long to be shown')],
    ['an archive', file(Buffer.from('PK\x03\x04\0\0'), 'application/zip'), note('cannot read application/zip')],
    ['a TIFF that is labelled PNG', image(Buffer.from('II*\0\0\0\0\0')), note('cannot read image/tiff')],
    ['too many bytes', image(Buffer.concat([png(), Buffer.alloc(1000)])), note('too large')],
    ['too many pixels', image(png(10, 8001)), note('8000 pixels')],
    ['data that is not base64', image('no!'), note('cannot be shown')],
    ['a file id', imagePart({ fileId: 'file-1' }), note('file-1')],
    ['a local URL', imagePart({ url: 'file:///a.png' }), note('file:///a.png')],
    ['the URL of a sheet', filePart({ url: 'https://example.com/a.xlsx?v=1' }), note('a.xlsx')],
    ['the URL of an image', imagePart({ url: 'https://example.com/a' }), { image_url: 'https://example.com/a' }],
  ])('goes in a form that the model takes: %s', async (_, part, expected) => {
    const { agent, requests } = modelWith({ media: MEDIA }, [toolCall('look'), 'Seen.']);
    const result = await Runner.run(agent.tool(spyTool('look', { execute: () => part })).build(), [user([part])]);
    const [message, , { output }] = requests[1].input;
    expect([message.content, output]).toMatchObject([[expected], [expected]]);
    expect(result.newItems[1].output).toEqual([part]);
  });

  test('of text stays a file for a model that names its type', async () => {
    const { agent, requests } = modelWith({ media: { types: ['text/*'] } }, ['Seen.']);
    const input = [user([file(Buffer.from('a,b'), 'text/csv')])];
    await Runner.run(agent.build(), input);
    expect(requests[0].input).toEqual(input);
  });

  test('gives way to newer ones, a few at a time', async () => {
    const script = [...Array.from({ length: 7 }, () => toolCall('look')), 'Seen.'];
    const { agent, requests } = modelWith({ media: { ...MEDIA, maxImages: 4 } }, script);
    await Runner.run(agent.tool(spyTool('look', { execute: () => image(png()) })).build(), 'Go.');
    expect(requests.map(imagesIn)).toEqual([0, 1, 2, 3, 4, 3, 4, 3]);
    expect(new Set(requests.map((it) => it.array)).size).toBe(3);
    expect(requests[7].input.at(-1).output[0].type).toBe('input_image');
  });

  test('that the provider refuses is left out from then on, and the others stay', async () => {
    const refuse = ({ input }) => JSON.stringify(input).includes('image/jpeg') && 'Could not process image';
    const script = [toolCall('look'), toolCall('other'), 'Seen.'];
    const { agent, requests } = modelWith({ media: MEDIA }, script, refuse);
    const built = agent.tool(spyTool('look', { execute: () => image(JPEG) }), spyTool('other')).build();
    const [runner, warnings] = [new Runner(), []];
    runner.on('warning', (it) => warnings.push(it));
    expect((await runner.run(built, [user([image(png())])])).finalOutput).toBe('Seen.');
    expect(requests.map(imagesIn)).toEqual([1, 2, 1, 1]);
    expect(JSON.stringify(warnings)).toContain('Could not process image');
  });

  test('is not blamed for another refusal', async () => {
    const { agent, requests } = modelWith({ media: MEDIA }, [], () => 'temperature is not supported');
    expect(await failureOf(Runner.run(agent.build(), [user([image(png())])]))).toMatchObject({ status: 400 });
    expect(requests).toHaveLength(1);
  });
});

describe('a schema', () => {
  const tools = { refusedPatterns: /\\p\{/, refusedLiterals: /"/, propertyNames: /^\w{1,64}$/ };

  test('loses what the provider refuses, which is still validated', async () => {
    const parameters = z.object({ name: z.string().regex(/^\p{L}+$/u), screen: z.enum(['13"', '15"']) });
    const script = [toolCall('order', { name: '1', screen: '13"' }), toolCall('order', { name: 'é', screen: '13' })];
    const { agent, requests } = modelWith({ tools }, [...script, 'Sorry.']);
    const calls = [];
    const order = functionTool({ name: 'order', parameters, execute: (args) => calls.push(args) });
    await Runner.run(agent.tool(order).build(), 'Go.');
    expect(requests[0].tools[0].parameters.properties).toEqual({
      name: { type: 'string' },
      screen: { type: 'string', description: '(enum: ["13\\"","15\\""])' },
    });
    expect(calls).toEqual([]);
    expect(requests[2].tools).toBe(requests[0].tools);
  });

  test.each(MODES)('has its odd property names on the wire alone, in a %s run', async (mode) => {
    const text = { type: 'string' };
    const properties = { $top: text, top: text, 'filter[é]': text, extra: { type: 'object' } };
    const parameters = { type: 'object', properties, required: ['$top'] };
    const call = ({ tools: [tool] }) => {
      const [top, , filter] = Object.keys(tool.parameters.properties);
      return toolCall('list', { [top]: `{"${top}":`, top: 'b', [filter]: 'c', extra: { top: 1, _top: 2 } });
    };
    const { agent, requests } = modelWith({ tools }, [call, 'Done.']);
    const calls = [];
    const list = functionTool({ name: 'list', parameters, sideEffects: 'none', execute: (args) => calls.push(args) });
    const { newItems } = await runIn(mode, agent.tool(list).build(), 'Go.');
    const wire = requests[0].tools[0].parameters;
    const names = Object.keys(wire.properties);
    expect(names.join(' ')).toMatch(/^top_\w{8} top filter_e_\w{8} extra$/);
    expect(wire.required).toEqual([names[0]]);
    expect(calls).toEqual([{ $top: `{"${names[0]}":`, top: 'b', 'filter[é]': 'c', extra: { top: 1, _top: 2 } }]);
    expect(JSON.parse(newItems[0].arguments)).toEqual(calls[0]);
    expect(Object.keys(JSON.parse(requests[1].input[1].arguments))).toEqual(names);
  });

  test('with too many unions gets optional fields, and the answer its nulls back', async () => {
    const row = z.object({ a: z.string().optional(), b: z.string().nullable() });
    const { agent, requests } = modelWith({ output: { maxUnions: 0 } }, ['{"rows":[{},{"b":"x"}]}']);
    const schema = z.object({ rows: z.array(row).nullable(), c: z.number().nullable() });
    const { finalOutput } = await Runner.run(agent.outputSchema(schema).build(), 'Go.');
    expect(JSON.stringify(requests[0].output.schema)).not.toContain('null');
    expect(finalOutput).toEqual({ rows: [{ b: null }, { b: 'x' }], c: null });
  });

  test('with too many unions does not have a number rounded on the way back', async () => {
    const { agent } = modelWith({ output: { maxUnions: 0 } }, ['{"id":9007199254740993}']);
    const built = agent.outputSchema(z.object({ id: z.number(), note: z.string().nullable() })).build();
    expect((await failureOf(Runner.run(built, 'Go.'))).message).toContain('9007199254740993 is too large');
  });

  test('that the provider cannot enforce is described, and still validated', async () => {
    const { agent, requests } = modelWith({ output: { maxUnions: 0, maxOptional: 0 } }, ['{"a":1}']);
    const built = agent.outputSchema(z.object({ a: z.string().optional() })).build();
    expect(await failureOf(Runner.run(built, 'Go.'))).toMatchObject({ code: 'invalid_output' });
    expect(requests[0]).toMatchObject({ output: undefined, instructions: expect.stringContaining('"properties"') });
  });
});

test('a history gets one system message, and starts and ends with the user', async () => {
  const { agent, requests } = modelWith({ oneSystemMessage: true, startsWithUser: true, endsWithUser: true }, ['Hi.']);
  await Runner.run(agent.instructions('Be brief.').build(), [
    { role: 'system', content: 'Pro plan.' },
    { role: 'assistant', content: 'Welcome.' },
    { role: 'developer', content: 'Be kind.' },
    { role: 'assistant', content: 'Well?' },
  ]);
  expect(requests[0].instructions).toBe('Be brief.\n\nPro plan.');
  expect(requests[0].input.map(({ role, content }) => `${role}: ${content}`)).toEqual([
    'user: [The conversation begins.]',
    'assistant: Welcome.',
    'user: [System message] Be kind.',
    'assistant: Well?',
    'user: [Continue.]',
  ]);
});

test.each([
  [{ images: [] }, /unknown option "images"/],
  [{ media: {} }, /needs the option "types"/],
  [{ tools: { propertyNames: /\w/g } }, /"propertyNames" must be a RegExp without/],
])('the rules %j are refused', (rules, message) => {
  expect(() => modelWith(rules, [])).toThrow(message);
});

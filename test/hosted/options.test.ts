import {
  Agent,
  codeInterpreterTool,
  Connector,
  fileSearchTool,
  functionTool,
  hostedMcpTool,
  hostedShellTool,
  imageGenerationTool,
  programmaticToolCalling,
  Runner,
  shellTool,
  toolSearchTool,
  webSearchTool,
} from 'turnloop';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';

const url = 'http://127.0.0.1/mcp';
const server = { label: 'wiki', url };
const wireServer = { type: 'mcp', server_label: 'wiki', server_url: url, require_approval: 'always' };
const stores = { vectorStoreIds: ['vs_1'] };
const london = { country: 'GB', city: 'London', region: 'England', timezone: 'Europe/London' };
const filters = {
  type: 'and',
  filters: [
    { type: 'gte', key: 'year', value: 2024 },
    {
      type: 'or',
      filters: [
        { type: 'in', key: 'team', value: ['ops', 7] },
        { type: 'eq', key: 'public', value: false },
      ],
    },
  ],
};

async function requestWith(configure) {
  const { agent, sent } = await serve(['Hello.']);
  await Runner.run(configure(agent()).build(), 'Hi.');
  return sent();
}

const FACTORIES = {
  webSearch: webSearchTool,
  fileSearch: fileSearchTool,
  codeInterpreter: codeInterpreterTool,
  imageGeneration: imageGenerationTool,
  mcp: hostedMcpTool,
  mcpConnector: hostedMcpTool,
};

describe('a factory and its shorthand send the same definition', () => {
  test.each([
    ['webSearch', undefined, { type: 'web_search' }],
    [
      'webSearch',
      { userLocation: london, allowedDomains: ['example.com'], searchContextSize: 'low', externalWebAccess: false },
      {
        type: 'web_search',
        user_location: { type: 'approximate', ...london },
        filters: { allowed_domains: ['example.com'] },
        search_context_size: 'low',
        external_web_access: false,
      },
    ],
    ['fileSearch', stores, { type: 'file_search', vector_store_ids: ['vs_1'] }],
    [
      'fileSearch',
      { vectorStoreIds: ['vs_1', 'vs_2'], maxNumResults: 50, filters, scoreThreshold: 0 },
      {
        type: 'file_search',
        vector_store_ids: ['vs_1', 'vs_2'],
        max_num_results: 50,
        filters,
        ranking_options: { score_threshold: 0 },
      },
    ],
    ['codeInterpreter', undefined, { type: 'code_interpreter', container: { type: 'auto' } }],
    ...['1g', '4g', '16g', '64g'].map((memoryLimit) => [
      'codeInterpreter',
      { memoryLimit, fileIds: ['file-1'] },
      { type: 'code_interpreter', container: { type: 'auto', memory_limit: memoryLimit, file_ids: ['file-1'] } },
    ]),
    ['codeInterpreter', { container: 'cntr_1' }, { type: 'code_interpreter', container: 'cntr_1' }],
    ['imageGeneration', undefined, { type: 'image_generation' }],
    [
      'imageGeneration',
      {
        model: 'gpt-image-2',
        size: '1536x1024',
        quality: 'high',
        outputFormat: 'webp',
        background: 'transparent',
        partialImages: 3,
      },
      {
        type: 'image_generation',
        model: 'gpt-image-2',
        size: '1536x1024',
        quality: 'high',
        output_format: 'webp',
        background: 'transparent',
        partial_images: 3,
      },
    ],
    ['mcp', server, wireServer],
    [
      'mcp',
      { ...server, description: 'Our wiki.', allowedTools: ['find'], requireApproval: 'never' },
      { ...wireServer, server_description: 'Our wiki.', allowed_tools: ['find'], require_approval: 'never' },
    ],
    [
      'mcp',
      { ...server, authorization: 'token\r\n', headers: { 'x-team': 'ops\n' } },
      { ...wireServer, authorization: 'token', headers: { 'x-team': 'ops' } },
    ],
    [
      'mcp',
      { ...server, allowedTools: { toolNames: ['find'], readOnly: true } },
      { ...wireServer, allowed_tools: { tool_names: ['find'], read_only: true } },
    ],
    [
      'mcp',
      { ...server, requireApproval: { always: ['edit'], never: { readOnly: true } } },
      { ...wireServer, require_approval: { always: { tool_names: ['edit'] }, never: { read_only: true } } },
    ],
    ['mcp', { ...server, requireApproval: { never: [] } }, wireServer],
    ['mcp', { ...server, requireApproval: { never: {} } }, wireServer],
    ...Object.entries({
      Dropbox: 'connector_dropbox',
      Gmail: 'connector_gmail',
      GoogleCalendar: 'connector_googlecalendar',
      GoogleDrive: 'connector_googledrive',
      MicrosoftTeams: 'connector_microsoftteams',
      OutlookCalendar: 'connector_outlookcalendar',
      OutlookEmail: 'connector_outlookemail',
      SharePoint: 'connector_sharepoint',
    }).map(([name, id]) => [
      'mcpConnector',
      { label: name, connector: Connector[name], authorization: 'token' },
      { type: 'mcp', server_label: name, connector_id: id, authorization: 'token', require_approval: 'always' },
    ]),
  ])('%s(%j)', async (method, options, wire) => {
    expect((await requestWith((agent) => agent[method](options))).tools).toEqual([wire]);
    expect((await requestWith((agent) => agent.tool(FACTORIES[method](options)))).tools).toEqual([wire]);
  });
});

test.each([
  [undefined, { type: 'container_auto' }],
  [
    { memoryLimit: '4g', fileIds: ['file-1'] },
    { type: 'container_auto', memory_limit: '4g', file_ids: ['file-1'] },
  ],
  [{ container: 'cntr_1' }, { type: 'container_reference', container_id: 'cntr_1' }],
])('hostedShellTool(%j) names its container', async (options, environment) => {
  expect((await requestWith((agent) => agent.tool(hostedShellTool(options)))).tools).toEqual([
    { type: 'shell', environment },
  ]);
});

test('changing the options afterwards does not change the tool', async () => {
  const allowedDomains = ['example.com'];
  const tool = webSearchTool({ allowedDomains });
  allowedDomains.push('https://example.org');
  expect((await requestWith((agent) => agent.tool(tool))).tools[0].filters.allowed_domains).toEqual(['example.com']);
});

const circular = { type: 'and', filters: [] };
circular.filters.push(circular);
const comparing = (type, value) => ({ ...stores, filters: { type, key: 'year', value } });

describe('a wrong option fails at definition, and is named', () => {
  const cases = [
    [webSearchTool, { allowed_domains: [] }, /unknown option "allowed_domains".*allowedDomains/],
    [webSearchTool, { allowedDomains: ['https://example.com'] }, /"allowedDomains".*bare domain/],
    [webSearchTool, { allowedDomains: [] }, /"allowedDomains".*at least one/],
    [webSearchTool, { searchContextSize: 'huge' }, /"searchContextSize".*"low", "medium", "high"/],
    [webSearchTool, { externalWebAccess: 'no' }, /"externalWebAccess"/],
    [webSearchTool, { userLocation: 'London' }, /"userLocation"/],
    [webSearchTool, { userLocation: { country: 'Britain' } }, /"country".*two-letter/],
    [webSearchTool, { userLocation: { timezone: 'Europe/Londn' } }, /"timezone".*IANA/],
    [webSearchTool, { userLocation: { town: 'London' } }, /unknown option "town"/],
    [fileSearchTool, undefined, /takes an object/],
    [fileSearchTool, {}, /needs the option "vectorStoreIds"/],
    ...[[], [''], 'vs_1'].map((vectorStoreIds) => [fileSearchTool, { vectorStoreIds }, /"vectorStoreIds"/]),
    ...[0, 51, 1.5, NaN].map((maxNumResults) => [fileSearchTool, { ...stores, maxNumResults }, /from 1 to 50/]),
    [fileSearchTool, { ...stores, scoreThreshold: 2 }, /"scoreThreshold"/],
    [fileSearchTool, { ...stores, includeResults: 1 }, /"includeResults"/],
    [fileSearchTool, comparing('like', 1), /"type" must be one of "eq"/],
    [fileSearchTool, comparing('eq', undefined), /needs the option "value"/],
    [fileSearchTool, comparing('eq', [1]), /"value" must be a string/],
    [fileSearchTool, comparing('gt', new Date(0)), /"value" must be a string/],
    [fileSearchTool, comparing('in', 1), /"value" must be an array/],
    [fileSearchTool, { ...stores, filters: { type: 'or', filters: [] } }, /at least one filter/],
    [fileSearchTool, { ...stores, filters: { type: 'or', filters: [null] } }, /A filter.*takes an object/],
    [fileSearchTool, { ...stores, filters: circular }, /at most 50 levels/],
    ...[codeInterpreterTool, hostedShellTool].flatMap((factory) => [
      [factory, { memoryLimit: '2g' }, /"1g", "4g", "16g", "64g"/],
      [factory, { fileIds: Array.from({ length: 51 }, (_, i) => `file-${i}`) }, /at most 50 ids/],
      [factory, { container: { type: 'auto' } }, /id of a container/],
      [factory, { container: 'cntr_1', memoryLimit: '4g' }, /Pass "container" alone/],
    ]),
    [imageGenerationTool, { size: 'large' }, /"size"/],
    [imageGenerationTool, { size: '0x0' }, /"size"/],
    [imageGenerationTool, { quality: 'best' }, /"quality"/],
    [imageGenerationTool, { outputFormat: 'gif' }, /"outputFormat"/],
    [imageGenerationTool, { background: 'white' }, /"background"/],
    [imageGenerationTool, { partialImages: 4 }, /from 0 to 3/],
    [imageGenerationTool, { background: 'transparent', outputFormat: 'jpeg' }, /JPEG has no transparency/],
    [hostedMcpTool, { url }, /needs the option "label"/],
    [hostedMcpTool, { label: 'my wiki', url }, /not a valid MCP server name/],
    [hostedMcpTool, { label: 'wiki' }, /either "url" or "connector"/],
    [hostedMcpTool, { ...server, connector: Connector.Gmail }, /not both/],
    [hostedMcpTool, { label: 'wiki', url: '127.0.0.1/mcp' }, /"url" must be an http/],
    [hostedMcpTool, { label: 'wiki', connector: 'gmail' }, /"connector_gmail"/],
    [hostedMcpTool, { ...server, authorization: 'one\ntwo' }, /"authorization" must be one line/],
    [hostedMcpTool, { ...server, headers: { 'x-key': undefined } }, /"headers"/],
    [hostedMcpTool, { ...server, allowedTools: 'find' }, /"allowedTools" must be an array/],
    [hostedMcpTool, { ...server, allowedTools: [] }, /allows no tool/],
    [hostedMcpTool, { ...server, allowedTools: { tool_names: ['find'] } }, /unknown option "tool_names"/],
    [hostedMcpTool, { ...server, requireApproval: false }, /"requireApproval"/],
    [hostedMcpTool, { ...server, requireApproval: { sometimes: [] } }, /unknown option "sometimes"/],
    [hostedMcpTool, { ...server, requireApproval: { always: ['edit'], never: ['edit'] } }, /"edit" under "always" and/],
  ];
  test.each(cases.map(([factory, options, message]) => [factory.name, message, () => factory(options)]))(
    '%s: %s',
    (_, message, define) => {
      expect(define).toThrow(
        expect.objectContaining({ code: 'invalid_config', message: expect.stringMatching(message) }),
      );
    },
  );
});

describe('combining tools', () => {
  test('all of them go in one request, beside local tools, with the includes that they need', async () => {
    const local = functionTool({ name: 'now', parameters: z.object({}), execute: () => 'noon' });
    const body = await requestWith((agent) =>
      agent
        .modelSettings({ store: false, include: ['message.output_text.logprobs', 'file_search_call.results'] })
        .webSearch()
        .fileSearch(stores)
        .codeInterpreter()
        .imageGeneration()
        .mcp({ ...server, deferLoading: true })
        .mcpConnector({ label: 'mail', connector: Connector.Gmail, authorization: 'token' })
        .applyPatch({ editor: { apply() {} } })
        .tool(hostedShellTool(), programmaticToolCalling(), toolSearchTool(), local),
    );
    expect(body.tools.map((tool) => tool.type).join(' ')).toBe(
      'web_search file_search code_interpreter image_generation mcp mcp apply_patch shell programmatic_tool_calling tool_search function',
    );
    expect(body.tools[4].defer_loading).toBe(true);
    expect(body.include.toSorted()).toEqual([
      'code_interpreter_call.outputs',
      'file_search_call.results',
      'message.output_text.logprobs',
      'reasoning.encrypted_content',
      'web_search_call.action.sources',
    ]);
  });

  test('nothing is included that no tool needs', async () => {
    const body = await requestWith((agent) => agent.fileSearch({ ...stores, includeResults: false }).imageGeneration());
    expect(body.include).toBeUndefined();
  });

  test.each([
    ['web_search', { type: 'web_search' }],
    ['shell', { type: 'shell' }],
    ['wiki', { type: 'mcp', server_label: 'wiki' }],
  ])('toolChoice "%s" forces that tool', async (toolChoice, wire) => {
    const body = await requestWith((agent) =>
      agent.webSearch().mcp(server).tool(hostedShellTool()).modelSettings({ toolChoice }),
    );
    expect(body.tool_choice).toEqual(wire);
  });

  test.each([
    [/duplicate tool name "web_search"/, [webSearchTool(), webSearchTool()]],
    [/duplicate tool name "wiki"/, [hostedMcpTool(server), hostedMcpTool(server)]],
    [/duplicate tool name "shell"/, [hostedShellTool(), shellTool({ shell: { run: () => [] } })]],
    [/defers "wiki".*toolSearchTool/, [hostedMcpTool({ ...server, deferLoading: true })]],
    [/only hosted search/, [hostedMcpTool({ ...server, deferLoading: true }), toolSearchTool({ execution: 'client' })]],
  ])('build() refuses: %s', (message, tools) => {
    expect(() =>
      Agent.builder('agent')
        .tool(...tools)
        .build(),
    ).toThrow(message);
  });

  test('a model without hosted tools fails before any request', async () => {
    const { agent, server: mock } = await serve([], { modelOptions: { features: { hostedTools: 'unsupported' } } });
    const error = await failureOf(Runner.run(agent().webSearch().build(), 'Hi.'));
    expect(error).toMatchObject({ code: 'unsupported_feature', message: expect.stringContaining('"web_search"') });
    expect(mock.requests).toEqual([]);
  });
});

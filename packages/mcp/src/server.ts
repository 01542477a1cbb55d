import { type LocalTool, ToolError, type ToolGroup } from 'turnloop/core';
import { fromResult } from './content.ts';
import { Members, type Offer } from './members.ts';
import { checkServerOptions, type McpServerOptions } from './options.ts';
import type { McpToolInfo, ResourceContents, ResourceList } from './protocol.ts';
import { type Listing, Remote } from './remote.ts';
import { listResources, readResource, resourceOffers } from './resources.ts';

export interface McpServer<Context = unknown> extends ToolGroup<Context> {
  readonly name: string;
  /** Connects if need be. It gives the same array until the server's list changes. */
  readonly tools: () => Promise<readonly LocalTool<Context>[]>;
  listResources(): Promise<ResourceList>;
  readResource(uri: string): Promise<ResourceContents>;
  /** Completes an OAuth sign-in, with the query of the URL that the user was sent back to. */
  finishAuth(callback: URLSearchParams): Promise<void>;
  /** Ends the process or the session, for good. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

const NAMES_IN_DESCRIPTION = 20;

function toolOffer(remote: Remote, info: McpToolInfo): Offer {
  return {
    info,
    async execute(args, ctx): Promise<unknown> {
      const result = await remote.call(info, args, ctx);
      const output = fromResult(result);
      if (!result.isError) return output;
      const text = [output].flat().filter((piece) => typeof piece === 'string');
      throw new ToolError(remote.secrets.hide(text.join('\n')) || 'The tool failed, and gave no reason.');
    },
  };
}

/** It is all that a model knows of a deferred server. */
function describe({ connection }: Listing, tools: readonly LocalTool[]): string | undefined {
  const names = tools.slice(0, NAMES_IN_DESCRIPTION).map((tool) => tool.name);
  const byNames = `Tools: ${names.join(', ')}${tools.length > names.length ? ' and more' : ''}.`;
  return connection.client.getServerVersion()?.description || byNames;
}

/** An MCP server's tools as a namespace. It connects on first use, and again when the connection is lost. */
export function mcpServer<Context = unknown>(config: McpServerOptions<Context>): McpServer<Context> {
  checkServerOptions(config as McpServerOptions);
  const options = { ...config } as McpServerOptions;
  const name = options.namespace ?? options.name;
  const remote = new Remote(options);
  const members = new Members(options, name);
  let latest: { listed: McpToolInfo[]; tools: Promise<readonly LocalTool[]> } | undefined;
  let description: string | undefined;

  async function adopt(listing: Listing, earlier: Promise<unknown> | undefined): Promise<readonly LocalTool[]> {
    // Lists are adopted in the order of their arrival, however long a filter takes.
    await earlier?.catch(() => {});
    const offers = listing.tools.map((info) => toolOffer(remote, info));
    const hasResources = options.resources && listing.connection.client.getServerCapabilities()?.resources;
    const tools = await members.update(hasResources ? [...offers, ...resourceOffers(remote)] : offers);
    description = describe(listing, tools);
    return tools;
  }

  async function tools(): Promise<readonly LocalTool[]> {
    const listing = await remote.list();
    if (latest?.listed !== listing.tools) latest = { listed: listing.tools, tools: adopt(listing, latest?.tools) };
    const adoption = latest;
    // A filter that threw is asked again next time.
    adoption.tools.catch(() => (adoption.listed = []));
    return adoption.tools;
  }

  return {
    kind: 'group',
    name,
    get description() {
      return options.description ?? description;
    },
    deferLoading: options.deferLoading,
    tools,
    listResources: () => listResources(remote),
    readResource: (uri) => readResource(remote, uri),
    finishAuth: (callback) => remote.finishAuth(callback),
    close: () => remote.close(),
    [Symbol.asyncDispose]: () => remote.close(),
  };
}

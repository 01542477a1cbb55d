import { ToolError } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { fromResources } from './content.ts';
import { listAll } from './listing.ts';
import type { Offer } from './members.ts';
import type { ResourceContents, ResourceList } from './protocol.ts';
import type { Remote } from './remote.ts';

const METHOD_NOT_FOUND = -32_601;

export const listResources = (remote: Remote, signal?: AbortSignal): Promise<ResourceList> =>
  remote.read('list its resources', async (client, timeout) => {
    if (!client.getServerCapabilities()?.resources) return { resources: [], templates: [] };
    const resources = await listAll(client, 'resources/list', { signal, timeout });
    const templates = await listAll(client, 'resources/templates/list', { signal, timeout }).catch((error: unknown) => {
      if ((error as { code?: unknown }).code === METHOD_NOT_FOUND) return [];
      throw error;
    });
    return { resources, templates } as unknown as ResourceList;
  });

export const readResource = (remote: Remote, uri: string, signal?: AbortSignal): Promise<ResourceContents> =>
  remote.read('read the resource', (client, timeout) => client.readResource({ uri }, { signal, timeout }));

/** The model gets the reason, without the server's error output that may follow it. */
function tellModel(error: unknown): never {
  throw new ToolError(messageOf(error).split('\n')[0]!, { cause: error });
}

/** Tools that let the model browse resources. They pass through the same filter and options as the server's own. */
export const resourceOffers = (remote: Remote): Offer[] => [
  {
    info: {
      name: 'list_resources',
      description: 'Lists the documents and data that this server offers, and templates for the URIs of more.',
      inputSchema: { type: 'object', properties: {} },
      annotations: { readOnlyHint: true },
    },
    execute: (_args, { signal }) => listResources(remote, signal).catch(tellModel),
  },
  {
    info: {
      name: 'read_resource',
      description: 'Reads a resource of this server by its URI.',
      inputSchema: { type: 'object', properties: { uri: { type: 'string' } }, required: ['uri'] },
      annotations: { readOnlyHint: true },
    },
    execute: ({ uri }, { signal }) => readResource(remote, uri as string, signal).then(fromResources, tellModel),
  },
];

// Puts what a server returns in the form that a tool returns to the pipeline.
import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { filetypemime } from 'magic-bytes.js';
import { type ContentPart, filePart, imagePart } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { decodeText } from 'turnloop/model-kit';
import { parseExactly, withoutRounded } from './numbers.ts';
import type { ResourceContents } from './protocol.ts';

type Piece = string | ContentPart;
type Resource = ResourceContents['contents'][number];

const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const PDF = 'application/pdf';
/** Enough base64 for the signature of any of those. */
const HEAD_LENGTH = 64;
const TEXT = /^text\/|[/+](json|xml|yaml)$/;

/** A provider refuses the whole request for media that it cannot read, so such media is only described. */
function fromBytes(data: string, mimeType: string = 'application/octet-stream', uri?: string): Piece {
  const shown = filetypemime(Buffer.from(data.slice(0, HEAD_LENGTH), 'base64')).find(
    (it) => IMAGE.test(it) || it === PDF,
  );
  const mediaType = shown ?? mimeType.split(';')[0]!.trim().toLowerCase();
  if (data && IMAGE.test(mediaType)) return imagePart({ data, mediaType });
  if (data && mediaType === PDF) {
    return filePart({ data, mediaType, filename: uri?.split('/').at(-1) || 'document.pdf' });
  }
  if (TEXT.test(mediaType)) return decodeText(Buffer.from(data, 'base64'), mimeType);
  return `[${Buffer.byteLength(data, 'base64')} bytes of ${mediaType}, which cannot be shown]`;
}

const fromResource = (resource: Resource): Piece[] => [
  `[Resource ${resource.uri}]`,
  'text' in resource ? resource.text : fromBytes(resource.blob, resource.mimeType, resource.uri),
];

function fromBlock(block: ContentBlock): Piece[] {
  switch (block.type) {
    case 'text':
      return [block.text];
    case 'image':
    case 'audio':
      return [fromBytes(block.data, block.mimeType)];
    case 'resource':
      return fromResource(block.resource);
    case 'resource_link': {
      const { uri, name, description, mimeType } = block;
      return [`[Resource link] ${JSON.stringify({ uri, name, description, mimeType })}`];
    }
  }
}

/** Servers are asked to repeat structured content as JSON text. Some instead wrap their text or media in one field. */
function repeatsContent({ content, structuredContent }: CallToolResult): boolean {
  const fields = isObject(structuredContent) ? Object.values(structuredContent) : [structuredContent];
  const wraps = (value: unknown): boolean => fields.length === 1 && isDeepStrictEqual(fields[0], value);
  const repeats = (text: string): boolean => wraps(text) || isDeepStrictEqual(parseExactly(text), structuredContent);
  return wraps(content) || content.some((block) => block.type === 'text' && repeats(block.text));
}

/** Media that the content also holds is not spelled out again, since base64 would fill the model's context. */
function structuredText({ content, structuredContent }: CallToolResult): string {
  const media = new Set<unknown>(content.flatMap((block) => ('data' in block && block.data) || []));
  return JSON.stringify(structuredContent, (_key, value: unknown) =>
    media.has(value) ? '[the media above]' : withoutRounded(value),
  );
}

/** Text where there is nothing else, so that guardrails and every model get the simplest form. */
const join = (pieces: Piece[]): string | Piece[] =>
  pieces.every((piece) => typeof piece === 'string') ? pieces.join('\n') : pieces;

export function fromResult(result: CallToolResult): string | Piece[] {
  const pieces = result.content.flatMap(fromBlock);
  if (result.structuredContent != null && !repeatsContent(result)) pieces.push(structuredText(result));
  return join(pieces);
}

export const fromResources = ({ contents }: ResourceContents): string | Piece[] => join(contents.flatMap(fromResource));

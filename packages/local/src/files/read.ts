import { constants, open } from 'node:fs/promises';
import { basename } from 'node:path';
import { type ContentPart, filePart, imagePart, type JsonSchema, ToolError } from 'turnloop/core';
import { quote } from '../diff/parse.ts';
import { locate, problemOf, statFile } from '../editor/files.ts';
import { FILE_LIMITS } from './limits.ts';
import { encodingOf, type LineRange, readLines } from './lines.ts';

const HEAD_BYTES = 65_536;
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const PDF = 'application/pdf';

/** The parameters that choose a range of lines. */
export const RANGE_PARAMETERS: Record<string, JsonSchema> = {
  // Models that count from 0 mean the first line too.
  offset: { type: 'integer', minimum: 0, description: 'The number of the first line to read. Lines count from 1.' },
  limit: { type: 'integer', minimum: 1, description: `How many lines to read. Default ${FILE_LIMITS.defaultLines}.` },
};

async function contentOf(path: string, range: LineRange, signal: AbortSignal): Promise<string | ContentPart> {
  const { size } = await statFile(path);
  // A command may have put a link or a pipe in the file's place since it was checked.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(HEAD_BYTES), 0, HEAD_BYTES, 0);
    const head = buffer.subarray(0, bytesRead);
    const { filetypemime } = await import('magic-bytes.js');
    // Text can start like a GIF, but every image has a zero byte.
    const isBinary = encodingOf(head) === 'utf-8' && head.includes(0);
    const mediaType = filetypemime(head).find((type) => type === PDF || (isBinary && IMAGE.test(type)));
    if (mediaType && size > FILE_LIMITS.mediaBytes)
      throw new ToolError(`It is ${size} bytes of ${mediaType}, and the limit is ${FILE_LIMITS.mediaBytes}.`);
    if (mediaType) {
      const source = { data: await file.readFile({ encoding: 'base64', signal }), mediaType };
      return mediaType === PDF ? filePart({ ...source, filename: basename(path) }) : imagePart(source);
    }
    if (isBinary)
      throw new ToolError(`It is a binary file of ${size} bytes. Only text, PNG, JPEG, GIF, WebP and PDF can be read.`);
    return await readLines(file, head, range, signal);
  } finally {
    await file.close();
  }
}

/** A file below `root` as the model reads it: numbered lines, an image or a PDF. */
export async function readBelow(
  root: string,
  path: string,
  range: LineRange,
  signal: AbortSignal,
  rootName?: string,
): Promise<string | ContentPart> {
  try {
    return await contentOf((await locate(root, path, rootName)).target, range, signal);
  } catch (error) {
    throw new ToolError(`${quote(path)} cannot be read. ${problemOf(error)}`, { cause: error });
  }
}

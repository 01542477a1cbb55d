// What a file's first bytes say. This file is imported on first use, so a program with no attachments never loads it.
import { imageMeta } from 'image-meta';
import { filetypemime } from 'magic-bytes.js';

export const mediaTypesOf = (head: Uint8Array): string[] => filetypemime(head);

export function longestSide(head: Uint8Array): number {
  try {
    const { width, height } = imageMeta(head);
    return Math.max(width, height);
  } catch {
    // Whether an image is damaged is for the provider to say.
    return 0;
  }
}

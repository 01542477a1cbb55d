// One history as a provider takes it. It follows the history item by item, so a turn costs only its new items.
import type { ContentPart, Item } from 'turnloop/core';
import { isFromModel, isMessage } from 'turnloop/internal';
import { adaptMedia, type MediaRules, noteFor, sideOf, sourceOf } from './media.ts';
import type { WireTools } from './tools.ts';
import { isMedia, textPart } from './turns.ts';

export interface HistoryRules {
  /** Without this, images and files are passed on as they are. */
  media?: MediaRules;
  /** System messages at the start join the instructions, and later ones become marked user messages. */
  oneSystemMessage?: boolean;
  /** A short user message is added where the history would start with the assistant. */
  startsWithUser?: boolean;
  /** The same where it would end with the assistant. A function decides by the last item. */
  endsWithUser?: boolean | ((last: Item) => boolean);
}

/** An image or a file that is on the wire. */
export interface Attachment {
  /** The position of its item, and its own among that item's parts. */
  item: number;
  part: number;
  isImage: boolean;
  /** An image with so many pixels that fewer images may go with it. */
  isLarge: boolean;
  length: number;
}

const OPENING: Item = { role: 'user', content: '[The conversation begins.]' };
const CONTINUE: Item = { role: 'user', content: '[Continue.]' };
/** Past a limit, more is left out than is needed, so that the prompt's start, and its cache, hold for some turns. */
const KEPT_SHARE = 0.75;

const isSystem = (item: Item): boolean => isMessage(item) && (item.role === 'system' || item.role === 'developer');
const fieldOf = (item: Item): 'content' | 'output' => (isMessage(item) ? 'content' : 'output');

function partsOf(item: Item): ContentPart[] {
  const value = item[fieldOf(item)];
  return Array.isArray(value) ? (value as ContentPart[]) : typeof value === 'string' ? [textPart(value)] : [];
}

function hasMedia(item: Item): boolean {
  if (typeof item.content !== 'object' && typeof item.output !== 'object') return false;
  const parts = item[fieldOf(item)];
  return Array.isArray(parts) && !isFromModel(item) && parts.some((part: ContentPart | null) => part && isMedia(part));
}

const linesOf = (item: Item): string =>
  partsOf(item)
    .map((part) => (isMedia(part) ? noteFor(part) : part).text ?? '')
    .join('\n');

export class WireHistory {
  readonly #rules: HistoryRules;
  readonly tools: WireTools | undefined;
  /** It only grows. When an earlier item has to change, it is replaced by another array. */
  items: Item[] = [];
  /** The text of the system messages at the start. */
  readonly system: string[] = [];
  /** Oldest first. */
  attachments: Attachment[] = [];
  readonly #totals = { images: 0, files: 0, large: 0, length: 0 };
  #read = 0;

  constructor(rules: HistoryRules, tools: WireTools | undefined) {
    this.#rules = rules;
    this.tools = tools;
  }

  /** The position of the model's last item. What comes after it, the provider has not yet accepted. */
  get lastReply(): number {
    return this.items.findLastIndex(isFromModel);
  }

  /** Takes the new items in. It stops at an image or a file, and gives a promise: call it again after that. */
  follow(input: readonly Item[]): Promise<void> | undefined {
    const { media, endsWithUser } = this.#rules;
    for (; this.#read < input.length; this.#read++) {
      const item = input[this.#read]!;
      if (media && hasMedia(item)) return this.#addWithMedia(item, media);
      this.#add(item);
    }
    const last = this.items.at(-1);
    if (endsWithUser && (!last || (isFromModel(last) && (endsWithUser === true || endsWithUser(last)))))
      this.items.push(CONTINUE);
    return undefined;
  }

  async #addWithMedia(original: Item, media: MediaRules): Promise<void> {
    const read = this.#read;
    const parts = await Promise.all(
      partsOf(original).map(async (part) => (isMedia(part) ? adaptMedia(part, media) : part)),
    );
    // An attempt that was given up may have been at this same item.
    if (read !== this.#read) return;
    this.#read++;
    const at = this.#add({ ...original, [fieldOf(original)]: parts });
    if (at !== undefined) for (const [part, it] of parts.entries()) if (it && isMedia(it)) this.#attach(at, part, it);
  }

  /** Gives the item's position, unless it has become a part of something else. */
  #add(item: Item): number | undefined {
    const { oneSystemMessage, startsWithUser } = this.#rules;
    if (oneSystemMessage && isSystem(item)) {
      if (this.items.length === 0) this.system.push(linesOf(item));
      else this.items.push({ role: 'user', content: `[System message] ${linesOf(item)}` });
      return undefined;
    }
    if (startsWithUser && isFromModel(item) && this.items.every(isSystem)) this.items.push(OPENING);
    return this.items.push(this.tools?.encode(item) ?? item) - 1;
  }

  #count({ isImage, isLarge, length }: Attachment, sign: 1 | -1): void {
    if (isLarge) this.#totals.large += sign;
    this.#totals[isImage ? 'images' : 'files'] += sign;
    this.#totals.length += sign * length;
  }

  #attach(item: number, part: number, content: ContentPart): void {
    const { maxImages = Infinity, maxFiles = Infinity, maxTotalLength = Infinity, manyImages } = this.#rules.media!;
    const isLarge = sideOf(content) > (manyImages?.maxSide ?? Infinity);
    const added = { item, part, isImage: content.type === 'input_image', isLarge, length: sourceOf(content).length };
    this.attachments.push(added);
    this.#count(added, 1);
    let count = this.#totals[added.isImage ? 'images' : 'files'];
    let { length } = this.#totals;
    const maxCount = added.isImage ? (this.#totals.large > 0 ? manyImages!.over : maxImages) : maxFiles;
    if (count <= maxCount && length <= maxTotalLength) return;

    const wantedCount = count > maxCount ? maxCount * KEPT_SHARE : maxCount;
    const wantedLength = length > maxTotalLength ? maxTotalLength * KEPT_SHARE : maxTotalLength;
    const oldest: Attachment[] = [];
    const { lastReply } = this;
    for (const it of this.attachments.slice(0, -1)) {
      // What the model has yet to see goes only when it must.
      const [mostCount, mostLength] = it.item > lastReply ? [maxCount, maxTotalLength] : [wantedCount, wantedLength];
      const isSameKind = it.isImage === added.isImage;
      if (length <= mostLength && (count <= mostCount || !isSameKind)) continue;
      oldest.push(it);
      length -= it.length;
      count -= Number(isSameKind);
    }
    this.replace(oldest, this.without(oldest, 'there is no room for it beside newer ones'));
  }

  /** A copy of the items, with notes in place of these attachments. */
  without(attachments: readonly Attachment[], reason: string): Item[] {
    const items = [...this.items];
    for (const { item, part } of attachments) {
      const parts = partsOf(items[item]!);
      items[item] = { ...items[item], [fieldOf(items[item]!)]: parts.with(part, noteFor(parts[part]!, reason)) };
    }
    return items;
  }

  /** Goes on from a copy that `without` gave. */
  replace(attachments: readonly Attachment[], items: Item[]): void {
    const gone = new Set(attachments);
    for (const it of gone) this.#count(it, -1);
    this.attachments = this.attachments.filter((it) => !gone.has(it));
    this.items = items;
  }
}

// AES-GCM over Web Crypto. `place` is authenticated with the text, so that a sealed text opens nowhere else.
import { fromBase64, toBase64 } from '../util/base64.ts';
import { configError, TurnloopError } from '../util/errors.ts';
import type { MaybePromise } from '../util/json.ts';

const KEY_BYTES = 32;
const NONCE_BYTES = 12;

/** A 32-byte key. */
export type EncryptionKey = Uint8Array | ArrayBuffer;

/** Whose content a key is asked for. A message that has no run yet has no `runId`. */
export interface KeyOwner {
  runId: string | undefined;
  session: string | undefined;
  metadata: Record<string, string> | undefined;
}

export interface EncryptionOptions {
  /** Gives the key, or several, newest first: the first seals, and any may open. Nothing means that there is none. */
  keyFor: (owner: KeyOwner) => MaybePromise<EncryptionKey | readonly EncryptionKey[] | undefined | null>;
}

type ImportedKey = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

/** The keys of one owner at one moment. They are asked for each time, so that removing one takes effect at once. */
export class Keys {
  readonly #keys: ImportedKey[];
  readonly #what: string;

  static async of({ keyFor }: EncryptionOptions, { runId, session, metadata }: Partial<KeyOwner>): Promise<Keys> {
    const given = [(await keyFor({ runId, session, metadata: metadata && { ...metadata } })) ?? []].flat();
    if (given.some((key) => key?.byteLength !== KEY_BYTES))
      throw configError(
        `keyFor must give a key of ${KEY_BYTES} bytes, or an array of them. Decode a key that is text.`,
      );
    const keys = given.map((key) =>
      crypto.subtle.importKey('raw', key as ArrayBuffer, 'AES-GCM', false, ['encrypt', 'decrypt']),
    );
    return new Keys(await Promise.all(keys), runId === undefined ? `session "${session}"` : `run "${runId}"`);
  }

  private constructor(keys: ImportedKey[], what: string) {
    this.#keys = keys;
    this.#what = what;
  }

  async seal(text: string, place: unknown[]): Promise<string> {
    const [key] = this.#keys;
    if (!key)
      throw new TurnloopError(
        'key_missing',
        `keyFor gave no key for ${this.#what}, so nothing was saved. Give it one.`,
      );
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const sealed = await crypto.subtle.encrypt(parametersOf(iv, place), key, new TextEncoder().encode(text));
    // The nonce is a whole number of base64 groups, so the two texts can be joined.
    return toBase64(iv) + toBase64(new Uint8Array(sealed));
  }

  async open(sealed: string, place: unknown[]): Promise<string> {
    const bytes = fromBase64(sealed);
    const parameters = parametersOf(bytes.subarray(0, NONCE_BYTES), place);
    for (const key of this.#keys) {
      const plain = await crypto.subtle.decrypt(parameters, key, bytes.subarray(NONCE_BYTES)).catch(() => undefined);
      if (plain) return new TextDecoder().decode(plain);
    }
    const message = `No key from keyFor opens ${this.#what}: its key is missing, or its data was changed or moved. Restore the key, or delete it.`;
    throw new TurnloopError('key_missing', message);
  }
}

function parametersOf(
  iv: Uint8Array<ArrayBuffer>,
  place: unknown[],
): { name: string; iv: typeof iv; additionalData: typeof iv } {
  return { name: 'AES-GCM', iv, additionalData: new TextEncoder().encode(JSON.stringify(place)) };
}

import { digest } from '../util/json.ts';
import { qualifiedName } from '../wire/items.ts';
import type { Target } from '../wire/kinds/kind.ts';

const MAX_NAME = 64;
const DIGEST_LENGTH = 10;

export const isNamedType = (type: string): boolean => type === 'function' || type === 'custom';

const isValid = (name: string): boolean => name.length <= MAX_NAME && /^[\w-]+$/.test(name);
const keyOf = (target: Target): string => (isNamedType(target.type) ? qualifiedName(target) : `#${target.type}`);

function withDigest(plain: string, key: string): string {
  const readable = plain.slice(0, MAX_NAME - DIGEST_LENGTH - 1).replace(/[^\w-]/g, '_');
  return `${readable}_${digest(key).slice(0, DIGEST_LENGTH)}`;
}

/**
 * The names that a model sees: `namespace__name` where that is valid, unambiguous and free, and otherwise a name that
 * ends in a digest. No two tools share one. They depend on which tools there are, and not on their order.
 */
export class WireNames {
  readonly #flat: boolean;
  readonly #names = new Map<string, string>();
  readonly #targets = new Map<string, Target>();

  /** `flat` means that the model has no namespaces. */
  constructor(flat: boolean, tools: readonly Target[]) {
    this.#flat = flat;
    // The names that users wrote have first claim.
    const isOwn = (tool: Target): boolean => isNamedType(tool.type) && !tool.namespace;
    for (const tool of [...tools.filter(isOwn), ...tools]) this.declare(tool);
  }

  /** Where a name must be unique. */
  #slot(wire: string, namespace: string | undefined): string {
    return this.#flat ? wire : qualifiedName({ name: wire, namespace });
  }

  #propose(target: Target): string {
    const namespace = target.namespace === target.name ? undefined : target.namespace;
    const isJoined = this.#flat && namespace;
    const plain = isJoined ? `${namespace}__${target.name}` : target.name;
    // `a__b` with `c`, and `a` with `b__c`, would be joined alike.
    const isAmbiguous = isJoined && plain.indexOf('__') !== plain.lastIndexOf('__');
    return isValid(plain) && !isAmbiguous ? plain : withDigest(plain, keyOf(target));
  }

  /** The name of a tool that the model may call. */
  declare(target: Target): string {
    const key = keyOf(target);
    const namespace = target.namespace === target.name ? undefined : target.namespace;
    let wire = this.#names.get(key);
    if (wire === undefined) {
      wire = this.#propose(target);
      while (this.#targets.has(this.#slot(wire, namespace))) wire = withDigest(wire, key + wire);
      this.#names.set(key, wire);
    }
    this.#targets.set(this.#slot(wire, namespace), { ...target, namespace });
    return wire;
  }

  /** The name for a past call, whose tool may be another agent's, or made up. Nothing is remembered of it. */
  mention(target: Target): string {
    return this.#names.get(keyOf(target)) ?? this.#propose(target);
  }

  /** The tool that a model means. Errors and instructions say `namespace.name`, so that is understood too. */
  find(name: string, namespace: string | undefined): Target | undefined {
    const meant = name.includes('.') ? this.#names.get(name) : undefined;
    if (meant) return this.#targets.get(this.#slot(meant, name.slice(0, name.indexOf('.'))));
    return this.#targets.get(qualifiedName({ name, namespace }));
  }
}

/**
 * A weak map for keys that live as briefly as a run. Each value is a hidden field of its key, and so dies young with
 * it. A `WeakMap` keeps its values through the collection that frees their keys. A frozen key holds nothing.
 */
export class Attached<Key extends object, Value> {
  readonly #field = Symbol();

  get(key: Key): Value | undefined {
    return (key as Record<symbol, Value | undefined>)[this.#field];
  }

  set(key: Key, value: Value): Value {
    Reflect.defineProperty(key, this.#field, { value, configurable: true });
    return value;
  }
}

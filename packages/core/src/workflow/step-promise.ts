/** A step's promise. `await` calls `then` on a subclass, which shows when the code first looks at the step. */
export class StepPromise<T> extends Promise<T> {
  static override readonly [Symbol.species]: PromiseConstructor = Promise;
  #onAwaited: (() => void) | undefined;

  static of<T>(work: Promise<T>, onAwaited: () => void): StepPromise<T> {
    const promise = new StepPromise<T>((resolve, reject) => void work.then(resolve, reject));
    // A step may fail before the code awaits it. As an unhandled rejection, that would end the process.
    promise.catch(() => {});
    promise.#onAwaited = onAwaited;
    return promise;
  }

  // oxlint-disable-next-line no-thenable
  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#onAwaited?.();
    return super.then(onValue, onError);
  }
}

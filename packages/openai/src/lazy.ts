/** A function whose code is loaded at its first call, so that a program pays only for the APIs that it uses. */
export function lazy<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Promise<Result>>,
): (...args: Args) => Promise<Result> {
  let loading: ReturnType<typeof load> | undefined;
  let loaded: ((...args: Args) => Promise<Result>) | undefined;
  return (...args) => loaded?.(...args) ?? (loading ??= load()).then((it) => (loaded = it)(...args));
}

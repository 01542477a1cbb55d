import { TurnloopError } from './errors.ts';

/** Imports an optional peer dependency. When it is not installed, the error says what to install. */
export async function importPeer<Module>(
  neededBy: string,
  packages: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if (!/MODULE_NOT_FOUND/.test(String((error as { code?: unknown } | undefined)?.code))) throw error;
    throw new TurnloopError(
      'missing_dependency',
      `${neededBy} needs a package that is not installed. Run: npm install ${packages}`,
      { cause: error },
    );
  }
}

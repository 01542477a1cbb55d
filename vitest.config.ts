import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const packages = fileURLToPath(new URL('packages', import.meta.url));

/** Suites with a command of their own: `npm run test:<name>`. */
const SEPARATE = {
  browser: { maxWorkers: 1 },
  live: {},
  package: { globalSetup: 'test/package/support/setup.ts', testTimeout: 900_000, maxWorkers: 1 },
};

export default defineConfig({
  resolve: {
    alias: [
      { find: /^turnloop$/, replacement: `${packages}/turnloop/src/index.ts` },
      { find: /^turnloop\/internal$/, replacement: `${packages}/core/src/internal.ts` },
      { find: /^turnloop\/(.+)$/, replacement: `${packages}/$1/src/index.ts` },
    ],
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Many tests mostly wait for a server or a lease, so even two cores keep three workers busy.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          include: ['test/**/*.test.ts'],
          exclude: ['**/node_modules/**', `test/{${Object.keys(SEPARATE).join()}}/**`],
        },
      },
      ...Object.entries(SEPARATE).map(([name, settings]) => ({
        extends: true as const,
        test: { name, include: [`test/${name}/**/*.test.ts`], ...settings },
      })),
    ],
  },
});

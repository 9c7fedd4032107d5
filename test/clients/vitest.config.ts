import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: resolve(import.meta.dirname, '../..'),
  test: {
    include: ['test/clients/*.test.ts'],
    globalSetup: 'test/clients/install.ts',
    // The limit catches a hang; it is no speed target.
    testTimeout: 420_000,
    maxWorkers: 2,
  },
});

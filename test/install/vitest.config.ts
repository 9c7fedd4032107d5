import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// These tests reach the npm registry, so `npm test` leaves them out.
export default defineConfig({
  root: resolve(import.meta.dirname, '../..'),
  test: { include: ['test/install/*.test.ts'], testTimeout: 600_000, hookTimeout: 600_000 },
});

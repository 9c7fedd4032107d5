import { join } from 'node:path';

/** Filled in by the bundler; absent when tests import the source. */
declare const BUILD_ID: string | undefined;
declare const BUILD_VERSION: string;

const build = typeof BUILD_ID === 'undefined' ? undefined : { id: BUILD_ID, version: BUILD_VERSION };

export const version: string = build?.version ?? '0.0.0';

/** Changes with any source change, so that a cache never outlives the code that filled it. */
export const buildId: string = build?.id ?? 'source';

/** The installed package, which holds `dist/` and `assets/`. */
export const packageRoot: string = join(import.meta.dirname, build ? '..' : '../..');

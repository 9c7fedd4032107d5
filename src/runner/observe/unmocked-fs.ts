import fs from 'node:fs';

/** Taken at the start, because the preload shares `fs` with tests, whose mocks lie or count their calls. */
export const { closeSync, existsSync, openSync, readSync, statSync, unlinkSync } = fs;

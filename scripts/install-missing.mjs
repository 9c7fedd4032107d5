// Lets `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
const installed = packagesIn('node_modules/.package-lock.json');
const missing = Object.entries(packagesIn('package-lock.json')).some(
  ([path, locked]) => path !== '' && !locked.optional && installed[path]?.version !== locked.version,
);

if (missing) {
  process.exitCode = spawnSync('npm ci --include=dev --ignore-scripts', { shell: true, stdio: 'inherit' }).status ?? 1;
}

// Finds the sandbox and runs a command in it, for tests that need another user, namespace or terminal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { findSandbox } from '../../../../src/runner/sandbox/find.ts';

const [json, ...argv] = process.argv.slice(2);
const confinement = JSON.parse(json);
const found = await findSandbox(confinement.tmp);
if ('reason' in found) {
  console.log(JSON.stringify(found));
} else {
  const sandbox = await found.open(confinement);
  const [program, ...args] = sandbox.command(argv, '/');
  [process.exitCode] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
  await sandbox.close();
}

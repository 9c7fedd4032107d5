// dist/hook.cjs: what the launchers run. It starts on every tool call, so it loads next to nothing.
import { runHook } from './run.ts';

void runHook(process.argv.slice(2));

import { firstLine, inline } from '../system/text.ts';
import type { RunEvent, RunResult } from '../verify/events.ts';
import { RunProgress, stepLine } from './run-progress.ts';
import { runSummary } from './run-summary.ts';
import { colorsFor } from './text.ts';

export interface RunReporter {
  onEvent(event: RunEvent): void;
  /** Prints the summary. `scoped` adds the line that says that this was no full pass. */
  finish(result: RunResult, options?: { scoped?: boolean }): void;
  /** Clears the live lines, for a run that ends in an exception. */
  stop(): void;
}

export function createRunReporter(stream: NodeJS.WriteStream): RunReporter {
  const colors = colorsFor(stream);
  const progress = new RunProgress(stream, colors);
  const shown = new Set<string>();
  return {
    onEvent(event) {
      if (event.type === 'step-ended') shown.add(event.result.id);
      progress.onEvent(event);
    },
    finish(result, { scoped = false } = {}) {
      progress.stop();
      const lines = result.steps.filter(({ id }) => !shown.has(id)).map((step) => stepLine(step, colors));
      progress.print(
        [...lines, ...(result.steps.length > 0 ? [''] : []), runSummary(result, colors, scoped)].join('\n'),
      );
    },
    stop: () => progress.stop(),
  };
}

export function shellGreeting(id: string, command: string): string {
  return `This is the room of ${inline(id)}, which runs: ${firstLine(command, 200)}\nChanges here are thrown away. Other runs in this worktree wait until you exit.`;
}

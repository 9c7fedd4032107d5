import type { Redirect, SimpleCommand } from './command.ts';
import { ShellState } from './state.ts';

/** What the blocks around a command give it. */
export interface Surroundings {
  state: ShellState;
  redirects: Redirect[];
  conditional: boolean;
  captured: boolean;
  input?: SimpleCommand;
  /** Functions and sourced files that are being read. */
  calls: string[];
}

/** The same surroundings, with a state whose changes go no further. */
export function subshell(at: Surroundings): Surroundings {
  return { ...at, state: new ShellState(at.state) };
}

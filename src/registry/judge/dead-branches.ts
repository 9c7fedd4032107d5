import { type If, parse } from 'unbash';
import { ShellWalker } from '../../shell/walk.ts';
import { maskExpressions } from './units.ts';

const SET_UP = /\b(install|add|i|ci|update|publish|sudo|sed|rm|git|docker|curl)(\s|;|$)/;
const COMPARISON = /^(\[|test )[^`(]*$/;

/** Whether a condition holds, where it compares only text and variables that the script leaves alone. */
function outcomeOf(condition: string, script: string, variables: Record<string, string>): boolean | undefined {
  const names = condition.match(/(?<=\$\{?)\w+/g) ?? [];
  const isChanged = (name: string): boolean =>
    /^\d/.test(name) || new RegExp(`(?<![\\w$\{])${name}\\b|\\b(source|eval)\\s|^\\s*\\. `, 'm').test(script);
  if (!COMPARISON.test(condition) || names.some(isChanged)) return undefined;
  const taken = new ShellWalker({ variables })
    .read(`if ${condition}\nthen yes; else no; fi`)
    .map(({ argv: [program] }) => program)
    .filter((program) => program === 'yes' || program === 'no');
  return taken.length === 1 ? taken[0] === 'yes' : undefined;
}

/** The `if` as just the branch that is taken, on the same lines, when the other one sets something up. */
function takenBranch(node: If, script: string, variables: Record<string, string>): string | undefined {
  const text = script.slice(node.pos, node.end);
  if (node.elif.length > 0 || text.includes('<<')) return undefined;
  const masked = maskExpressions(script);
  const outcome = outcomeOf(masked.slice(node.clause.pos, node.clause.end), masked, variables);
  const [live, dead] = outcome ? [node.then, node.else] : [node.else, node.then];
  if (outcome === undefined || !dead || !SET_UP.test(script.slice(dead.pos, dead.end))) return undefined;
  const lineBreaks = (from: number, to: number): string => script.slice(from, to).replace(/[^\n]/g, '');
  if (!live) return `true${lineBreaks(node.pos, node.end)}`;
  const kept = script.slice(live.pos, live.end).replace(/(?<!\\);\s*$/, '');
  // What follows `fi` on its line must still follow a command.
  const after = script[node.end] === ';' ? '' : lineBreaks(live.end, node.end);
  return lineBreaks(node.pos, live.pos) + kept + after;
}

/** Set-up behind a false condition is cut out, so that no mistake about the condition can make it run. */
export function withoutDeadSetUp(script: string, variables: Record<string, string>): string {
  if (!/\bif\b/.test(script)) return script;
  const { commands, errors = [] } = parse(maskExpressions(script));
  let result = script;
  for (const { command, background } of errors.length > 0 ? [] : commands.toReversed()) {
    const taken = command.type === 'If' && !background ? takenBranch(command, script, variables) : undefined;
    if (taken !== undefined) result = result.slice(0, command.pos) + taken + result.slice(command.end);
  }
  return result;
}

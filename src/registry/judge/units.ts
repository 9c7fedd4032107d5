import { type AndOr, type PipelineNode, parse } from 'unbash';
import { UNKNOWN } from '../../shell/command.ts';

/** A statement of a script, or one part of an `&&` chain. */
export interface Unit {
  start: number;
  end: number;
  node: PipelineNode | AndOr;
  /** The next unit follows an `&&`. */
  chained: boolean;
  background: boolean;
  /** It shows the fix after a check has failed, and then fails too. */
  showsFix?: boolean;
}

/** `text` with each `${{ }}` as unknown text of the same length. */
export function maskExpressions(text: string): string {
  return text.replace(/\$\{\{[^$]*?\}\}/g, (expression) => UNKNOWN.repeat(expression.length));
}

/** The second part of `lint || (lint --fix; git diff; exit 1)`. */
function showsFix(handler: string): boolean {
  return /\b(fix|write|format|fmt)\b[\s\S]*\b(exit 1|false)[\s;]*[)}]$/.test(handler.replace(/'[^']*'|"[^"]*"/g, ''));
}

/** The top-level parts of a script, and its syntax errors. */
export function unitsOf(text: string): { units: Unit[]; errors: string[] } {
  const script = parse(text);
  const units = script.commands.flatMap((statement, index): Unit[] => {
    const { command: node, background = false } = statement;
    // A heredoc's body lies after the end of its statement.
    const hasBody = text.slice(statement.pos, statement.end).includes('<<');
    const end = hasBody ? (script.commands[index + 1]?.pos ?? text.length) : statement.end;
    const whole = { start: statement.pos, end, node, chained: false, background };
    if (node.type !== 'AndOr' || background || hasBody) return [whole];
    const [check, handler] = node.commands;
    if (check && handler && node.operators.join() === '||' && showsFix(text.slice(handler.pos, handler.end))) {
      return [
        { ...whole, end: check.end, node: check },
        { ...whole, start: handler.pos, node: handler, showsFix: true },
      ];
    }
    const firstOr = node.operators.indexOf('||');
    const leading = node.commands.slice(0, firstOr < 0 ? -1 : firstOr);
    const rest = node.commands[leading.length];
    const isGuard = (part: PipelineNode): boolean =>
      /^(\[|!|test |command |which |grep )/.test(text.slice(part.pos, part.end));
    // In `generate && git diff --exit-code || fail`, the `||` belongs to the assertion.
    if (!rest || leading.some(isGuard) || (firstOr >= 0 && !/^git (diff|status)/.test(text.slice(rest.pos))))
      return [whole];
    return [
      ...leading.map((part) => ({ start: part.pos, end: part.end, node: part, chained: true, background })),
      { ...whole, start: rest.pos, node: firstOr < 0 ? rest : node },
    ];
  });
  return { units, errors: (script.errors ?? []).map(({ message }) => message) };
}

const STATEFUL =
  /^(cd|pushd|popd|export|unset|set|shopt|source|\.|declare|typeset|readonly|local|read|mapfile|readarray|trap|ulimit|umask|exec|exit|eval|wait)$/;

/** Whether later units could behave differently without it. */
export function changesShell({ node, background }: Unit): boolean {
  if (node.type === 'Command') return background || !node.name || STATEFUL.test(node.name.text);
  return background || (node.type !== 'Pipeline' && node.type !== 'Subshell');
}

// Steps whose only work is to fail on the results of earlier ones.
import { callsIn } from './calls.ts';
import type { Visit } from './draft.ts';
import type { Piece } from './judge/types.ts';
import type { Judge } from './visit-job.ts';

const ONLY_REPORTS = /^(echo|printf|cat|head|tail|test|\[|exit|false|true|:|set)$/;
const CAN_FAIL = /\bexit\s+(?!0\b)\S|(^|[;|&])\s*false\b|^\s*(test|\[\[?) /m;

export function alwaysFails({ command }: Piece): boolean {
  const lines = command.replace(/\\\n|(?<=\|\||&&)\s*\n/g, ' ');
  return /(^|[\n;])\s*(echo [^\n;|]*&& *)?(exit [1-9]\d*|false)[\s;]*$/.test(lines) && !/\bexit 0\b/.test(lines);
}

/** The judge takes a gate for glue, as it reads no file. With real results it is a check. */
export function withGateKnown(visit: Visit, judge: Judge): Visit {
  const { ci, input, job } = visit;
  if (!input || ci.type !== 'run' || !ci.followsResults) return visit;
  const { script } = input;
  if (!CAN_FAIL.test(script) || /GITHUB_(ENV|OUTPUT|PATH)/.test(script)) return visit;
  if (!callsIn(script, visit)?.every(([program = '']) => ONLY_REPORTS.test(program))) return visit;
  const [piece, ...others] = judge({ ...input, approved: true }, job);
  const isHarmless = visit.pieces.every(({ decision, kind }) => decision !== 'undecided' && kind !== 'unsafe');
  if (piece?.decision !== 'run' || others.length > 0 || !isHarmless) return visit;
  // What fails whenever it runs leaves all to its `if:`, which may ask for a label or the like.
  if (ci.isConditional && alwaysFails(piece)) return visit;
  const reason = 'it fails on the results of earlier steps';
  return { ...visit, ci: { ...ci, isConditional: false }, isGate: true, pieces: [{ ...piece, label: 'gate', reason }] };
}

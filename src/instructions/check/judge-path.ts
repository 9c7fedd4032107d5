import type { Severity } from '../../system/finding.ts';
import type { Mention } from './mentions.ts';
import type { Wording } from './wording.ts';

/** What is known about a mention that leads nowhere. */
export interface PathEvidence {
  mention: Pick<Mention, 'path' | 'form' | 'shape' | 'isPrefix'>;
  wording: Wording;
  isPlaceholder: boolean;
  /** Its document was written for other projects. */
  isForeign: boolean;
  /** How many existing paths it could mean from another base. */
  lookalikes: number;
  /** Its first folder exists. */
  startsInRepository: boolean;
  /** It exists in another letter case. */
  differsInCase: boolean;
  /** It would lie in a folder that its skill has, such as `references/`. */
  isSkillResource: boolean;
  past?: {
    isRecurring: boolean;
    /** What the document said while the path still existed: this very line, the name, or neither. */
    saidThen: 'line' | 'name' | 'nothing';
  };
}

/** An error needs proof that a path was meant. The best proof is that the text was true once. */
export function judgePath(evidence: PathEvidence): Severity | undefined {
  if (evidence.wording === 'absent' && evidence.past?.saidThen !== 'line') return undefined;
  return evidence.past ? judgeVanished(evidence, evidence.past) : judgeUnknown(evidence);
}

function judgeVanished(evidence: PathEvidence, past: NonNullable<PathEvidence['past']>): Severity | undefined {
  const { mention, wording, lookalikes, isForeign, startsInRepository } = evidence;
  const hasFolder = /[^./]\/./.test(mention.path);
  if (past.saidThen !== 'nothing') {
    if (lookalikes > 1 || (lookalikes === 1 && !hasFolder && mention.form !== 'diagram')) return undefined;
    const isDoubtful = wording === 'absent' || (wording === 'imagined' && (past.isRecurring || past.saidThen === 'name'));
    return isDoubtful || (isForeign && !hasFolder && mention.shape !== 'file') ? 'warning' : 'error';
  }
  if (lookalikes > 0 || evidence.isPlaceholder || (isForeign && !startsInRepository)) return undefined;
  if (mention.shape === 'word' && (!startsInRepository || mention.form === 'prose')) return undefined;
  if (mention.path.startsWith('/') && mention.shape !== 'file') return undefined;
  return hasFolder && wording === 'plain' && !past.isRecurring ? 'error' : 'warning';
}

function judgeUnknown(evidence: PathEvidence): Severity | undefined {
  const { mention, wording, lookalikes, isForeign, startsInRepository } = evidence;
  if (lookalikes > 0 || evidence.isPlaceholder || wording !== 'plain' || mention.isPrefix) return undefined;
  if (mention.shape === 'word' || mention.form === 'diagram' || !/[^./]\/./.test(mention.path)) return undefined;
  if (evidence.differsInCase || (evidence.isSkillResource && mention.shape === 'file')) return 'error';
  if (mention.form === 'prose' && mention.shape !== 'file') return undefined;
  return startsInRepository && !isForeign && !mention.path.startsWith('/') ? 'warning' : undefined;
}

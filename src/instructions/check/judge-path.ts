import type { Severity } from '../../system/finding.ts';
import { hasFolder, type Mention } from './mentions.ts';
import type { Wording } from './wording.ts';

/** What is known about a mention that leads nowhere. */
export interface PathEvidence {
  mention: Pick<Mention, 'path' | 'form' | 'shape' | 'isPrefix'>;
  wording: Wording;
  isPlaceholder: boolean;
  /** Its document was written for other projects. */
  isForeign: boolean;
  /** It could mean an existing path from another base. */
  hasLookalike: boolean;
  /** Its first folder exists. */
  startsInRepository: boolean;
  /** It exists in another letter case. */
  differsInCase: boolean;
  /** It would lie in a folder that its skill has, such as `references/`. */
  isSkillResource: boolean;
  past?: {
    removals: number;
    /** What the document said while the path still existed: this very line, the name, or neither. */
    saidThen: 'line' | 'name' | 'nothing';
  };
}

/** Named far more often as a client's convention than as a folder of this repository. */
const CLIENT_FOLDER =
  /^\.(agents|claude|codex|cursor|gemini|opencode|windsurf|vscode)(\/(skills|rules|commands|agents))?\/?$/;

/** No package, Git ref or slashed prose starts like this. */
const USUAL_FOLDER = /^(\.\/)?(src|docs|scripts|tests?|packages|apps|crates|references)\//;

/** An error needs proof that a path was meant. The best proof is that the text was true once. */
export function judgePath(evidence: PathEvidence): Severity | undefined {
  if (['absent', 'dated'].includes(evidence.wording) && evidence.past?.saidThen !== 'line') return undefined;
  if (CLIENT_FOLDER.test(evidence.mention.path)) return evidence.past?.saidThen === 'line' ? 'warning' : undefined;
  return evidence.past ? judgeVanished(evidence, evidence.past) : judgeUnknown(evidence);
}

function judgeVanished(evidence: PathEvidence, past: NonNullable<PathEvidence['past']>): Severity | undefined {
  const { mention, wording, hasLookalike, isForeign, startsInRepository } = evidence;
  const isRecurring = past.removals > 2;
  if (past.saidThen !== 'nothing') {
    const isLone = !hasFolder(mention) && mention.form !== 'diagram';
    const isWeak = past.saidThen === 'name' && (wording !== 'plain' || (isLone && mention.shape !== 'file'));
    return wording === 'absent' || isRecurring || isWeak || (isForeign && isLone) ? 'warning' : 'error';
  }
  if (hasLookalike || evidence.isPlaceholder || (isForeign && !startsInRepository)) return undefined;
  if (mention.shape === 'word' && !startsInRepository) return undefined;
  if (mention.path.startsWith('/') && mention.shape !== 'file') return undefined;
  if (!hasFolder(mention)) return wording === 'plain' && !mention.isPrefix ? 'warning' : undefined;
  return wording === 'plain' && !isRecurring ? 'error' : 'warning';
}

function judgeUnknown(evidence: PathEvidence): Severity | undefined {
  const { mention, wording, hasLookalike, isForeign, startsInRepository } = evidence;
  if (hasLookalike || evidence.isPlaceholder || wording !== 'plain' || mention.isPrefix) return undefined;
  if (mention.shape === 'word' || mention.form === 'diagram' || !hasFolder(mention)) return undefined;
  if (mention.path.includes('[')) return undefined;
  if (evidence.differsInCase) return 'error';
  if (evidence.isSkillResource && mention.shape === 'file') return isForeign ? 'warning' : 'error';
  if (mention.form === 'prose' && mention.shape !== 'file') return undefined;
  // A command's arguments are often examples, or start from another folder.
  const isUsualFile = mention.shape === 'file' && mention.form !== 'command' && USUAL_FOLDER.test(mention.path);
  const isMeantAsPath = startsInRepository || isUsualFile;
  return isMeantAsPath && !isForeign && !mention.path.startsWith('/') ? 'warning' : undefined;
}

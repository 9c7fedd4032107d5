import type { Place } from './problem.ts';

export type FindingCode =
  | 'missing-path'
  | 'missing-link'
  | 'missing-anchor'
  | 'missing-script'
  | 'missing-target'
  | 'bad-include'
  | 'truncated'
  | 'unreadable'
  | 'skill-frontmatter'
  | 'skill-name'
  | 'skill-description'
  | 'skill-when'
  | 'skill-mcp'
  | 'missing-resource'
  | 'shadowed-skill'
  | 'unlinked-skill'
  | 'incomplete-check'
  | 'unlinked-check'
  | 'published-tooling';

/** Only what is near certain is an error. */
export type Severity = 'error' | 'warning';

/** Something untrue or unusable in what agents are told. */
export interface Finding extends Required<Place> {
  code: FindingCode;
  severity: Severity;
  /** The path, link, script or name that the finding is about. */
  target: string;
  message: string;
  /** What the text probably should say, such as a moved file's new path. */
  suggestion?: string;
}

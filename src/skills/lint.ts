import { readFileSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import type { Finding, FindingCode, Severity } from '../system/finding.ts';
import { pathInside, realPath } from '../system/inside.ts';
import { Problem } from '../system/problem.ts';
import { DEFAULT_MAX_SIZE, type Skill } from './catalog.ts';
import { isValidName, NAME_RULE, scalar } from './parse.ts';
import { parseServers, readServersFile, SERVERS_FILE } from './servers.ts';

const MAX_DESCRIPTION = 1024;
const SAYS_WHEN =
  /\b(when|whenever|if|before|after|during|while|once|triggers?|triggered|(use|used|invoke|load|apply|run)( (this|it|only|proactively|skill))* (for|to|on|in|with|as|at))\b/i;

/** A key of the frontmatter, which gives the line, and what is wrong with it. */
type Fault = [key: string, code: FindingCode, severity: Severity, message: string, target?: string];

/** Holds one skill of the repository to the Agent Skills specification. */
export function lintSkill(root: string, skill: Skill, maxSize: number = DEFAULT_MAX_SIZE): Finding[] {
  const file = pathInside(root, skill.file);
  if (file === undefined || skill.unreadable) return [];
  const faults = [...frontmatterFaults(skill), ...resourceFaults(root, skill), ...shadowFaults(root, skill)];
  const size = Buffer.byteLength(skill.frontmatter.body.trim());
  if (size > maxSize) {
    faults.push([
      'name',
      'truncated',
      'warning',
      `the body has ${size} bytes and is cut at ${maxSize}; move detail into resources`,
    ]);
  }
  return [
    ...faults.map(([key, code, severity, message, target = skill.name]) => {
      return { file, line: skill.frontmatter.lineOf(key), column: 1, code, severity, target, message };
    }),
    ...serverFindings(posix.join(posix.dirname(file), SERVERS_FILE), skill),
  ];
}

function frontmatterFaults({ frontmatter, file, entries }: Skill): Fault[] {
  const { fields, flaw } = frontmatter;
  const faults: Fault[] = [];
  if (/^skill\.md$/i.test(basename(file)) && basename(file) !== 'SKILL.md') {
    faults.push(['', 'skill-frontmatter', 'warning', 'most clients find the file only as SKILL.md, in those letters']);
  }
  if (!fields)
    return [...faults, ['', 'skill-frontmatter', 'error', 'it needs frontmatter with a name and a description']];
  if (flaw)
    faults.push([
      'description',
      'skill-frontmatter',
      'warning',
      `a strict client skips this skill (${flaw}); quote the value`,
    ]);

  const name = scalar(fields.name);
  const folders = entries.map(({ entry }) => basename(entry));
  if (!name) faults.push(['name', 'skill-name', 'error', `the frontmatter has no name; add "name: ${folders[0]}"`]);
  else if (!isValidName(name)) faults.push(['name', 'skill-name', 'error', `the name "${name}" must be ${NAME_RULE}`]);
  else if (!folders.includes(name)) {
    faults.push(['name', 'skill-name', 'error', `the name "${name}" must equal its folder, "${folders[0]}"`]);
  }

  const description = scalar(fields.description);
  const length = [...description].length;
  if (length === 0)
    faults.push(['description', 'skill-description', 'error', 'the frontmatter has no description as text']);
  else if (length > MAX_DESCRIPTION) {
    faults.push([
      'description',
      'skill-description',
      'error',
      `the description has ${length} characters; the limit is 1024`,
    ]);
  } else if (!SAYS_WHEN.test(description) && isChosenByModel(fields) && /^[\p{ASCII}\p{P}\p{S}]*$/u.test(description)) {
    faults.push([
      'description',
      'skill-when',
      'warning',
      'the description does not say when to use the skill; add "Use when …"',
    ]);
  }
  return faults;
}

function isChosenByModel(fields: Record<string, unknown>): boolean {
  return fields['disable-model-invocation'] !== true && !fields.when_to_use;
}

function resourceFaults(root: string, { declaredResources, folder }: Skill): Fault[] {
  return declaredResources
    .filter((path) => !/^\w+:\/\/|[*?{]/.test(path) && ![folder, root].some((base) => realPath(join(base, path))))
    .map((path) => ['resources', 'missing-resource', 'error', `the resource ${path} does not exist`, path]);
}

function shadowFaults(root: string, skill: Skill): Fault[] {
  const winner = skill.shadowedBy;
  if (!winner || winner.unreadable) return [];
  const [winnerPath, ownPath] = [pathInside(root, winner.file), pathInside(root, skill.file)];
  // Where links are unwelcome, a stub points to the real skill.
  const pointsTo = (from: Skill, path?: string): boolean => Boolean(path && from.frontmatter.body.includes(path));
  if (pointsTo(winner, ownPath) || pointsTo(skill, winnerPath)) return [];
  const isCopy = readFileSync(winner.file).equals(readFileSync(skill.file));
  const next = isCopy ? 'replace the copy with a link, so that they cannot drift apart' : 'rename or remove one';
  // Two clients may each have their own version on purpose.
  const severity = winner.root.folder === skill.root.folder ? 'error' : 'warning';
  return [['name', 'shadowed-skill', severity, `"${skill.name}" is shadowed by ${winnerPath ?? winner.file}; ${next}`]];
}

function serverFindings(file: string, skill: Skill): Finding[] {
  const text = readServersFile(skill.folder);
  try {
    if (text !== undefined) parseServers(file, text);
    return [];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const line = error.details.place?.line ?? 1;
    return [
      { file, line, column: 1, code: 'skill-mcp', severity: 'warning', target: skill.name, message: error.message },
    ];
  }
}

import { posix } from 'node:path';
import type { Finding } from '../../system/finding.ts';
import { globMatcher } from '../../system/globs.ts';
import type { Repo } from '../../system/repo.ts';
import { ignoredPaths } from '../../tree/ignored.ts';
import { readDocument } from '../read.ts';
import { checkCutOff } from './cut-off.ts';
import { type Document, type DocumentSource, findingIn } from './document.ts';
import type { FileIndex } from './files.ts';
import { askHistory } from './history.ts';
import { checkAnchor, judgeBrokenLink, linksIn } from './links.ts';
import { foreignDocuments, type Located, locateMentions } from './locate.ts';
import { type Markdown, parseMarkdown } from './markdown.ts';
import { mentionsIn } from './mentions.ts';
import { explainMissing } from './moved.ts';
import { judgeMentions } from './paths.ts';
import { checkPublished } from './published.ts';
import { checkReviewChecks } from './review-checks.ts';
import { checkScripts } from './scripts.ts';
import { instructionSources } from './sources.ts';
import { isSuppressed } from './suppress.ts';

const MAX_CHARACTERS = 256 * 1024;
const MAX_LINES = 5000;

export interface CheckResult {
  /** No finding is an error. */
  ok: boolean;
  /** The documents that were read. */
  files: string[];
  findings: Finding[];
}

/** What other parts of agentguard add: their own documents, and what they found in them. */
export interface Contribution {
  sources: DocumentSource[];
  findings: Finding[];
}

type MarkdownAt = (file: string) => Markdown | undefined;

export async function checkDocuments(
  repo: Repo,
  index: FileIndex,
  extra: Contribution,
  ignore: readonly string[] = [],
): Promise<CheckResult> {
  const isLeftAlone = globMatcher(ignore);
  const own = await instructionSources(index);
  const markdownAt = markdownReader(index);
  const documents = new Map<string, Document>();
  const unreadable: Finding[] = [];
  for (const source of [...extra.sources, ...own.sources]) {
    if (documents.has(source.file) || isLeftAlone(source.file)) continue;
    const markdown = markdownAt(source.file);
    if (markdown) documents.set(source.file, { ...source, markdown });
    else unreadable.push(unreadableFinding(source, index));
  }
  const findings = [
    ...unreadable,
    ...withoutIgnoredTargets(repo, own.findings),
    ...extra.findings,
    ...checkReferences(repo, index, [...documents.values()], markdownAt),
    ...checkReviewChecks([...documents.values()]),
    ...checkCutOff(index),
    ...checkPublished(index),
  ].filter((finding) => {
    const markdown = documents.get(finding.file)?.markdown;
    return !isLeftAlone(finding.file) && !(markdown && isSuppressed(finding, markdown));
  });
  const ok = findings.every(({ severity }) => severity !== 'error');
  return { ok, files: [...documents.keys()].sort(), findings: inOrder(findings) };
}

function checkReferences(
  repo: Repo,
  index: FileIndex,
  documents: readonly Document[],
  markdownAt: MarkdownAt,
): Finding[] {
  const located = new Map<Document, Located>(
    documents.map((document) => [document, locateMentions(document, mentionsIn(document.markdown), index)]),
  );
  const links = documents.flatMap(linksIn);
  const lostMentions = [...located.values()].flatMap(({ unresolved }) => unresolved);
  const lostLinks = links.filter(({ path }) => !index.has(path));
  const ignored = ignoredAmong(repo, [
    ...lostMentions.flatMap((it) => it.candidates),
    ...lostLinks.map((it) => it.path),
  ]);
  const mentions = lostMentions.filter(({ candidates }) => !candidates.some((path) => ignored.has(path)));
  const broken = lostLinks.filter(({ path }) => !ignored.has(path));

  const history = askHistory(
    repo,
    index,
    new Set([...mentions.flatMap((it) => it.candidates), ...broken.map((it) => it.path)]),
  );
  const foreign = foreignDocuments(located, history);
  const missing = [
    ...judgeMentions(mentions, history, foreign, index),
    ...broken.flatMap((link) => judgeBrokenLink(link, history.get(link.path), index)),
  ];
  return [
    ...explainMissing(missing, index),
    ...links.flatMap((link) => checkAnchor(link, markdownAt)),
    ...checkScripts(located, foreign, index),
  ];
}

/** Build output and local files are rightly named, though no checkout has them. Each path is tried as a folder too. */
function ignoredAmong(repo: Repo, paths: readonly string[]): Set<string> {
  const inside = (path: string): string => `${path}/any-file`;
  const unique = [...new Set(paths)];
  const ignored = ignoredPaths(repo, [...unique, ...unique.map(inside)]);
  return new Set(unique.filter((path) => ignored.has(path) || ignored.has(inside(path))));
}

function withoutIgnoredTargets(repo: Repo, findings: readonly Finding[]): Finding[] {
  const pathOf = ({ file, target }: Finding): string => posix.join(posix.dirname(file), target);
  const ignored = ignoredAmong(repo, findings.map(pathOf));
  return findings.filter((finding) => !ignored.has(pathOf(finding)));
}

function markdownReader(index: FileIndex): MarkdownAt {
  const parsed = new Map<string, Markdown | undefined>();
  return (file) => {
    if (!parsed.has(file)) {
      const text = index.read(file);
      parsed.set(file, text === undefined || isTooLarge(text) ? undefined : parseMarkdown(text));
    }
    return parsed.get(file);
  };
}

function isTooLarge(text: string): boolean {
  return text.length > MAX_CHARACTERS || text.split('\n').length > MAX_LINES;
}

function unreadableFinding(source: DocumentSource, index: FileIndex): Finding {
  const { flaw } = readDocument(index.root, source.file);
  const severity = source.kind === 'resource' ? 'warning' : 'error';
  const message = `this file was not checked: ${flaw ?? 'it is larger than the limit of 256 KiB or 5,000 lines'}`;
  return findingIn(source, { line: 1, column: 1 }, { code: 'unreadable', severity, target: source.file, message });
}

function inOrder(findings: readonly Finding[]): Finding[] {
  const key = ({ file, line, code, target, message }: Finding): string =>
    JSON.stringify([file, line, code, target, code.startsWith('missing') ? '' : message]);
  return [...new Map(findings.toReversed().map((finding) => [key(finding), finding])).values()]
    .reverse()
    .sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column);
}

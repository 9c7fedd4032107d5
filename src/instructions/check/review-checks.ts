import { posix } from 'node:path';
import type { Finding } from '../../system/finding.ts';
import { type Document, findingIn } from './document.ts';
import { linksIn } from './links.ts';

const FINE =
  /\b(fine|acceptable|allowed|ok|okay|exceptions?|ignore|leave alone|false positives?|(do not|don['’]t|never|not to) (report|flag)|not (a finding|an issue|a problem))\b/gi;
const REPORT = /\b(report|flag|look for|check for|findings?|violations?|fail (if|when))\b/i;
const START = { line: 1, column: 1 };

/** A check that does not say what is fine buries its reader in findings, and one that nothing links is never read. */
export function checkReviewChecks(documents: readonly Document[]): Finding[] {
  const atRoot = documents.filter(({ kind, home }) => kind === 'instructions' && home === '.');
  const linked = new Set([
    ...atRoot.flatMap(linksIn).map(({ path }) => path),
    ...atRoot.flatMap(({ markdown }) =>
      markdown.spans.filter(({ kind }) => kind === 'code').map(({ value }) => posix.normalize(value)),
    ),
  ]);
  return documents
    .filter(({ kind }) => kind === 'check')
    .flatMap((check) => {
      const text = check.markdown.lines.join('\n');
      const withoutFine = text.replace(FINE, '');
      const faults: [Finding['code'], string][] = [];
      if (!REPORT.test(withoutFine))
        faults.push(['incomplete-check', 'it does not say what to report; add a "Report" section']);
      if (withoutFine === text) faults.push(['incomplete-check', 'it does not say what is fine; add a "Fine" section']);
      if (!linked.has(check.file))
        faults.push(['unlinked-check', 'AGENTS.md does not link this review check; add a link']);
      return faults.map(([code, message]) =>
        findingIn(check, START, { code, severity: 'error', target: check.file, message }),
      );
    });
}

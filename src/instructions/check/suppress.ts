import type { Finding } from '../../system/finding.ts';
import type { Markdown } from './markdown.ts';

const DIRECTIVE = /^agentguard[-: ]+(?:ignore|disable)(-file|-next-line|-line)?(?![\w-])/;

/**
 * `<!-- agentguard-ignore -->` covers its own line. Alone on a line, it covers the next one with text, or the whole
 * code block that starts there. `<!-- agentguard-ignore-file -->` covers the file. A reason may follow.
 */
export function isSuppressed({ line }: Finding, markdown: Markdown): boolean {
  return markdown.comments.some((comment) => {
    const directive = DIRECTIVE.exec(comment.text);
    if (!directive) return false;
    if (directive[1] === '-file' || (line >= comment.line && line <= comment.endLine)) return true;
    const { lines, spans } = markdown;
    const isAlone = /^\s*<!--/.test(lines[comment.line - 1] ?? '') && /-->\s*$/.test(lines[comment.endLine - 1] ?? '');
    if (!isAlone && directive[1] !== '-next-line') return false;
    const next = lines.findIndex((text, index) => index >= comment.endLine && text.trim() !== '') + 1;
    const block = spans.find((span) => span.kind === 'block' && span.line === next + 1);
    return line >= next && line <= next + (block?.value.split('\n').length ?? 0);
  });
}

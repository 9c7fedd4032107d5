export interface DiagramEntry {
  /** Its name after those of the folders that it is drawn under. */
  path: string;
  name: string;
  /** Counted from 0 in the block. */
  row: number;
}

const ROW = /^([\s│├└─┣┗┃━╰┬|`+\\-]*)(?:📁|📂|📄)?\s*(\S+)(.*)$/u;
const NAME = /^[\w.@[\]()$<>{}*+/-]+$/;
const COMMENT = /^(\s*$|\s{2,}|\s+(#|\/\/|[-–—←→(]|<-))/;

/** The entries of a drawing of folders, by branches or by indentation. Empty when the block is something else. */
export function readDiagram(block: string): DiagramEntry[] {
  const entries: DiagramEntry[] = [];
  let above: { indent: number; path: string }[] = [];
  let otherRows = 0;
  for (const [row, text] of block.split('\n').entries()) {
    const [, lead = '', name = '', rest = ''] = ROW.exec(text) ?? [];
    if (!/[\p{L}\p{N}]/u.test(name) && name !== '.' && name !== './') continue;
    above = above.filter(({ indent }) => indent < lead.length);
    const path = [above.at(-1)?.path.replace(/\/$/, ''), name].filter(Boolean).join('/');
    // Rows under one that is not understood keep it in their path, and so match nothing.
    above.push({ indent: lead.length, path });
    if (NAME.test(name) && (COMMENT.test(rest) || name.endsWith('/'))) entries.push({ path, name, row });
    else otherRows++;
  }
  const looksLikeFiles = /[├└┣┗]|[|`+]--/.test(block) || entries.some(({ name }) => name.includes('/'));
  return looksLikeFiles && entries.length > otherRows ? entries : [];
}

import { posix } from 'node:path';
import { compileGlobs } from '../system/globs.ts';
import type { Fetching, Sending } from './actions/transfers.ts';
import { type Draft, happensOnCi, runs, writes } from './draft.ts';
import { PACKS_INSTALL } from './judge/glue.ts';
import { missingBefore } from './missing.ts';

export function sendingOf({ visit }: Draft): Sending {
  return visit.transfer as Sending;
}

/** Decides whether an upload can be made here, and links it to what may have made its files. */
export function settleUpload(upload: Draft, earlier: readonly Draft[], isUnhindered: boolean): void {
  const { paths } = sendingOf(upload);
  upload.missing = missingBefore(upload, earlier);
  // A test is no writer, yet its coverage may be what is uploaded.
  upload.after = earlier.filter((other) => writes(other) || (runs(other) && other.piece.kind === 'test'));
  const hasMaker = upload.after.some(({ piece }) => piece.kind !== 'setup' || piece.decision === 'run');
  const lacksMaker = !hasMaker && earlier.some((other) => happensOnCi(other) && other.verdict.unchecked);
  upload.transfers = isUnhindered && paths !== undefined && !lacksMaker && (hasMaker || upload.missing.length === 0);
  // An archive of the install is never made, so the jobs that unpack it build the rest of it themselves.
  upload.rebuilds = earlier.some(
    ({ piece }) =>
      piece.reason === PACKS_INSTALL && paths?.some((path) => piece.command.includes(posix.basename(path))),
  );
}

function matching({ name, pattern, isCache }: Fetching, candidates: readonly Draft[]): Draft[] {
  const uploads = candidates.filter(
    ({ visit }) => visit.transfer?.type === 'upload' && visit.transfer.isCache === isCache,
  );
  const plain = (text: string): string => text.replace(/\$\{\{.*?\}\}/g, 'x');
  if (pattern)
    return uploads.filter((upload) => compileGlobs(plain(pattern), { dot: true })(plain(sendingOf(upload).name)));
  if (name === undefined) return [];
  const named = uploads.filter((upload) => sendingOf(upload).name === name);
  // The kept cell of a matrix stands for the other versions.
  const versionless = (text: string): string => text.replace(/\d[\d.x]*/g, '');
  const standIns = uploads.filter(
    (upload) => upload.visit.job.collapsed && versionless(sendingOf(upload).name) === versionless(name),
  );
  // The first save of a key stays, and the last upload of a name.
  const found = named.length > 0 ? named : standIns.length === 1 ? standIns : [];
  const ranked = isCache ? found : found.toReversed();
  return [ranked.find((upload) => upload.transfers) ?? ranked[0] ?? []].flat();
}

/** Links a download to its uploads among `candidates`, the drafts of the jobs that its job needs. */
export function linkDownload(download: Draft, candidates: readonly Draft[]): void {
  const fetching = download.visit.transfer as Fetching;
  const uploads = matching(fetching, candidates);
  download.after = uploads;
  download.missing = uploads.flatMap((upload) => upload.missing);
  download.rebuilds = uploads.some((upload) => upload.rebuilds);
  download.transfers = fetching.into !== undefined && uploads.length > 0 && uploads.every((upload) => upload.transfers);
}

/** The folder, from the root, that a download puts one of its uploads into. */
export function folderOf(download: Draft, upload: Draft): string {
  const { into = '.', ownFolders } = download.visit.transfer as Fetching;
  const isOneOfSeveral = download.after.length > 1 || upload.visit.job.collapsed;
  const isApart = ownFolders === 'always' || (ownFolders === 'if-several' && isOneOfSeveral);
  return isApart ? posix.join(into, sendingOf(upload).name.replace(/^\.+$|\//g, '-')) : into;
}

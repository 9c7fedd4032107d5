import { asRecord, asStrings } from '../../shell/files.ts';

function excludes(field: unknown, own: string): boolean {
  const values = asStrings(field);
  return values.includes(`!${own}`) || (values.some((value) => value[0] !== '!') && !values.includes(own));
}

/** Nothing loads such a package here, and an install may leave it at an old version. */
export function isForAnotherPlatform(name: string, { os, cpu, libc }: Record<string, unknown>): boolean {
  if (excludes(os, process.platform) || excludes(cpu, process.arch)) return true;
  const wanted = libc ?? /linux.*(musl|gnu|glibc)/.exec(name)?.[1]?.replace('gnu', 'glibc');
  if (!wanted) return false;
  const hasGlibc = asRecord(asRecord(process.report.getReport())?.header)?.glibcVersionRuntime;
  return excludes(wanted, hasGlibc ? 'glibc' : 'musl');
}

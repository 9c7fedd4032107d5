import { programStamp } from '../record/toolchain.ts';
import type { Step } from '../registry/step.ts';
import { digest } from '../system/hash.ts';
import { buildId } from '../system/package.ts';
import { stateFile } from '../system/state.ts';
import type { Ledger } from './ledger.ts';

/** Throws a Problem when Node or the installed packages are not what CI would have. */
export async function preflight(ledger: Ledger, steps: readonly Step[]): Promise<void> {
  const { repo, tree } = ledger.project;
  const tasks = steps.flatMap((step) => step.tasks);
  const folders = [
    ...new Set(tasks.filter((task) => task.programs.includes('bun') || ledger.usesNode(task)).map((task) => task.cwd)),
  ];
  if (folders.length === 0) return;

  const cache = stateFile<{ setting: string; tree: string; manifests: string }>(repo, 'cache/preflight', buildId);
  const cached = cache.read();
  const setting = digest(folders, ledger.surroundings, programStamp('node', ledger.userPath));
  if (cached?.setting === setting && cached.tree === tree.id) return;
  const manifests = digest([...tree.files].filter(([path]) => MANIFEST.test(path)).sort());
  if (cached?.setting !== setting || cached.manifests !== manifests) {
    const { checkInstall } = await import('../runner/preflight/check-install.ts');
    checkInstall({ root: repo.root, tree, folders, path: ledger.userPath });
  }
  cache.tryWrite({ setting, tree: tree.id, manifests });
}

const MANIFEST =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/;

import { type InputGlobs, inputsDigest } from '../record/inputs.ts';
import { type Pass, type PassRecord, readRecord } from '../record/store.ts';
import { readSurroundings, type Surroundings } from '../record/surroundings.ts';
import { programStamp, runsOnNode } from '../record/toolchain.ts';
import type { Step } from '../registry/step.ts';
import { type Inherited, inheritedEnvironment } from '../runner/environment.ts';
import { taskPath, userPath } from '../runner/search-path.ts';
import { defaultBranch, resolveCommit } from '../system/branches.ts';
import { git } from '../system/git.ts';
import { digest } from '../system/hash.ts';
import type { Task } from '../tools/task.ts';
import type { WorkingTree } from '../tree/working.ts';
import { ancestorsOf, writesOutput } from './dependencies.ts';
import { type Project, runnableSteps, workingTreeOf } from './project.ts';
import { Passes, type TaskKey } from './reuse/passes.ts';

function inputGlobsOf(step: Step, task: Task, { config }: Project): InputGlobs {
  if (step.inputs) return { only: step.inputs };
  return task.kind === 'format' || step.kind === 'format' || !config.docs ? {} : { except: config.docs };
}

/** A check that takes its files from Git, as `git ls-files | xargs` does, passes over a new file until `git add`. */
function mayListTrackedFiles({ script, programs, readsHistory }: Task): boolean {
  if (readsHistory || programs.includes('pre-commit') || programs.includes('prek')) return true;
  const callsGitItself = /\bgit\b/.test(script);
  return programs.includes('git') && (!callsGitItself || /\b(ls-files|grep)\b/.test(script));
}

/** The keys of a project's tasks on this machine as it is now, and which of them have passed. */
export class Ledger {
  readonly project: Project;
  readonly record: PassRecord;
  readonly passes: Passes;
  readonly surroundings: Surroundings;
  readonly inherited: Inherited;
  readonly userPath: string[];
  readonly #inputs = new Map<string, string>();
  readonly #keys = new WeakMap<Step, TaskKey[]>();
  readonly #programs = new Map<string, string[]>();
  /** Guards against a cycle in `after`, which the scheduler reports. */
  readonly #keying = new Set<Step>();
  readonly #working: WorkingTree;
  #history: unknown[] | undefined;
  #untrackedPaths: string | undefined;

  static async open(project: Project): Promise<Ledger> {
    const ledger = new Ledger(project, await workingTreeOf(project));
    const globs = runnableSteps(project).flatMap((step) => step.tasks.map((task) => inputGlobsOf(step, task, project)));
    for (const [name, selection] of new Map(globs.map((each) => [JSON.stringify(each), each]))) {
      ledger.#inputs.set(name, await inputsDigest(project.repo, project.tree, selection));
    }
    // Now, so that a tool which changes later shows as a change.
    for (const step of runnableSteps(project)) ledger.keysOf(step);
    return ledger;
  }

  private constructor(project: Project, working: WorkingTree) {
    this.project = project;
    this.#working = working;
    this.surroundings = readSurroundings(working);
    this.record = readRecord(project.repo);
    this.passes = new Passes(project.repo, project.tree, working, this.record);
    this.inherited = inheritedEnvironment(project.config);
    this.userPath = userPath(project.repo.root);
  }

  /** One for each of the step's tasks. */
  keysOf(step: Step): TaskKey[] {
    const keys = this.#keys.get(step) ?? this.#computeKeys(step);
    this.#keys.set(step, keys);
    return keys;
  }

  hasPassed(step: Step): boolean {
    return step.tasks.length > 0 && this.keysOf(step).every((task) => this.passes.holding(task));
  }

  /** Those of the step's passes that only a scoped run has made. */
  scopedPassesOf(step: Step): Pass[] {
    return this.keysOf(step)
      .flatMap((task) => this.passes.holding(task)?.pass ?? [])
      .filter(({ scoped }) => scoped);
  }

  hasPassedInFull(step: Step): boolean {
    return this.hasPassed(step) && this.scopedPassesOf(step).length === 0;
  }

  /** What a task's verdict depends on beside files and variables: its programs, and perhaps what Git knows. */
  settingOf(task: Task): unknown[] {
    return [this.#toolsOf(task), task.readsHistory && this.#commits(), mayListTrackedFiles(task) && this.#untracked()];
  }

  #toolsOf(task: Task): string[] {
    const name = JSON.stringify([task.shell[0], task.programs, task.path]);
    let stamps = this.#programs.get(name);
    if (!stamps) {
      const path = taskPath(task, this.project.repo.root, this.userPath);
      const programs = new Set([task.shell[0] ?? '', ...task.programs]);
      if (this.usesNode(task)) programs.add('node');
      stamps = [...programs].flatMap((program) => programStamp(program, path));
      this.#programs.set(name, stamps);
    }
    return stamps;
  }

  usesNode(task: Task): boolean {
    if (task.path.some((folder) => folder.endsWith('node_modules/.bin'))) return true;
    const path = taskPath(task, this.project.repo.root, this.userPath);
    return task.programs.some((program) => runsOnNode(program, path));
  }

  #computeKeys(step: Step): TaskKey[] {
    // The same command after another build is another check.
    const earlierSteps = ancestorsOf(step, runnableSteps(this.project)).filter((earlier) => !this.#keying.has(earlier));
    this.#keying.add(step);
    const written = earlierSteps.flatMap((earlier) =>
      this.keysOf(earlier).filter(
        (_, index) => step.imports.includes(earlier.id) || writesOutput(earlier, index, this.project),
      ),
    );
    this.#keying.delete(step);
    const identityOf = (task: Task): string =>
      digest(task.script, task.shell, task.cwd, task.env, task.path, step.assertsCleanTree);
    // A build that repeats the one just before it is the same build.
    const writers = step.tasks.filter((task) => task.writes);
    const last = written.slice(written.length - writers.length);
    const repeats = writers.every((task, index) => last[index]?.identity === identityOf(task));
    return step.tasks.map((task) => {
      const repeated = repeats ? last[writers.indexOf(task)] : undefined;
      if (repeated) return repeated;
      const identity = identityOf(task);
      const globs = JSON.stringify(inputGlobsOf(step, task, this.project));
      const producers = [...new Map(written.map((producer) => [producer.identity, producer])).values()];
      const machine = [this.settingOf(task), this.surroundings, this.inherited.keyed];
      const context = digest(
        identity,
        globs,
        machine,
        producers.map((producer) => producer.context),
      );
      const inputs = this.#inputs.get(globs) ?? this.project.tree.id;
      const own = {
        identity,
        context,
        key: digest(
          context,
          inputs,
          producers.map(({ key }) => key),
        ),
        producers,
      };
      if (task.writes) written.push(own);
      return own;
    });
  }

  #commits(): unknown[] {
    const { repo, rev = 'HEAD' } = this.project;
    this.#history ??= [resolveCommit(repo, rev), defaultBranch(repo)?.commit];
    return this.#history;
  }

  /** Other content than the working tree is the index or a commit, where every file is tracked. */
  #untracked(): string {
    const { repo, tree } = this.project;
    this.#untrackedPaths ??=
      tree.id === this.#working.id ? git(repo.root, ['ls-files', '-z', '--others', '--exclude-standard']) : '';
    return this.#untrackedPaths;
  }
}

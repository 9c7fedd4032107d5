// Puts the ids of steps into late values, once steps have them.
import { conditionsOf } from './conditions.ts';
import type { Draft } from './draft.ts';
import { type LateResult, lateResultsIn, replaceLateResults, replaceLateValues } from './placeholders.ts';
import { type DraftsOfScript, sourcesOf } from './sources.ts';
import { type Condition, DERIVED } from './step.ts';

export class Naming {
  readonly #draftsOf: DraftsOfScript;
  readonly #ids: ReadonlyMap<Draft, string>;

  constructor(draftsOf: DraftsOfScript, ids: ReadonlyMap<Draft, string>) {
    this.#draftsOf = draftsOf;
    this.#ids = ids;
  }

  /** For people to read. */
  readonly shown = (text: string): string =>
    replaceLateResults(text, (result) => `steps.${this.#idsOf(result).at(-1)}.${result.path}`);

  /** For a task. The runner fills in plain outputs only, so any other expression is added to `derived`. */
  forTask(text: string, derived: string[]): string {
    return replaceLateValues(text, (expression) => {
      if (/^[\w.-]+$/.test(expression) && lateResultsIn(expression)[0]?.path.startsWith('outputs.'))
        return `\${{ ${this.shown(expression)} }}`;
      const named = this.#expression(expression);
      if (!derived.includes(named)) derived.push(named);
      return `\${{ steps.${DERIVED}.outputs.${derived.indexOf(named)} }}`;
    });
  }

  conditionsOf(draft: Draft): Condition[] {
    const { conditions } = conditionsOf(draft, draft.piece, this.#draftsOf);
    return conditions.map((condition) => ({ ...condition, expression: this.#expression(condition.expression) }));
  }

  /** A script that is several steps here has failed if any of them has. */
  #expression(open: string): string {
    return replaceLateResults(open, (result) =>
      this.#idsOf(result)
        .map((id) => `steps['${id}'].${result.path}`)
        .reduceRight((later, one) => `(${one} == 'failure' && 'failure' || ${later})`),
    );
  }

  #idsOf(result: LateResult): string[] {
    const sources = sourcesOf(result, this.#draftsOf);
    const drafts = sources.length > 0 ? sources : [this.#draftsOf(result.script)[0]];
    return drafts.map((draft) => (draft && this.#ids.get(draft)) ?? 'skipped');
  }
}

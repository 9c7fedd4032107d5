import { type Filter, passesFilter } from './filter.ts';
import { asList, asMapping, asText, isMapping, type Mapping, type Value } from './value.ts';

const EVENTS = ['pull_request', 'pull_request_target'] as const;

export interface Trigger {
  event: (typeof EVENTS)[number];
  paths?: Filter;
}

function filterOf(settings: Mapping, key: string): Filter | undefined {
  for (const name of [key, `${key}-ignore`]) {
    const patterns = asList(settings[name]).map(asText);
    if (patterns.length > 0) return { patterns, ignore: name !== key };
  }
  return undefined;
}

/** How a newly opened pull request into `baseBranch` starts a workflow with this `on:`, if it does. */
export function triggerOf(on: Value | undefined, baseBranch: () => string | undefined): Trigger | undefined {
  const events = isMapping(on) ? on : Object.fromEntries(asList(on).map((name) => [asText(name), null]));
  for (const event of EVENTS.filter((name) => name in events)) {
    const settings = asMapping(events[event]);
    const types = asList(settings.types);
    if (types.length > 0 && !types.includes('opened')) continue;
    const branches = filterOf(settings, 'branches');
    const base = branches && baseBranch();
    if (branches && base && !passesFilter(branches, [base])) continue;
    return { event, paths: filterOf(settings, 'paths') };
  }
  return undefined;
}

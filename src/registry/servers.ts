import { type Draft, happensOnCi, scriptsOf } from './draft.ts';
import { LOCAL_ADDRESS } from './judge/chores.ts';

const STARTING_ACTION = /^uses: \S*(background|compose|(start|run)-server|serve\b|kind-action|minikube|k3[sd])/i;
const CLIENT =
  /\b(curl|wget|wait-(on|for\S*|port)|playwright test|cypress run|wdio|nightwatch|testcafe|codeceptjs|newman|k6|hurl|artillery|lhci|lighthouse|pa11y|test-storybook|e2e|smoke|acceptance)\b/;

function startsServer(draft: Draft): boolean {
  const { piece, tasks } = draft;
  return tasks.length === 0 && happensOnCi(draft) && (piece.serves || STARTING_ACTION.test(piece.command));
}

/** The earlier step that starts a server which `draft` talks to. Here that address has nothing, or the developer's own. */
export function serverUsedBy({ piece, visit }: Draft, earlier: readonly Draft[]): Draft | undefined {
  const server = earlier.findLast(startsServer);
  if (!server || ['format', 'lint', 'typecheck', 'build', 'setup'].includes(piece.kind)) return undefined;
  const scripts = scriptsOf(piece);
  const talks =
    scripts.some((script) => CLIENT.test(script)) ||
    [...scripts, ...Object.values(visit.ci.env)].some((text) => LOCAL_ADDRESS.test(text));
  return talks && piece.accessory !== 'assertion' ? server : undefined;
}

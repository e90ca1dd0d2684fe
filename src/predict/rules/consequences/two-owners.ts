import type { ApplicationInput } from "../../../model/inputs/inputs.ts";
import { equal } from "../../../model/json.ts";
import { groupKind } from "../../../model/kube/ref.ts";
import { code, list } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Route } from "../../cluster/kinds/link.ts";
import { kindOf } from "../../cluster/registry.ts";

const routesOf = (manifest: Manifest | undefined): Route[] =>
  (manifest && kindOf(manifest.ref).routes?.(manifest)) || [];

function* contestedRoutes({ changes, after }: RuleContext): Generator<Observation> {
  for (const { before: old, after: changed } of changes) {
    const resource = changed && after.get(changed.key)?.stored;
    const known = routesOf(old).map((route) => keyOf(route));
    for (const route of routesOf(resource).filter((one) => !known.includes(keyOf(one)))) {
      const others = resource ? after.ofKind(groupKind(resource.ref)).map(({ stored }) => stored) : [];
      const rivals = others.filter(
        (other) => other.key !== resource?.key && routesOf(other).some((one) => keyOf(one) === keyOf(route)),
      );
      if (!resource || !rivals.length) continue;
      const address = code(`${route.host}${route.match}`);
      const rivalNames = rivals.map((rival) => `${named(rival)} in namespace ${code(rival.ref.namespace)}`);
      yield {
        resource,
        key: `${route.host}${route.match}`,
        title: `${address} has two owners`,
        message: `${named(resource)} claims ${address}, and so does ${list(rivalNames)}. The controller serves only one of them, or refuses the new one.`,
        fix: "Give it another host or path, or remove the other rule first.",
      };
    }
  }
}

function* contestedCrds({ changes, circle, after, id }: RuleContext): Generator<Observation> {
  for (const { before, after: resource } of changes) {
    if (!resource?.is(CRD)) continue;
    const rivals = after.facts
      .declarersOf(resource)
      .flatMap((other) => (other !== id && circle.application(other)) || []);
    const keepsOldForm = (rival: ApplicationInput): boolean =>
      circle
        .targetsOf(rival, "head")
        .some(({ key, object }) => key === resource.key && !equal(object.spec, resource.object.spec));
    const contesting = before ? rivals.filter(keepsOldForm) : rivals;
    if (!contesting.length) continue;
    const names = list(contesting.map(({ name }) => code(name)));
    yield {
      resource,
      title: `A CRD is also in ${names}`,
      message: `${named(resource)} has two owners, and each sync puts its own version back.`,
      fix: "Declare the CRD in one Application only. For a chart, set `skipCrds` or its own value for CRDs.",
    };
  }
}

export const twoOwners: Rule = {
  id: "two-owners",
  severity: "warning",
  summary: "A host and path, or a CRD, gets a second owner",
  reason: "Argo CD sees no conflict, and both syncs succeed. Only one of the two takes effect.",
  fix: "Keep the host and path, or the CRD, in one of the two places, and remove it from the other.",
  check: (context) => [...contestedRoutes(context), ...contestedCrds(context)],
};

import { refKey } from "../../../model/kube/ref.ts";
import { capitalized } from "../../../model/prose.ts";
import { isSlip } from "../../../util/nearest.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { waitsOf } from "../../cluster/health.ts";
import { namesBeside } from "../../cluster/state/presence.ts";
import { laterNeeds, meantName, neededName, referenceWaits, respellings } from "./reference.ts";
import type { WaitOf } from "./wait.ts";
import { describeWait } from "./wait.ts";

function* unawaited(context: RuleContext): Generator<[Manifest, WaitOf<"reference">["cause"]]> {
  const { after, id } = context;
  for (const live of after.trackedBy(id))
    for (const { resource, cause } of waitsOf(after, live))
      if (cause.type === "reference" && cause.undeclared) yield [resource, cause];
  for (const [resource, cause] of laterNeeds(context)) {
    const { target, undeclared } = cause;
    const names = namesBeside(after, target);
    // If Git declares no others of the kind here, the team makes them in another way, and this one may exist.
    const declaresOthers = names.length > 0 && after.facts.isSeen(target.namespace);
    if (undeclared && (declaresOthers || names.includes(target.name) || isSlip(target.name, names)))
      yield [resource, cause];
  }
}

export const undeclaredReference: Rule = {
  id: "undeclared-reference",
  severity: "warning",
  needsNeighbours: true,
  traits: ["unhealthy"],
  summary: "A pod starts to need something that Git does not declare",
  reason: "It may exist in the cluster. If it does not, the pod cannot start.",
  fix: "Check the name, and that it exists in the cluster. If an operator creates it, say so under `operators` in `.syncplan.yaml`.",
  *check(context) {
    // The subchart that did not render may well declare it.
    if (context.renders.head?.status === "rendered" && context.renders.head.partial) return;
    const awaited = referenceWaits(context, ({ cause }) => cause.undeclared);
    for (const wait of awaited) {
      const needed = neededName(context, wait.cause);
      yield describeWait(context, wait, {
        title: `${needed} is not in Git`,
        message: `${named(wait.resource)} needs ${needed}, which may not exist.${meantName(context, wait.cause)}`,
        cures: respellings(context, wait.resource, wait.cause),
      });
    }
    for (const [resource, cause] of unawaited(context)) {
      const needed = neededName(context, cause);
      yield {
        resource,
        key: refKey(cause.target),
        title: `${capitalized(needed)} is not in Git`,
        message: `${named(resource)} needs ${needed}. Unless that exists in the cluster, its pods cannot start.${meantName(context, cause)}`,
        cures: respellings(context, resource, cause),
      };
    }
  },
};

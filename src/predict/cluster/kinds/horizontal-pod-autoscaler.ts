import { at, equal, stringAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { splitApiVersion } from "../../../model/kube/ref.ts";
import { AUTOSCALER } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import { knownIn } from "../state/presence.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";

export function scaleTargetOf({ object, ref }: Manifest, field = "scaleTargetRef"): Ref {
  const scaled = at(object, "spec", field);
  return {
    group: splitApiVersion(stringAt(scaled, "apiVersion") ?? "apps/v1").group,
    kind: stringAt(scaled, "kind") ?? "Deployment",
    namespace: ref.namespace,
    name: stringAt(scaled, "name") ?? "",
  };
}

export function scaleLinks(autoscaler: Manifest): Link[] {
  return [{ field: "spec.scaleTargetRef", target: { type: "object", ref: scaleTargetOf(autoscaler) } }];
}

export const horizontalPodAutoscaler: Kind = {
  groupKind: AUTOSCALER,
  autoscales: true,
  links: scaleLinks,
  *waits({ stored }, cluster) {
    const target = scaleTargetOf(stored);
    const isKnown = knownIn(cluster, target.namespace).some(
      ({ ref }) => ref.kind === target.kind && ref.name === target.name,
    );
    if (isKnown && !cluster.get(target)) yield { cause: { type: "scale-target", target }, likely: false, deadline: 0 };
  },
  restartsOn: ({ stored }, next) =>
    !equal(at(stored.object, "spec", "scaleTargetRef"), at(next, "spec", "scaleTargetRef")),
};

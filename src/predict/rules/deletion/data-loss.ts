import { isHook } from "../../../model/argocd/hooks.ts";
import { code, list } from "../../../model/prose.ts";
import { dataLostIn } from "../../analysis/losses.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { NAMESPACE } from "../../cluster/api/kind-names.ts";
import { kindOf } from "../../cluster/registry.ts";

export const dataLoss: Rule = {
  id: "data-loss",
  severity: "error",
  dependsOnPolicy: true,
  summary: "The sync deletes a PersistentVolumeClaim, a Namespace or a CRD",
  reason:
    "Its data, its contents or its objects go with it, and a revert brings back only an empty one. Helm's keep policy does not stop a prune.",
  fix: "To keep it, first sync `argocd.argoproj.io/sync-options: Prune=false` onto it, in a change of its own. If the deletion is meant, take a backup and accept the finding.",
  *check({ merge, before, catalog, id, changes }) {
    if (merge.operation?.trigger === "deletion") return;
    for (const { manifest: resource, action, listed } of dataLostIn(merge)) {
      // A hook that was one before is meant to be thrown away.
      if (!listed && isHook(before.get(resource.key)?.stored.annotations ?? {})) continue;
      const inside = resource.is(NAMESPACE) ? before.inNamespace(resource.ref.name).map(({ stored }) => stored) : [];
      const others = [
        ...new Set(
          inside.flatMap(({ tracking }) =>
            tracking?.application === id ? [] : (catalog.application(tracking?.application ?? "")?.name ?? []),
          ),
        ),
      ];
      const successor = changes.find(
        ({ before, manifest }) => !before && manifest.ref.kind === resource.ref.kind && action === "delete",
      )?.manifest;
      const loss = `${kindOf(resource.ref).destroys?.(resource)}${inside.length ? `, such as ${allNamed(inside)}` : ""}`;
      yield {
        resource,
        title: `${named(resource)} is ${action === "delete" ? "deleted" : "deleted and recreated"}`,
        message: [
          `The sync deletes ${named(resource)} with ${loss}.`,
          ...(others.length ? [`That takes down ${list(others.map(code))}.`] : []),
          ...(successor ? [`${named(successor)} starts empty.`] : []),
          "A revert does not bring it back.",
        ].join(" "),
      };
    }
  },
};

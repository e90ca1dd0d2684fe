import { at, equal, stringAt } from "../../model/json.ts";
import { JOB } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { runsPods } from "../cluster/registry.ts";
import type { RuleContext } from "./rule-context.ts";

/** The workloads whose pods the merge replaces. `isRecreated`: the workload itself is deleted and made anew. */
export function restartsIn({ merge, before }: RuleContext): { resource: Manifest; isRecreated: boolean }[] {
  return merge.done.flatMap(({ manifest: resource, action, listed }) => {
    if (!listed || resource.is(JOB) || !runsPods(resource)) return [];
    const { object } = resource;
    const rolls =
      action === "update" &&
      !equal(at(before.get(resource.key)?.stored.object, "spec", "template"), at(object, "spec", "template")) &&
      stringAt(object, "spec", "updateStrategy", "type") !== "OnDelete";
    return rolls || action === "recreate" ? { resource, isRecreated: action === "recreate" } : [];
  });
}

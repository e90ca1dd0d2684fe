import { guardOf } from "../../../model/argocd/options.ts";
import { listAt } from "../../../model/json.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const prunableData: Rule = {
  id: "prunable-data",
  severity: "warning",
  summary: "Data would be deleted by a sync with prune",
  reason: "It is gone from Git but still running, so the next sync with prune turned on deletes it.",
  fix: "To keep it, annotate the live object with `argocd.argoproj.io/sync-options: Prune=false`.",
  *check({ merge, application, input }) {
    if (!input.head) return;
    for (const { manifest: resource, action } of merge.effects) {
      if (action !== "orphan" || !resource.tracking || guardOf("Prune", resource.annotations, application) === "false")
        continue;
      const finalizers = resource.is("argoproj.io/Application")
        ? listAt(resource.object, "metadata", "finalizers")
        : [];
      const isCascading = finalizers.some((finalizer) => String(finalizer).startsWith("resources-finalizer"));
      if (!merge.lossOf(resource) && !isCascading) continue;
      yield {
        resource,
        title: `A sync with prune would delete ${named(resource)}`,
        message: `${named(resource)} is gone from Git and left running. A sync with prune deletes it, with ${isCascading ? "all its resources" : "all that it holds"}.`,
      };
    }
  },
};

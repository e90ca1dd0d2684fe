import { listAt, stringAt } from "../../model/json.ts";
import { startsWith } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { RuleContext } from "./rule-context.ts";

/** Argo CD's own workloads that this change restarts, without which it applies nothing more. */
export function ownWorkloadsIn({ version, changes }: RuleContext): Manifest[] {
  if (version.cluster.name !== "in-cluster") return [];
  return changes.flatMap(({ before, after, paths }) => {
    const isCore = after?.ref.group === "apps" && /-(application-controller|repo-server)$/.test(after.ref.name);
    if (!before || !isCore || !paths.some((path) => startsWith(path, ["spec", "template"]))) return [];
    const containers = listAt(after.object, "spec", "template", "spec", "containers");
    return containers.some((container) => stringAt(container, "image")?.includes("argocd")) ? after : [];
  });
}

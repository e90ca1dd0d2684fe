import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
export const notDeployed: Rule = {
  id: "not-deployed",
  severity: "warning",
  summary: "A new manifest lies among deployed ones, and nothing deploys it",
  reason: "A kustomization builds only what it lists, and an Application reads only its own path.",
  fix: "Give it an Application, or list it in one that exists. If it is applied by hand, name it under `ignore` in `.syncplan.yaml`.",
  explain(problem) {
    if (problem.kind !== "undeployed-manifests") return undefined;
    const { files, kustomization } = problem;
    const names = list(files.map(code));
    return {
      key: files[0],
      title: files.length > 1 ? "New manifests are not deployed" : "A new manifest is not deployed",
      message: `${kustomization ? `${code(kustomization)} does not list` : "No Application reads"} ${names}, so the merge does not deploy ${files.length > 1 ? "them" : "it"}.`,
      cures: kustomization ? [{ summary: `List ${names}.`, steps: [{ type: "list", kustomization, files }] }] : [],
      fix: kustomization && `List ${files.length > 1 ? "them" : "it"} in ${code(kustomization)}.`,
    };
  },
};

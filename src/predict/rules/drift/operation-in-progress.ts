import { terminateItem } from "../../../model/checklist.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command, named } from "../../analysis/words.ts";

export const operationInProgress: Rule = {
  id: "operation-in-progress",
  severity: "warning",
  traits: ["held-up"],
  summary: "An earlier sync is stuck",
  reason: "Argo CD runs one operation at a time, with no timeout. Until this one ends, no later sync starts.",
  fix: "Merge, and then terminate the stuck sync.",
  *check({ input: { live, name }, merge }) {
    const operation = live?.checked ? live.operation : undefined;
    if (!operation?.stuck || !merge.operation) return;
    const { pod } = operation.stuck;
    const why = pod ? `waits for ${named({ ref: pod.owner })}, whose pod shows ${pod.reason}` : "has not ended";
    yield {
      title: `Nothing deploys until the stuck sync of ${code(name)} is terminated`,
      message: `It started at ${operation.startedAt}, and ${why}.`,
      fix: `Merge, and then run ${code(command("argocd", "app", "terminate-op", name))}.`,
      checklist: [terminateItem(name)],
    };
  },
};

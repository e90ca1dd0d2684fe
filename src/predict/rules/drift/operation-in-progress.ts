import type { Rule } from "../../analysis/rule.ts";
import { command } from "../../analysis/words.ts";

export const operationInProgress: Rule = {
  id: "operation-in-progress",
  severity: "warning",
  summary: "An operation is already running",
  reason: "Argo CD runs one operation at a time, with no timeout. If this one is stuck, so is every later sync.",
  fix: "Wait for it, or terminate it if it is stuck.",
  *check({ input: { live }, application, merge }) {
    if (!live?.checked || live.operation?.phase !== "Running" || !merge.operation) return;
    yield {
      title: "Another sync is still running",
      message: `It started at ${live.operation.startedAt}. This one starts only when that ends.`,
      commands: [command("argocd", "app", "terminate-op", application.metadata.name)],
    };
  },
};

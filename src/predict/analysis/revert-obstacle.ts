import { formatPath } from "../../model/path.ts";
import { code } from "../../model/prose.ts";
import { isCertain } from "../argocd/trace.ts";
import type { RuleContext } from "./rule-context.ts";
import { named } from "./words.ts";

/** Why the revert fails or hangs, as the end of a sentence. */
export function whyRevertStops({ revert }: RuleContext): string | undefined {
  const obstacle = revert.obstacles.find(isCertain);
  if (!obstacle) return undefined;
  if (obstacle.type === "violation") {
    return `${code(formatPath(obstacle.violation.path, obstacle.resource.object))} of ${named(obstacle.resource)} ${obstacle.violation.detail}`;
  }
  if (obstacle.type === "health-script") return `the health check of ${named(obstacle.resource)} fails`;
  if (obstacle.type === "render") return "the Application cannot be rendered from the old files";
  if (obstacle.type === "empty") return "it would prune every resource, which Argo CD refuses without `allowEmpty`";
  return obstacle.resource
    ? `${named(obstacle.resource)} ${obstacle.type === "wait" ? "never becomes ready" : "is refused"}`
    : "Argo CD refuses it";
}

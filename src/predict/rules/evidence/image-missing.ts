import type { BroughtImage } from "../../../model/inputs/images.ts";
import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

function consequenceOf({ resource, isHook }: BroughtImage): string {
  const subject = named({ ref: resource });
  if (isHook) return `The hook ${subject} cannot start, so the sync hangs.`;
  if (resource.kind.endsWith("Job")) return `${subject} cannot run.`;
  return `The new pods of ${subject} stay in ImagePullBackOff, so its rollout stalls.`;
}

export const imageMissing: Rule = {
  id: "image-missing",
  severity: "warning",
  traits: ["unhealthy", "may-resolve"],
  summary: "The registry does not have a new image",
  reason:
    "Nothing in Kubernetes looks for an image before a node pulls it. It may yet be pushed, so the service looks again while the pull request is open.",
  fix: "Correct the tag, or merge once the image is pushed.",
  explain(problem) {
    if (problem.kind !== "image-absent") return undefined;
    const { brought, nearestTags } = problem;
    const nearby = nearestTags.length
      ? ` The nearest ${nearestTags.length > 1 ? "tags are" : "tag is"} ${list(nearestTags.map(code))}.`
      : "";
    return {
      resource: { ref: brought.resource, origin: brought.location },
      key: brought.image,
      title: "An image is not in its registry",
      message: `${code(brought.image)} does not exist.${nearby} ${consequenceOf(brought)}`,
    };
  },
};

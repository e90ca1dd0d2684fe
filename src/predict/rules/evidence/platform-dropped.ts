import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
export const platformDropped: Rule = {
  id: "platform-dropped",
  severity: "warning",
  summary: "A new image lacks a platform that the old one had",
  reason: "A node of that architecture cannot pull it, or cannot run it.",
  fix: "Build the image for that platform too, or keep its pods off such nodes.",
  explain(problem) {
    if (problem.kind !== "platforms-lost") return undefined;
    const { brought, platforms } = problem;
    return {
      resource: { ref: brought.resource, origin: brought.location },
      key: brought.image,
      title: "An image is built for fewer platforms",
      message: `${code(brought.image)} lacks ${list(platforms.map(code))}, which the old image had. On such a node, the pods of ${named({ ref: brought.resource })} cannot start.`,
    };
  },
};

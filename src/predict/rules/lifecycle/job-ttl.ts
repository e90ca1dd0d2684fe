import { isHook } from "../../../model/argocd/hooks.ts";
import { automationOf } from "../../../model/argocd/options.ts";
import { numberAt } from "../../../model/json.ts";
import { NO_FIX } from "../../../model/prose.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

export const jobTtl: Rule = {
  id: "job-ttl",
  severity: "note",
  summary: "A Job deletes itself",
  reason:
    "Once its TTL has passed, an ordinary Job is missing: the Application is out of sync, and the next sync or self-heal runs it again.",
  fix: "Make it a hook, and use a hook delete policy in place of the TTL.",
  *check(context) {
    const expires = (manifest: Manifest): boolean =>
      manifest.is(JOB) && numberAt(manifest.object, "spec", "ttlSecondsAfterFinished") !== undefined;
    for (const resource of introducing(context, expires)) {
      const again = automationOf(context.application)?.selfHeal
        ? "self-heal runs it again and again"
        : "the next sync runs it again";
      const effect = isHook(resource.annotations)
        ? "its logs go with it"
        : `the Application is then out of sync, and ${again}`;
      yield {
        resource,
        title: "A Job has a TTL",
        message: `\`ttlSecondsAfterFinished\` deletes ${named(resource)}: ${effect}.`,
        cause: effect,
        fix: isHook(resource.annotations) ? NO_FIX : undefined,
      };
    }
  },
};

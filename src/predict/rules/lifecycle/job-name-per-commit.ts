import { deletePolicies, isHook } from "../../../model/argocd/hooks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

const VERSIONED = /-([0-9a-f]{7,}|v?\d+([-.]\d+)+|\d{6,})$/;
const stem = ({ ref }: Manifest): string => ref.name.replace(VERSIONED, "");

export const jobNamePerCommit: Rule = {
  id: "job-name-per-commit",
  severity: "note",
  summary: "A Job's name changes with each release",
  reason:
    "An old hook is never pruned, and `BeforeHookCreation` deletes only a hook of the same name, so such Jobs pile up. A revert runs the old one again.",
  fix: "Give it a fixed name, as a hook with `BeforeHookCreation`.",
  *check({ changes, base }) {
    for (const { before, after: resource } of changes) {
      if (before || !resource?.is(JOB) || !VERSIONED.test(resource.ref.name)) continue;
      if (base.targets.some((old) => old.is(JOB) && VERSIONED.test(old.ref.name) && stem(old) === stem(resource)))
        continue;
      if (isHook(resource.annotations) && deletePolicies(resource.annotations).includes("HookSucceeded")) continue;
      yield {
        resource,
        title: "A Job is named after its release",
        message: `Each release leaves another Job like ${named(resource)}${isHook(resource.annotations) ? ", which nothing deletes" : " to prune, and a revert runs the old one again"}.`,
      };
    }
  },
};

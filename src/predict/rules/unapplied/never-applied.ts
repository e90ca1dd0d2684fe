import { HELM_HOOK, HOOK, isDeletionHook, isHook, syncPhases, valuesOf } from "../../../model/argocd/hooks.ts";
import { changedPaths } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

export const neverApplied: Rule = {
  id: "never-applied",
  severity: "warning",
  summary: "Argo CD drops a resource",
  reason:
    "It never applies Helm's test and rollback hooks, a hook of a misspelt type, or a kind that its settings exclude.",
  fix: "Use a hook type that Argo CD runs: PreSync, Sync, PostSync, SyncFail, PreDelete or PostDelete.",
  *check(context) {
    const isDropped = ({ annotations }: Manifest): boolean =>
      isHook(annotations) &&
      !syncPhases(annotations).length &&
      !(context.settings.behaviour.preDeleteHooks && isDeletionHook(annotations, "PreDelete")) &&
      !isDeletionHook(annotations, "PostDelete");
    for (const resource of introducing(context, isDropped)) {
      const types = [HOOK, HELM_HOOK].flatMap((name) => valuesOf(resource.annotations, name));
      const isHelmsOwn =
        types.length > 0 && types.every((type) => /^(test(-success|-failure)?|(pre|post)-rollback)$/.test(type));
      const message = `${named(resource)} is a ${code(types.join())} hook, which this Argo CD never runs.`;
      yield {
        resource,
        severity: isHelmsOwn ? "note" : "warning",
        title: "A hook never runs",
        message,
        cause: types.join(),
      };
    }
    for (const resource of context.head.excluded) {
      // Ignore a change of metadata alone, since a chart's upgrade relabels all that it renders.
      const old = context.base.excluded.find(({ key }) => key === resource.key);
      if (old && changedPaths(old.object, resource.object).every(([top]) => top === "metadata")) continue;
      yield {
        resource,
        title: `${named(resource)} is excluded`,
        message: `Argo CD's \`resource.exclusions\` cover the kind of ${named(resource)}, so it is never applied.`,
        fix: "Remove the manifest, or change `resource.exclusions` in `argocd-cm`.",
        cause: resource.ref.kind,
      };
    }
  },
};

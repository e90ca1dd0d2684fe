import { hasSyncOption } from "../../../model/argocd/options.ts";
import { startsWith } from "../../../model/path.ts";
import { list } from "../../../model/prose.ts";
import { field, named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";

export const ignoredChange: Rule = {
  id: "ignored-change",
  severity: "warning",
  summary: "`ignoreDifferences` hides this very change",
  reason: "An ignored field starts no sync, and with `RespectIgnoreDifferences=true` no sync applies it either.",
  fix: "Narrow the ignore rule to the fields that something else sets, or make the change in the cluster.",
  *check({ changes, merge, application }) {
    const respects = hasSyncOption(application, "RespectIgnoreDifferences=true");
    for (const { manifest: resource, paths } of changes) {
      const row = merge.trace.comparison?.resources.find(({ manifest }) => manifest.key === resource.key);
      const hidden = paths.filter((path) =>
        row?.difference?.ignored.some((ignored) => startsWith(path, ignored) || startsWith(ignored, path)),
      );
      if (!hidden.length) continue;
      const isApplied = !respects && merge.done.some(({ manifest }) => manifest.key === resource.key);
      const consequence = isApplied
        ? "This sync applies it only because something else changed too."
        : respects
          ? "No sync applies it."
          : "It starts no sync, and stays unapplied until something else does.";
      yield {
        resource,
        severity: isApplied ? "note" : "warning",
        title: `A change to ${named(resource)} is ignored`,
        message: `${list(hidden.map((path) => field(resource, path)))} of ${named(resource)} is under \`ignoreDifferences\`. ${consequence}`,
      };
    }
  },
};

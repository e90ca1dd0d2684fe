import { refKey } from "../../../model/kube/ref.ts";
import { formatPath } from "../../../model/path.ts";
import { code, list } from "../../../model/prose.ts";
import { driftOf } from "../../analysis/drift.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const driftOverwritten: Rule = {
  id: "drift-overwritten",
  severity: "warning",
  summary: "The sync overwrites a change that was made in the cluster",
  reason: "A sync applies every field that Git sets, whether or not the pull request touches it.",
  fix: "Put the live value in Git, if it is still needed.",
  *check(context) {
    const drift = driftOf(context).drift.filter(({ fate }) => fate === "overwritten");
    for (const key of new Set(drift.map(({ resource }) => refKey(resource)))) {
      const resource = context.before.get(key)?.stored;
      const isEdited = (name: string): boolean =>
        context.changes.some(
          ({ manifest, paths }) =>
            manifest.key === key && paths.some((path) => formatPath(path, manifest.object) === name),
        );
      const entries = drift.filter((entry) => refKey(entry.resource) === key);
      if (!resource) continue;
      const managers = [...new Set(entries.flatMap(({ manager }) => (manager ? code(manager) : [])))];
      yield {
        resource,
        // Where the pull request sets the very field, overwriting it is the point.
        severity: entries.every(({ field }) => isEdited(field)) ? "note" : "warning",
        title: `The sync undoes a live change to ${named(resource)}`,
        message: `${list(entries.map((entry) => code(entry.field)))} was changed in the cluster${managers.length ? ` by ${list(managers)}` : ""}, and is overwritten.`,
      };
    }
  },
};

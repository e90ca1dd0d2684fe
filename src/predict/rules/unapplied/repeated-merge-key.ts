import { isHook } from "../../../model/argocd/hooks.ts";
import { at, type Json, listAt, type Path } from "../../../model/json.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";
import { methodOf } from "../../argocd/method.ts";
import type { Type } from "../../cluster/api/type.ts";
import { fieldOf, resolve } from "../../cluster/api/type.ts";

function mergeKeyAt(type: Type | undefined, path: Path): string | undefined {
  let field = type?.root;
  for (const step of path) {
    const schema = type && resolve(type, field).schema;
    field = typeof step === "number" ? schema?.items : schema && fieldOf(schema, step);
  }
  return field?.mergeKey;
}

export const repeatedMergeKey: Rule = {
  id: "repeated-merge-key",
  severity: "warning",
  summary: "Client-side apply cannot tell two list items apart",
  reason:
    "It merges ports by number and variables by name. A second item with the same key, such as one port in TCP and UDP, is not added, and removing one can remove both.",
  fix: "Annotate the resource with `argocd.argoproj.io/sync-options: ServerSideApply=true`, or sync it once with `Replace=true`.",
  *check({ changes, after, application, settings }) {
    for (const { after: resource, old, now, paths } of changes) {
      if (!resource || isHook(resource.annotations) || methodOf({ application, settings }, resource) !== "client")
        continue;
      for (const path of paths.filter((one) => Array.isArray(at(old, ...one)) && Array.isArray(at(now, ...one)))) {
        const key = mergeKeyAt(after.typeOf(resource), path);
        if (!key) continue;
        const [before = [], since = []] = [old, now].map((object) =>
          listAt(object, ...path).map((item) => at(item, key)),
        );
        const count = (values: typeof before, value: Json | undefined): number =>
          values.filter((one) => one === value).length;
        const repeated = before.find(
          (value) => count(since, value) > 0 && count(since, value) !== count(before, value),
        );
        if (repeated === undefined) continue;
        yield {
          resource,
          key: formatPath(path),
          title: `A change to ${named(resource)} is not applied as written`,
          message: `Two items of ${field(resource, path)} have the ${code(key)} ${code(String(repeated))}, so client-side apply ${since.length > before.length ? "does not add the second" : "can remove both"}.`,
        };
      }
    }
  },
};

import type { JsonObject, Path } from "../../../model/json.ts";
import { stringsIn } from "../../../model/json.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { isSlip } from "../../../util/nearest.ts";
import type { Rule } from "../../analysis/rule.ts";
import { didYouMean, field, named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";

const WELL_FORMED = /^(\*|[a-z0-9*]([a-z0-9.*-]*[a-z0-9*])?)?$/;
/** Wrong names for the core group, whose name is empty. Many public charts list them beside the right one. */
const HARMLESS = ["core", "extensions"];

function groupsIn(object: JsonObject | undefined): [Path, string][] {
  return [...stringsIn(object)].filter(([path]) => path.at(-2) === "apiGroups" && typeof path.at(-1) === "number");
}

export const unknownApiGroup: Rule = {
  id: "unknown-api-group",
  severity: "warning",
  summary: "A role, a webhook or a policy names an API group that cannot exist",
  reason: "Kubernetes takes any text in `apiGroups`. A stray character or a version there matches no request.",
  fix: 'Give the group alone, such as `apps`, or `""` for the core group.',
  *check({ changes, after }) {
    for (const { after: resource, old, now } of changes) {
      if (!resource?.content.mentions("apiGroups") || resource.is(CRD) || resource.is("/Secret")) continue;
      const known = [...HARMLESS, ...groupsIn(old).map(([, group]) => group)];
      const builtIn = after.facts.api.builtInGroups();
      for (const [path, group] of groupsIn(now)) {
        if (known.includes(group) || builtIn.includes(group) || group.includes("{{")) continue;
        const isMisspelt = !group.includes(".") && isSlip(group, builtIn);
        if (WELL_FORMED.test(group) && !isMisspelt && group !== "v1") continue;
        yield {
          resource,
          field: formatPath(path, now),
          title: `${named(resource)} names no real API group`,
          message: `${field(resource, path)} is ${code(JSON.stringify(group))}, so that rule matches nothing.${didYouMean(group, builtIn)}`,
        };
      }
    }
  },
};

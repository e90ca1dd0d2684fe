import { type JsonObject, objectAt, type Path } from "../../../model/json.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { targetOf } from "../../analysis/cure.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";

/** Quantities that the API server takes, and that no node can give. */
const SLIPS = [
  {
    resource: /^(memory|ephemeral-storage)$/,
    written: /^([1-9]\d{1,5})m$/,
    means: "thousandths of a byte",
    unit: "Mi",
  },
  { resource: /^memory$/, written: /^([1-9]\d{1,5})$/, means: "bytes", unit: "Mi" },
  // A limit that is too high only has no effect.
  { resource: /^cpu$/, written: /^([2-9]\d\d|\d{4,})$/, means: "cores", unit: "m", only: "requests" },
];

function slipsIn(object: JsonObject | undefined): { path: Path; written: string; means: string; meant: string }[] {
  const pod = object && podSpecPath(object)?.join(".");
  if (!object || !pod) return [];
  const amounts = ["containers", "initContainers"].flatMap((list) =>
    matchPaths(object, `${pod}.${list}.*.resources.*`),
  );
  return amounts.flatMap((path) =>
    Object.entries(objectAt(object, ...path)).flatMap(([name, value]) =>
      SLIPS.flatMap(({ resource, written, means, unit, only = path.at(-1) }) => {
        const number = resource.test(name) && only === path.at(-1) && written.exec(String(value))?.[1];
        return number
          ? { path: [...path, name], written: String(value), means: `${number} ${means}`, meant: number + unit }
          : [];
      }),
    ),
  );
}

export const wrongUnit: Rule = {
  id: "wrong-unit",
  severity: "warning",
  summary: "A request or a limit has a unit that cannot be meant",
  reason:
    "`512m` of memory is half a byte, and a CPU request of `500` is 500 cores. Such a pod cannot run as intended.",
  fix: "Write `Mi` for memory, and `m` for thousandths of a core.",
  *check({ changes }) {
    for (const { before, after: resource } of changes) {
      if (!resource?.content.mentions("resources")) continue;
      const old = slipsIn(before?.object).map(({ written }) => written);
      for (const { path, written, means, meant } of slipsIn(resource.object)) {
        if (old.includes(written)) continue;
        yield {
          resource,
          field: formatPath(path, resource.object),
          title: `${code(written)} means ${means}`,
          message: `${named(resource)} has it as ${field(resource, path)}. Did you mean ${code(meant)}?`,
          cures: [
            {
              summary: `Write ${code(meant)}.`,
              steps: [{ type: "replace", target: targetOf(resource), path, from: written, to: meant }],
            },
          ],
        };
      }
    }
  },
};

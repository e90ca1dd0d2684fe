import { objectAt, stringAt } from "../../../model/json.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { SEALED_SECRET } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

/** What its values are encrypted for. The controller decrypts them for nothing else. */
function scopeOf({ object, ref }: Manifest): string {
  const has = (scope: string): boolean =>
    stringAt(object, "metadata", "annotations", `sealedsecrets.bitnami.com/${scope}`) === "true";
  if (has("cluster-wide")) return "";
  return has("namespace-wide") ? ref.namespace : `${ref.namespace}/${ref.name}`;
}

const valuesOf = ({ object }: Manifest): string[] =>
  Object.values(objectAt(object, "spec", "encryptedData")).map(String);

export const sealedForAnother: Rule = {
  id: "sealed-for-another",
  severity: "warning",
  traits: ["unhealthy"],
  summary: "A SealedSecret gets values that were sealed for another name or namespace",
  reason: "By default a value is sealed for one name in one namespace. Anywhere else, the controller makes no Secret.",
  fix: "Seal the values again with `kubeseal`, for the new name and namespace.",
  *check({ changes, base }) {
    for (const { after: resource } of changes) {
      if (!resource?.is(SEALED_SECRET)) continue;
      const values = valuesOf(resource);
      const holders = base.targets.filter(
        (one) => one.is(SEALED_SECRET) && valuesOf(one).some((value) => values.includes(value)),
      );
      const [original] = holders;
      if (!original || holders.some((one) => scopeOf(one) === scopeOf(resource))) continue;
      yield {
        resource,
        title: `${named(resource)} cannot be decrypted`,
        message: `It has a value that was sealed for ${scopeOf(original) ? code(scopeOf(original)) : "the whole cluster"}, so its Secret is not made.`,
      };
    }
  },
};

import { objectAt } from "../../../model/json.ts";
import { type Reference, referencesOf } from "../../../model/kube/references.ts";
import { changedPaths, startsWith } from "../../../model/path.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Change } from "../../diff/changes.ts";
import { unstablePaths } from "../../diff/noise.ts";

/** The keys that a change edits, adds or removes in an existing ConfigMap or Secret. */
export function changedKeys({ renders: { head } }: RuleContext, { manifest, old, now }: Change): string[] {
  if (!old || !now || !(manifest.is("/ConfigMap") || manifest.is("/Secret"))) return [];
  const unstable = head?.status === "rendered" ? unstablePaths(head, manifest) : [];
  const paths = ["data", "binaryData"].flatMap((top) => changedPaths(objectAt(old, top), objectAt(now, top), [top]));
  return paths.filter((path) => !unstable.some((prefix) => startsWith(path, prefix))).map((path) => String(path[1]));
}

/** How a workload reads any of these keys. */
export function readsAny(workload: Manifest, { ref }: Manifest, keys: string[]): Reference[] {
  if (!keys.length || workload.ref.namespace !== ref.namespace || !workload.content.mentions(ref.name)) return [];
  return referencesOf(workload.object).filter(
    ({ kind, name, key, via }) =>
      kind === ref.kind && name === ref.name && via !== "imagePullSecret" && (key === undefined || keys.includes(key)),
  );
}

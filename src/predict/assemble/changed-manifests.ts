import { applicationId } from "../../model/ids.ts";
import type { Json } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { refKey } from "../../model/kube/ref.ts";
import type { Location } from "../../model/location.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { asSent } from "../cluster/state/answers.ts";
import { maskSecrets } from "../diff/secrets.ts";
import type { Prediction } from "./prediction.ts";

/** A manifest that the change adds or edits, as Argo CD would send it, but with no Secret value. */
export interface ChangedManifest {
  application: { name: string; instance: string };
  ref: Ref;
  origin?: Location;
  before?: Json;
  after: Json;
}

export function changedManifests({ draft, catalog }: Prediction): ChangedManifest[] {
  const shown = (manifest: Manifest): Json => maskSecrets(asSent(manifest), undefined, "new");
  return draft.applications.flatMap(({ name, instance, diffs }) => {
    const input = catalog.application(applicationId({ name, instance }));
    if (!input) return [];
    const changed = new Set(diffs.map(refKey));
    const olds = new Map(
      catalog.targetsOf(input, input.base, "base").targets.map((manifest) => [manifest.key, manifest]),
    );
    return catalog
      .targetsOf(input, input.head, "head")
      .targets.filter(({ key }) => changed.has(key))
      .map((manifest) => {
        const old = olds.get(manifest.key);
        return {
          application: { name, instance },
          ref: manifest.ref,
          origin: manifest.origin,
          before: old && shown(old),
          after: shown(manifest),
        };
      });
  });
}

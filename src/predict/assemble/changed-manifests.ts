import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Json, JsonObject } from "../../model/json.ts";
import { objectAt } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { refKey, refOf } from "../../model/kube/ref.ts";
import type { Location } from "../../model/location.ts";
import { isSpecChanged } from "../analysis/root.ts";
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

/** An Application that no other deploys is in no render, and is a manifest of the change all the same. */
function appliedByHand(input: ApplicationInput): ChangedManifest[] {
  const { name, instance, base, head } = input;
  if (!head || head.parent || head.assumed || !isSpecChanged({ input })) return [];
  const shown = ({ object: { metadata, spec } }: ApplicationVersion): JsonObject =>
    objectAt(
      maskSecrets(
        JSON.parse(JSON.stringify({ apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata, spec })),
        undefined,
        "new",
      ),
    );
  const after = shown(head);
  return [
    { application: { name, instance }, ref: refOf(after), origin: head.origin, before: base && shown(base), after },
  ];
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
    const manifests = catalog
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
    return [...appliedByHand(input), ...manifests];
  });
}

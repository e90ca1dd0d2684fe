import type { ScriptResult } from "../argocd/health-script.ts";
import type { Promoted } from "../evidence.ts";
import type { Ref } from "../kube/ref.ts";
import type { Location } from "../location.ts";
import type { DeclaringSource, UncheckedCause } from "../unchecked.ts";
import type { BroughtImage } from "./images.ts";

/**
 * How the change would differ under the opposite guess about `apis`. `isServed` says whether that guess has them
 * served.
 */
export interface OtherWay {
  apis: string[];
  isServed: boolean;
  edits: { ref: Ref; change: "added" | "changed" | "removed"; fields: string[] }[];
  /** The objects that it would then leave alone. */
  dropped: Ref[];
}

/** Something that `load` saw. One rule turns it into a finding. */
export type Problem = { application?: { name: string; instance: string }; location?: Location } & (
  | { kind: "merge-conflict"; targetBranch: string; paths: string[] }
  /** The change's own `.syncplan.yaml`. `faults` has the validator's `FILE:LINE: message` for each. */
  | { kind: "invalid-config"; faults: string }
  /** Argo CD would refuse it. `introduced` is false when the target branch has the same problem. */
  | { kind: "invalid-source"; source: DeclaringSource; output: string; introduced: boolean }
  /** The Applications of `source` are unknown; without one, those that deploy `paths`. It makes the plan incomplete. */
  | { kind: "unknown-applications"; source?: DeclaringSource; paths: string[]; cause: UncheckedCause }
  /** Edited keys that change no output. Without `file`, they are in the Application's own values. */
  | {
      kind: "unused-values";
      keys: string[];
      file?: string;
      suggestions: string[];
      renames?: { path: string[]; to: string }[];
    }
  /** An edited values file of a deployed chart, which no Application lists. */
  | { kind: "unused-values-file"; file: string }
  /** Overrides that the new versions of these charts no longer read. */
  | { kind: "dropped-values"; charts: string[]; keys: string[]; suggestions: string[] }
  /** What a team's Rego says of a changed manifest, or without `resource` of the plan. `isOld`: it says so of the target branch too. */
  | { kind: "rego"; regoPackage: string; denies: boolean; output: string; resource?: Ref; isOld: boolean }
  /** The change puts an Application in a namespace other than `own`, and nothing shows that Argo CD watches it. */
  | { kind: "unwatched-namespace"; name: string; namespace: string; own: string }
  /** The Rego policies could not be run. It makes the plan incomplete. */
  | { kind: "rego-not-run"; cause: UncheckedCause }
  /** An unchanged Application that may hold what admits the change could not be rendered. It makes the plan incomplete. */
  | { kind: "neighbour-unseen"; name: string; cause: UncheckedCause }
  | ({ kind: "depends-on-api" } & OtherWay)
  /** A Lua health check that the change adds or edits fails on any object of its kind. */
  | { kind: "health-script"; groupKind: string; error: NonNullable<ScriptResult["error"]> }
  /** New manifests that no Application reads. `kustomization` lies beside them, and does not list them. */
  | { kind: "undeployed-manifests"; files: string[]; kustomization?: string }
  /** A plain scalar that YAML reads as something else than what it spells. */
  | { kind: "coerced-value"; key: string; written: string; deployed: string }
  /** The key at the problem's location replaces an earlier one of the same map. In a template, no line is known. */
  | { kind: "repeated-key"; key: string; lostLine?: number }
  /** A new or edited entry of a kustomization whose target is in no manifest. */
  | { kind: "unmatched-entry"; list: "images" | "patches"; target: string }
  | { kind: "image-absent"; brought: BroughtImage; nearestTags: string[] }
  | { kind: "platforms-lost"; brought: BroughtImage; platforms: string[] }
  /** What a catalogue's schema has against a custom resource. `detail` finishes a sentence about the field. */
  | { kind: "schema-mismatch"; resource: Ref; field: string; detail: string; suggestion?: string }
  | { kind: "stage-skipped"; promoted: Promoted }
  | { kind: "stay-too-short"; promoted: Promoted; hours: number; leastHours: number }
  | { kind: "encrypted-change"; file: string; keys: string[] }
  | { kind: "plugin-changed"; plugin: string; users: string[] }
);

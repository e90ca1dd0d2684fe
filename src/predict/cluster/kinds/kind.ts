import type { JsonObject } from "../../../model/json.ts";
import type { Place } from "../../../model/kube/reach.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import type { Product, QuotaTraits } from "../state/facts.ts";
import type { WaitReason } from "../state/wait.ts";
import type { ImmutableField } from "../validation/immutable.ts";
import type { Violation } from "../validation/violation.ts";
import type { Link, Route } from "./link.ts";

/** A name that one part of a manifest uses, and that another part or a mounted object must define. */
export interface NameUse {
  /** The same before and after an edit. */
  key: string;
  holds: boolean;
  /** Whether it is a mistake even if it never held. A number may be a port that is only not declared. */
  isClear: boolean;
  /** What is wrong if it does not hold, as the end of a sentence about the manifest. */
  title: string;
  message: string;
}

/** All that the model knows about one kind, built-in or custom. A kind leaves out what does not apply to it. */
export interface Kind extends QuotaTraits {
  /** Such as `apps/Deployment`, or `/Secret` for the core group. A `*` makes it a family of custom kinds. */
  groupKind: string;
  /** For a custom kind, in case its CRD is not in Git. */
  clusterScoped?: boolean;

  /** `test/lab/dry-run.lab.ts` holds these against a real API server. */
  immutable?: (live: JsonObject, next: JsonObject) => ImmutableField[];
  validateUpdate?: (live: JsonObject, next: JsonObject) => Iterable<Violation>;

  /** What the cluster adds to the object, as far as later writes depend on it. */
  assignOnCreate?: (object: JsonObject) => JsonObject;
  assignOnUpdate?: (live: JsonObject, next: JsonObject) => JsonObject;
  assignWhenHealthy?: (object: JsonObject) => JsonObject;

  /** It starts pods as soon as it is applied. A CronJob does not. */
  startsPods?: boolean;
  /** After how many seconds without its pods it is Degraded. By default never. */
  progressDeadline?: (object: JsonObject) => number | undefined;
  /** What keeps it from being healthy. A kind without this is healthy once it is applied. */
  waits?: (live: LiveObject, cluster: ClusterState) => Iterable<WaitReason>;
  /** Whether an update makes it Progressing again. */
  restartsOn?: (live: LiveObject, next: JsonObject) => boolean;
  /** How long it stays after it has finished. */
  ttlSeconds?: (manifest: Manifest) => number | undefined;

  /** The objects that keep it Terminating once it is deleted. */
  holders?: (manifest: Manifest, cluster: ClusterState) => Manifest[];
  /** It is Terminating for a moment, even with no holders. */
  terminatesSlowly?: boolean;
  /** The objects that are deleted with it. */
  contents?: (manifest: Manifest, cluster: ClusterState) => LiveObject[];
  /** What deleting it destroys, as the end of "deletes it with …". Undefined where nothing is lost. */
  destroys?: (manifest: Manifest, cluster: ClusterState) => string | undefined;
  /** The data that an update destroys, as the end of "deletes …". */
  sheds?: (live: JsonObject, next: JsonObject) => string | undefined;
  /** Its operator's own way to keep the data when the object goes, as the end of "first set …". */
  keptBy?: string;
  /** A data server whose claims outlive it only because that is its operator's default. */
  keepsClaimsByDefault?: (manifest: Manifest) => boolean;

  /** What it depends on. */
  links?: (manifest: Manifest) => Link[];
  /** The names that it must define itself. */
  namesUsed?: (manifest: Manifest) => NameUse[];
  /** The further places, outside its namespace, that its module or a rule about it looks at. */
  reads?: (manifest: Manifest) => Place[];
  /** It admits the writes of the whole cluster or of its own namespace, or is among the webhooks, which we cannot run. */
  admits?: "cluster" | "namespace" | "webhooks";
  /** What it serves to the outside. */
  routes?: (manifest: Manifest) => Route[];
  /** The custom kinds, as `group/Kind`, whose CRDs its operator makes from it. */
  defines?: (manifest: Manifest) => string[];

  /** The objects that its operator creates in its namespace. */
  creates?: (manifest: Manifest) => Product[];
  /** It creates more than `creates` lists. */
  createsMore?: boolean;
  /** It sets the replicas of the workload in `spec.scaleTargetRef`. */
  autoscales?: boolean;
}

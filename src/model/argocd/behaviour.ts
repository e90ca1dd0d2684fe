import { compareVersions } from "./version.ts";

/**
 * What Argo CD does differently between versions, each with the first release that does it. Read from the source at
 * each tag; `docs/versions.md` says which were also recorded.
 */
export const FIRST_VERSIONS = {
  /** The schema that it bundles for its diff has the fields of Kubernetes 1.31, and so on. */
  diffsFieldsOf131: "2.13",
  diffsFieldsOf132: "3.0",
  diffsFieldsOf133: "3.1",
  diffsFieldsOf134: "3.5",
  diffsFieldsOf136: "3.5",
  /** `Prune=confirm` and `Delete=confirm` wait for a person. */
  confirmsDeletion: "2.14",
  /** A resource can leave server-side apply with `ServerSideApply=false`. */
  serverSideOptOut: "2.14",
  tracksByAnnotation: "3.0",
  hasDefaultExclusions: "3.0",
  /** A finalizer keeps a hook until Argo CD has seen how it ended, whatever its TTL. */
  holdsHooks: "3.0",
  /** A CRD whose manifest names a namespace is tracked. */
  marksNamespacedCrds: "3.0",
  /** A sync window's `andOperator`. */
  windowAndOperator: "3.0",
  /** A CRD's `spec.preserveUnknownFields` takes part in the diff. */
  diffsPreserveUnknownFields: "3.0",
  /** `Force=true` under server-side apply is refused, not ignored. The first patches of 3.0 and 3.1 still ignore it. */
  refusesForcedServerSide: "3.0",
  /** `syncPolicy.automated.enabled`. */
  automatedEnabled: "3.1",
  /** `SkipDryRunOnMissingResource` among an Application's options. */
  applicationSkipsDryRun: "3.1",
  preDeleteHooks: "3.3",
  /** `Replace` and `Force` count on the live object too, so they outlast their removal by one sync. */
  readsLiveOptions: "3.3",
  /** `name` in a project's lists of cluster resources. */
  projectResourceNames: "3.3",
  /** `Prune=` and `Delete=` among an Application's options. */
  applicationGuards: "3.4",
  /** A sync fails when what it waits for is deleted. Before, it waits for ever. */
  failsOnVanished: "3.4",
  /** `Replace=true` no longer runs `kubectl auth reconcile` first. */
  replaceSkipsAuthReconcile: "3.4",
  /** Spaces around the entries of `manifest-generate-paths` are ignored. */
  trimsGeneratePaths: "3.4",
  /** Server-side apply no longer runs `kubectl auth reconcile` first. */
  skipsAuthReconcile: "3.4.5",
  /** A commit outside `manifest-generate-paths` still starts a sync, once Argo CD has rendered it. */
  syncsBeyondGeneratePaths: "3.5",
} as const;

export type Behaviour = Readonly<Record<keyof typeof FIRST_VERSIONS, boolean>>;

export function behaviourOf(version: string): Behaviour {
  const entries = Object.entries(FIRST_VERSIONS).map(([name, first]) => [name, compareVersions(version, first) >= 0]);
  return Object.fromEntries(entries) as Behaviour;
}

import type { UncheckedCause } from "../unchecked.ts";

/** Something that a plan takes for granted. */
export type Assumption =
  /** The clone has no remote, and this URL was guessed from its Applications. */
  | { kind: "repository-url"; url: string }
  /** The Applications name this URL for paths that exist here, as in a fork or a mirror. */
  | { kind: "possible-alias"; url: string }
  /** The clone lacks the Git objects of these unchanged files. */
  | { kind: "missing-files"; paths: string[] }
  | { kind: "unreadable-schemas"; files: string[] }
  | { kind: "config-edited" }
  | { kind: "config-mended"; path: string }
  | { kind: "versions"; argocd?: string; kubernetes?: string }
  | { kind: "version-in-git"; versions: string[] }
  | { kind: "version-unknown"; version: string; modelled: string }
  | { kind: "progressive-syncs" }
  | { kind: "other-tool-version"; tool: string; used: string; bundled: string }
  /** No known Application reads these charts or overlays, and each is planned by itself. */
  | { kind: "assumed-applications"; files: string[] }
  | { kind: "not-deployed"; paths: string[] }
  /** They are only found in the files and do not render, while others account for the change. */
  | { kind: "only-found"; names: string[] }
  | { kind: "stand-in-cluster"; sets: string[] }
  /** Charts ask for these APIs, and the repository defines or uses them. */
  | { kind: "served-apis"; apis: string[] }
  /** Unchanged Applications of the same cluster whose files could not all be had. */
  | { kind: "neighbours-unseen"; names: string[] }
  | RenderedBranch
  | { kind: "live-applications-missed"; cause: UncheckedCause };

/** An Application follows a branch that is rendered from this one. */
export interface RenderedBranch {
  kind: "rendered-branch";
  by: "hydrator" | "ci";
  branch: string;
  /** The hydrator writes here, and someone merges that into `branch`. */
  staging?: string;
}

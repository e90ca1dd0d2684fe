import type { Path } from "../json.ts";
import type { Document } from "../kube/document.ts";
import type { Ref } from "../kube/ref.ts";
import type { Location } from "../location.ts";
import type { UncheckedCause } from "../unchecked.ts";

/** What repo-server gives for one Application's spec at one commit. */
export type Render = Rendered | RenderFailure | RenderUnchecked;

export interface Rendered {
  status: "rendered";
  /** In repo-server's order, lists flattened, duplicates kept, without Argo CD's tracking marks. */
  documents: Document[];
  sources: ResolvedSource[];
  /** Set when some output is missing, such as a subchart out of reach. Never empty. */
  partial?: UncheckedCause[];
  /** The APIs that a chart insists on, and that were taken to be served because the repository has them. */
  assumedApis?: string[];
  /** The APIs that a chart asks about, and that it was not told of though the cluster may serve them. */
  openApis?: string[];
  /** The Helm and the Kustomize that rendered it. */
  tools?: { name: string; version: string }[];
  /** Fields that came out differently when the same input was rendered twice. */
  unstable: { ref: Ref; paths: Path[] }[];
  /** Some values are placeholders for encrypted or vault values, so no error may rest on a value. */
  placeholders: boolean;
}

/** Argo CD would fail to render it too. The message is the tool's own, and free of Secret values. */
export interface RenderFailure {
  status: "failed";
  cause: "tool" | "revision" | "path";
  message: string;
  location?: Location;
}

/** We could not render it, but Argo CD may. */
export interface RenderUnchecked {
  status: "unchecked";
  cause: UncheckedCause;
}

export interface ResolvedSource {
  repoURL: string;
  /** As the spec has it. */
  targetRevision: string;
  /** The commit, chart version or digest that it resolved to. */
  revision: string;
  /** `merge`: the target branch of this repository. `floating`: another branch or a version range. */
  follows: "merge" | "floating" | "pinned";
  /** The remote chart of this source, or the remote dependencies of a local chart. */
  charts: { name: string; version: string }[];
}

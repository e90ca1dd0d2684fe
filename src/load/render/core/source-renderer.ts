import type { Snapshot } from "../../../io/git/snapshot.ts";
import type { Tool } from "../../../io/tools/toolbox.ts";
import type { Source } from "../../../model/argocd/source.ts";
import type { Side } from "../../../model/inputs/inputs.ts";
import type { ResolvedSource } from "../../../model/inputs/render.ts";
import type { Document } from "../../../model/kube/document.ts";
import type { UncheckedCause } from "../../../model/unchecked.ts";
import type { ClusterChecks } from "./cluster-checks.ts";
import type { RenderContext } from "./context.ts";
import type { RenderTarget } from "./target.ts";
import type { Workspace } from "./workspace.ts";

/** One source of one Application, with its files at hand. repo-server has the same name for it. */
export interface ManifestRequest {
  /** With `.argocd-source.yaml` applied. */
  source: Source;
  files: Snapshot;
  /** The source's folder in `files`. */
  path: string;
  /** The build environment: `ARGOCD_APP_NAME` and the rest. */
  variables: Record<string, string>;
  /** The other sources' files, by `$name`. */
  refs: ReadonlyMap<string, Snapshot>;
  side: Side;
}

/** A render with everything fetched. The same `key` and `workspace` give the same output. */
export interface Recipe {
  key: unknown;
  workspace: Workspace;
  /** `root` holds the workspace. Throws `Refused` with the tool's message. */
  run(root: string): Promise<Document[]>;
  /** Its templates name a function whose result changes, so it is rendered twice. */
  mayVary?: boolean;
  /** Its program leaves the workspace as it found it, so the next render can use the same folder. */
  writesNothing?: boolean;
  /** It reads the network, so its output is not kept. */
  floats?: boolean;
  /** Says why a failure with this message may be ours rather than the repository's. */
  ourFault?(message: string): UncheckedCause | undefined;
  /** The Helm and the Kustomize that it runs. */
  tools?: Pick<Tool, "name" | "version">[];
  /** What its charts ask about the cluster. */
  clusterChecks?: ClusterChecks;
  /** What could not be fetched, and why. */
  missing?: UncheckedCause[];
  placeholders?: boolean;
  /** Whether a failure may be due to the placeholders for encrypted values. By default, any but a syntax error may. */
  needsPlainValues?(message: string): boolean;
  charts?: ResolvedSource["charts"];
}

export interface SourceRenderer {
  /** The files and folders of `request.files` that it can read, there or not: too many rather than too few. */
  reads(request: ManifestRequest, context: RenderContext): Promise<string[]>;
  prepare(request: ManifestRequest, target: RenderTarget, context: RenderContext): Promise<Recipe>;
}

/** Go's `os.Expand`, as Argo CD uses it: an unknown variable becomes empty, and `$$` is a dollar sign. */
export function expand(text: string, variables: Record<string, string>): string {
  return text.replace(/\$(?:\{([^}]*)\}|([*#$@!?\d-])|(\w+))/g, (_, braced, special, plain) => {
    const name: string = braced ?? special ?? plain;
    if (name === "$") return "$";
    return Object.hasOwn(variables, name) ? (variables[name] ?? "") : "";
  });
}

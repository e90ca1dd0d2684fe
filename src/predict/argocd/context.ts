import type { Application } from "../../model/argocd/application.ts";
import type { Lua } from "../../model/argocd/health-script.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import type { ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Rendered } from "../../model/inputs/render.ts";
import type { Json } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { SyntaxCheck } from "../../model/syntax.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { Denial } from "./project.ts";

/** Runs a jq program and gives its outputs: none if it fails. */
export type Jq = (input: Json, program: string) => Json[];

/** The real interpreters and parsers, as pure functions. */
export interface Interpreters {
  jq: Jq;
  lua: Lua;
  syntax: SyntaxCheck;
}

/** One Application, with one spec, looking at one commit. */
export interface SyncContext extends Interpreters {
  id: string;
  application: Application;
  version: ApplicationVersion;
  /** What its project has against an object. */
  deny: (ref: Ref) => Denial | undefined;
  settings: Settings;
  /** Nothing says which Argo CD this is. */
  isVersionAssumed: boolean;
  cluster: ClusterState;
  render: Rendered;
  /** One of each object, hooks included, without the excluded kinds. */
  targets: Manifest[];
}

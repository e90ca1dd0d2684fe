import type { JsonObject } from "./json.ts";

/** Why syncplan cannot tell what Argo CD would do. `kind` is published in the plan's ledger. */
export type UncheckedCause = DownloadCause | MachineCause | RenderCause | DiscoveryCause | LedgerCause | LiveCause;

export type DownloadCause =
  | { kind: "offline"; host: string }
  | { kind: "source-not-allowed"; host: string; redirected: boolean }
  | { kind: "private-address"; host: string }
  | { kind: "unreachable"; host: string; code: string }
  | { kind: "access-denied"; url: string; status: number }
  | { kind: "http-error"; url: string; status: number }
  | { kind: "bad-download"; from: string; fault: "redirect-loop" | "no-index" | "no-json" | "wrong-digest" }
  | { kind: "bad-archive"; output: string }
  | { kind: "unsupported-url"; url: string }
  | { kind: "fetch-failed"; repository: string; output: string; mayUseCredential: boolean }
  | { kind: "unknown-host-key"; repository: string }
  | { kind: "bad-app-key"; app: string }
  | { kind: "unknown-repository-name"; name: string }
  | { kind: "not-in-local-folder"; repository: string; missing: string };

export type MachineCause =
  | { kind: "limit"; limit: "file" | "download" | "time" | "output" | "objects" | "memory"; subject: string }
  /** Without `output`, no installation was tried. */
  | { kind: "tool-missing"; tool: string; version: string; output?: string }
  | { kind: "tool-not-started"; tool: string; code: string }
  | { kind: "tool-failed"; tool: string; output: string }
  | { kind: "api-server-version"; version: string }
  | { kind: "missing-object"; path: string }
  /** The API server or Kyverno should have judged a write, and did not. */
  | { kind: "not-judged"; by: "api-server" | "kyverno"; cause: UncheckedCause }
  | { kind: "policy-failed"; policy: string; output: string }
  | { kind: "too-many-refusals" }
  | { kind: "rego-calls-out"; file: string; name: string }
  | { kind: "disk"; code: string }
  | { kind: "bug"; error: string; place: string };

/** A part of a source that could not be had. The rest may still render. */
export interface LeftOut {
  kind: "left-out";
  part: "subchart" | "chart" | "resource" | "submodule";
  name: string;
  cause: UncheckedCause;
}

/** An entry of `plugins` in `.syncplan.yaml`. */
export type PluginSetting =
  | { kustomize: Record<string, never>; buildOptions: string }
  | { directory: { include: string; jsonnet: Partial<Record<"extVars" | "tlas", { name: string; value: string }[]>> } };

export type RenderCause =
  | LeftOut
  | { kind: "outside-repository"; path: string; namedIn?: string }
  | { kind: "submodule"; path: string }
  | { kind: "git-lfs"; path: string }
  | { kind: "jsonnet-import"; file: string }
  | { kind: "file-parameter-name" }
  | { kind: "values-scheme"; scheme: string }
  | { kind: "remote-schema" }
  | { kind: "remote-not-followed" }
  | { kind: "kustomize-version"; version: string }
  | { kind: "kustomize-flags"; flags: string[] }
  | { kind: "kustomize-plugin" }
  /** `file` is one that only a plugin can render, in a source that names none. `equivalent` is read from its definition in Git. */
  | { kind: "plugin-missing"; plugin?: string; file?: string; equivalent?: PluginSetting }
  | { kind: "plugin-unsandboxed"; plugin: string }
  | { kind: "plugin-edited"; plugin: string }
  | { kind: "plugin-needs"; plugin: string; need: "cluster" | "network" | "secret" | "program" }
  | { kind: "encrypted-values"; output: string }
  /** A chart renders only if the cluster serves these APIs, and nothing says whether it does. */
  | { kind: "needs-api"; apis: string[] }
  /** Whether the change deletes these depends on whether the cluster serves those APIs. */
  | { kind: "data-behind-api"; apis: string[]; resources: { kind: string; name: string }[] }
  /** A chart refuses the Kubernetes version that was assumed. */
  | { kind: "needs-kubernetes-version"; assumed: string; output: string };

/** An entry of `roots` in `.syncplan.yaml`. */
export interface RootSetting {
  path: string;
  instance?: string;
  valueFiles?: string;
  values?: JsonObject;
}

export type DiscoveryCause =
  | { kind: "outside-generator"; set: string; generator: string }
  /** `output` is the failure that a made-up cluster led to. */
  | { kind: "unknown-clusters"; output?: string }
  | { kind: "go-template"; output: string }
  | { kind: "template-option"; option: string }
  | { kind: "nested-too-deep"; depth: number }
  /** Argo CD refuses the file or the set, and keeps the Applications that it made from it before. `looseFile`: nothing deploys the file. */
  | { kind: "invalid-source"; output: string; looseFile?: string }
  /** `roots` are the ways to install it that the files suggest. */
  | { kind: "root-needs-values"; output?: string; roots?: RootSetting[] }
  /** With `output`, the files were rendered by themselves, and that failed. */
  | { kind: "no-known-application"; output?: string };

export type LedgerCause =
  | { kind: "fails-on-both-sides"; output: string }
  /** The target branch does not render, and neither does its recent history. */
  | { kind: "old-side-fails"; output: string }
  | { kind: "awaits-promotion"; branch: string }
  /** Fields, options or annotations of Argo CD that are unsupported or unknown. `holder` is prose. */
  | { kind: "unsupported"; holder: string; names: string[] }
  | { kind: "partly-ignored"; set: string }
  /** The target branch's `.syncplan.yaml`, which may name roots. */
  | { kind: "invalid-config" }
  | { kind: "merge-conflict" }
  /** Nothing says what became of it. */
  | { kind: "unaccounted" };

export type LiveCause =
  | { kind: "argocd-status"; host: string; status: number }
  | { kind: "argocd-timeout"; host: string; seconds: number }
  /** Without `code`, it answered with something other than its API. */
  | { kind: "argocd-unreachable"; host: string; code?: string }
  | { kind: "argocd-lacks-application" }
  | { kind: "argocd-unreadable-application" };

/** A file, an object or another repository that declares Applications. */
export type DeclaringSource =
  | { type: "file"; path: string }
  | { type: "object"; kind: string; name: string }
  | { type: "repository"; url: string; revision: string };

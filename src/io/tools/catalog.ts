import { bundledTools } from "../../model/argocd/version.ts";
import { CHECKSUMS } from "./checksums.ts";

/** A program that syncplan can install. */
export interface ToolSpec {
  name: string;
  /** The release that Argo CD bundles. */
  version: string;
  /** The copies on the PATH that serve. */
  accepts: RegExp;
  versionArgs: string[];
  conda: { packages: string[]; program: string };
  /** `{os}` and `{arch}` are Go's names; `{Os}` and `{machine}` are those of `uname`. */
  archive: string;
  /** SHA-256 or SHA-512 by `os-arch`, or the URL of the release's list of checksums. */
  checksums: Record<string, string> | string;
}

function minorOf(version: string): string {
  return version.replace(/\.\d+$/, "");
}

function sameMajorAs(version: string): RegExp {
  return new RegExp(`^v?${Number.parseInt(version, 10)}\\.`);
}

function helm(version: string): ToolSpec {
  return {
    name: "helm",
    version,
    accepts: sameMajorAs(version),
    versionArgs: ["version", "--short"],
    conda: { packages: [`kubernetes-helm=${minorOf(version)}`], program: "helm" },
    archive: `https://get.helm.sh/helm-v${version}-{os}-{arch}.tar.gz`,
    checksums: CHECKSUMS[`helm ${version}`] ?? {},
  };
}

function kustomize(version: string): ToolSpec {
  return {
    name: "kustomize",
    version,
    accepts: sameMajorAs(version),
    versionArgs: ["version"],
    conda: { packages: [`kustomize=${minorOf(version)}`], program: "kustomize" },
    archive: `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv${version}/kustomize_v${version}_{os}_{arch}.tar.gz`,
    checksums: CHECKSUMS[`kustomize ${version}`] ?? {},
  };
}

const HELMFILE: ToolSpec = {
  name: "helmfile",
  version: "1.5.2",
  accepts: /^v?1\./,
  versionArgs: ["--version"],
  conda: { packages: ["helmfile=1.5"], program: "helmfile" },
  archive: "https://github.com/helmfile/helmfile/releases/download/v1.5.2/helmfile_1.5.2_{os}_{arch}.tar.gz",
  checksums: "https://github.com/helmfile/helmfile/releases/download/v1.5.2/helmfile_1.5.2_checksums.txt",
};

/** conda-forge has Jsonnet only as a Python module. */
const JSONNET: ToolSpec = {
  name: "jsonnet",
  version: "0.21.0",
  accepts: /^v?0\.[2-9]\d\./,
  versionArgs: ["--version"],
  conda: { packages: ["jsonnet>=0.21"], program: "python" },
  archive: "https://github.com/google/go-jsonnet/releases/download/v0.21.0/go-jsonnet_{Os}_{machine}.tar.gz",
  checksums: "https://github.com/google/go-jsonnet/releases/download/v0.21.0/checksums.txt",
};

export const TOOL_NAMES = ["helm", "kustomize", "helmfile", "jsonnet"] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

export function toolSpec(name: ToolName, argocdVersion: string): ToolSpec {
  const bundled = bundledTools(argocdVersion);
  return { helm: helm(bundled.helm), kustomize: kustomize(bundled.kustomize), helmfile: HELMFILE, jsonnet: JSONNET }[
    name
  ];
}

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

const HELM_3: ToolSpec = {
  name: "helm",
  version: "3.19.4",
  accepts: /^v?3\./,
  versionArgs: ["version", "--short"],
  conda: { packages: ["kubernetes-helm=3.19"], program: "helm" },
  archive: "https://get.helm.sh/helm-v3.19.4-{os}-{arch}.tar.gz",
  checksums: {
    "darwin-amd64": "d9c9b1fc499c54282c4127c60cdd506da2c6202506b708a2b45fb6dfdb318f43",
    "darwin-arm64": "7e82ca63fe80a298cecefad61d0c10bc47963ff3551e94ab6470be6393a6a74b",
    "linux-amd64": "759c656fbd9c11e6a47784ecbeac6ad1eb16a9e76d202e51163ab78504848862",
    "linux-arm64": "9e1064f5de43745bdedbff2722a1674d0397bc4b4d8d8196d52a2b730909fe62",
  },
};

const HELM_4: ToolSpec = {
  ...HELM_3,
  version: "4.2.1",
  accepts: /^v?4\./,
  conda: { packages: ["kubernetes-helm=4.2"], program: "helm" },
  archive: "https://get.helm.sh/helm-v4.2.1-{os}-{arch}.tar.gz",
  checksums: {
    "darwin-amd64": "2a21c9f368d608bcf6eb794ebc06514eb6b529a846b60fe4a43dea7bcce65228",
    "darwin-arm64": "896472d2ec0740c60f64a9df0fc30d478beee38a1a2a6ed91aa6e6ee177c1575",
    "linux-amd64": "479dca836e5b45e8bd222400c5591b0e3a647378f03ff96597180db97c17fdae",
    "linux-arm64": "596b9a73d366c1e72ce67d595c22805480e30914593aafbc9f547694e72814db",
  },
};

const KUSTOMIZE: ToolSpec = {
  name: "kustomize",
  version: "5.8.1",
  accepts: /^v?5\./,
  versionArgs: ["version"],
  conda: { packages: ["kustomize=5.8"], program: "kustomize" },
  archive:
    "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.8.1/kustomize_v5.8.1_{os}_{arch}.tar.gz",
  checksums: {
    "darwin-amd64": "ee7cf0c1e3592aa7bb66ba82b359933a95e7f2e0b36e5f53ed0a4535b017f2f8",
    "darwin-arm64": "8886f8a78474e608cc81234f729fda188a9767da23e28925802f00ece2bab288",
    "linux-amd64": "029a7f0f4e1932c52a0476cf02a0fd855c0bb85694b82c338fc648dcb53a819d",
    "linux-arm64": "0953ea3e476f66d6ddfcd911d750f5167b9365aa9491b2326398e289fef2c142",
  },
};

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
  const [major = 0, minor = 0] = argocdVersion.replace(/^v/, "").split(".").map(Number);
  const helm = major > 3 || (major === 3 && minor >= 5) ? HELM_4 : HELM_3;
  return { helm, kustomize: KUSTOMIZE, helmfile: HELMFILE, jsonnet: JSONNET }[name];
}

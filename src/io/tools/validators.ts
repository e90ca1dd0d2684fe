import { minorOf } from "../../model/kube/api.ts";
import { NotChecked } from "../errors.ts";
import type { ToolSpec } from "./catalog.ts";
import { ENVTEST_RELEASES } from "./envtest-releases.ts";

const ENVTEST = "https://github.com/kubernetes-sigs/controller-tools/releases/download";

function envtestRelease(minor: number): Pick<ToolSpec, "version" | "archive" | "checksums"> {
  const [version, checksums] = Object.entries(ENVTEST_RELEASES).find(([release]) => minorOf(release) === minor) ?? [];
  if (!version || !checksums) throw new NotChecked({ kind: "api-server-version", version: `1.${minor}` });
  const archive = `${ENVTEST}/envtest-v${version}/envtest-v${version}-{os}-{arch}.tar.gz`;
  return { version, archive, checksums: checksums === "published" ? `${archive}.sha512` : checksums };
}

/** Throws `NotChecked` for a version that we know no release of. */
export function apiServerSpec(kubernetesVersion: string): ToolSpec {
  const minor = minorOf(kubernetesVersion);
  return {
    name: "kube-apiserver",
    accepts: new RegExp(`^v?1\\.${minor}\\.`),
    versionArgs: ["--version"],
    conda: { packages: [`kubernetes-server=1.${minor}`], program: "kube-apiserver" },
    ...envtestRelease(minor),
  };
}

export const ETCD: ToolSpec = {
  ...envtestRelease(34),
  name: "etcd",
  version: "3.x",
  accepts: /^v?3\.([4-9]|\d\d)\./,
  versionArgs: ["--version"],
  conda: { packages: ["etcd>=3.4"], program: "etcd" },
};

export const KYVERNO: ToolSpec = {
  name: "kyverno",
  version: "1.17.1",
  accepts: /^v?1\.(1[4-9]|[2-9]\d)\./,
  versionArgs: ["version"],
  conda: { packages: ["kyverno-cli=1.17"], program: "kyverno" },
  archive: "https://github.com/kyverno/kyverno/releases/download/v1.17.1/kyverno-cli_v1.17.1_{os}_{machine}.tar.gz",
  checksums: "https://github.com/kyverno/kyverno/releases/download/v1.17.1/checksums.txt",
};

export const CONFTEST: ToolSpec = {
  name: "conftest",
  version: "0.68.0",
  // A build that calls itself `dev` gives only OPA's version.
  accepts: /^v?(0\.[6-9]\d|1\.\d+)\./,
  versionArgs: ["--version"],
  conda: { packages: ["conftest=0.68"], program: "conftest" },
  archive:
    "https://github.com/open-policy-agent/conftest/releases/download/v0.68.0/conftest_0.68.0_{Os}_{machine}.tar.gz",
  checksums: "https://github.com/open-policy-agent/conftest/releases/download/v0.68.0/checksums.txt",
};

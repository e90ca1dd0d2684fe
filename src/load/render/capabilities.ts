import { Refused } from "../../io/errors.ts";
import { loadKubernetesApi } from "../../io/kubernetes.ts";
import type { Session } from "../session.ts";
import type { Target } from "./job.ts";

export interface Capabilities {
  kubeVersion: string;
  /** Each `group/version` and `group/version/Kind`, joined by commas. */
  apiVersions: string;
}

/** What Argo CD tells a renderer about the cluster, unless the source says otherwise. */
export async function capabilitiesOf(
  target: Target,
  session: Session,
  override: { kubeVersion?: string; apiVersions?: string[] } = {},
): Promise<Capabilities> {
  const version = override.kubeVersion || target.kubernetesVersion.replace(/^v?\d+\.\d+$/, "$&.0");
  const kubeVersion = /^\s*v?(\d+(\.\d+)+)/.exec(version)?.[1];
  if (!kubeVersion) throw new Refused(`could not parse kubernetes version ${version}`);
  if (override.apiVersions?.length) return { kubeVersion, apiVersions: override.apiVersions.join(",") };
  const apiVersions = await session.apiVersions.get(
    [target.kubernetesVersion, ...target.apiVersions].join(),
    async () => {
      const { resources } = await loadKubernetesApi(target.kubernetesVersion);
      const builtIn = resources.map(({ group, version, kind }) => `${group ? `${group}/` : ""}${version}/${kind}`);
      const names = [...builtIn, ...target.apiVersions].flatMap((name) => [name, name.replace(/\/[A-Z]\w*$/, "")]);
      return [...new Set(names)].sort().join(",");
    },
  );
  return { kubeVersion, apiVersions };
}

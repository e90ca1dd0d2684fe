import { Refused } from "../../../io/errors.ts";
import { loadKubernetesApi } from "../../../io/kubernetes.ts";
import type { ContentMemo } from "../../../util/content-memo.ts";
import { unique } from "../../../util/group.ts";
import { Memo } from "../../../util/memo.ts";
import type { RenderTarget } from "./target.ts";

export interface Capabilities {
  kubeVersion: string;
  /** Each `group/version` and `group/version/Kind`, joined by commas. */
  apiVersions: string;
}

async function listApis({ kubernetesVersion, apiVersions }: RenderTarget, memo: ContentMemo): Promise<string> {
  const { resources } = await loadKubernetesApi(kubernetesVersion, memo);
  const builtIn = resources.map(({ group, version, kind }) => `${group ? `${group}/` : ""}${version}/${kind}`);
  const names = [...builtIn, ...apiVersions].flatMap((name) => [name, name.replace(/\/[A-Z]\w*$/, "")]);
  return unique(names).sort().join(",");
}

export class CapabilityLists {
  readonly #apis = new Memo<Promise<string>>();
  readonly #memo: ContentMemo;

  constructor(memo: ContentMemo) {
    this.#memo = memo;
  }

  /** What Argo CD tells a renderer about the cluster, unless the source says otherwise. */
  async of(
    target: RenderTarget,
    override: { kubeVersion?: string; apiVersions?: string[] } = {},
  ): Promise<Capabilities> {
    const version = override.kubeVersion || target.kubernetesVersion.replace(/^v?\d+\.\d+$/, "$&.0");
    const kubeVersion = /^\s*v?(\d+(\.\d+)+)/.exec(version)?.[1];
    if (!kubeVersion) throw new Refused(`could not parse kubernetes version ${version}`);
    if (override.apiVersions?.length) return { kubeVersion, apiVersions: override.apiVersions.join(",") };
    const key = [target.kubernetesVersion, ...target.apiVersions].join();
    return { kubeVersion, apiVersions: await this.#apis.get(key, () => listApis(target, this.#memo)) };
  }
}

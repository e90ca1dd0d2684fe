import { NotChecked } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { loadKubernetesApi } from "../../io/kubernetes.ts";
import type { RenderFailure } from "../../model/inputs/render.ts";
import type { ContentMemo } from "../../util/content-memo.ts";
import { unique } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { isWithin, joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { ClusterChecks } from "./core/cluster-checks.ts";
import type { ManifestRequest } from "./core/source-renderer.ts";
import type { RenderTarget } from "./core/target.ts";
import type { RecipeResult } from "./recipe-runner.ts";

/** Kubernetes versions to retry with: one older and one newer than any that a chart is likely to demand. */
const OTHER_VERSIONS = ["1.25", "1.99"];

/** Renders the same source for another cluster. */
type Retry = (target: RenderTarget) => Promise<RecipeResult>;

/** Finds out whether a chart fails only because of what we guessed about its cluster. */
export class ClusterGuesses {
  readonly #repos: Repos;
  readonly #evidence = new Memo<Promise<string[]>>();

  constructor(repos: Repos) {
    this.#repos = repos;
  }

  /**
   * Retries a failed render with the APIs that the repository provides. A failure that no guess explains is returned as
   * it is. Throws `NotChecked` where only a setting can tell.
   */
  async reconsider(
    failure: RenderFailure,
    checks: ClusterChecks,
    request: ManifestRequest,
    target: RenderTarget,
    retry: Retry,
  ): Promise<{ result: RecipeResult; assumedApis: string[] }> {
    const stated = request.source.helm ?? request.source.kustomize;
    const wanted = await openApis(checks, request, target, this.#repos.memo);
    const withApis = (apis: string[]): RenderTarget => ({ ...target, apiVersions: [...target.apiVersions, ...apis] });
    const hopeful = wanted.length ? await retry(withApis(wanted)) : failure;
    if (!("status" in hopeful)) {
      const needed = await fewestOf(wanted, async (apis) => !("status" in (await retry(withApis(apis)))));
      const lacking = await this.#notOffered(needed, request);
      if (lacking.length) throw new NotChecked({ kind: "needs-api", apis: lacking });
      return { result: await retry(withApis(needed)), assumedApis: needed };
    }
    if (target.assumesVersion && !stated?.kubeVersion) await checkVersion(hopeful, checks, withApis(wanted), retry);
    return { result: hopeful, assumedApis: [] };
  }

  /**
   * The APIs of which Git shows no sign: no CRD of the group, and no object of it outside the chart's own templates.
   */
  async #notOffered(apis: string[], { side, files, path }: ManifestRequest): Promise<string[]> {
    const own = this.#repos.subject.trees[side].files;
    const lacking: string[] = [];
    for (const api of apis) {
      const found = await this.#evidence.get(`${side} ${api}`, () => filesOffering(api, own));
      if (!found.some((file) => files !== own || !isWithin(file, joinPath(path, "templates")))) lacking.push(api);
    }
    return lacking;
  }
}

/** The APIs that a chart asks about, where nothing that it is told gives the answer. */
export async function openApis(
  { apis }: ClusterChecks,
  { source }: ManifestRequest,
  target: RenderTarget,
  memo: ContentMemo,
): Promise<string[]> {
  if (!apis.length || target.listsAllApis || (source.helm ?? source.kustomize)?.apiVersions?.length) return [];
  const { resources } = await loadKubernetesApi(target.kubernetesVersion, memo);
  const builtIn = new Set(resources.map(({ group }) => group));
  const isTold = (api: string): boolean => target.apiVersions.some((told) => `${told}/`.startsWith(`${api}/`));
  // Leave out built-in groups: a chart asks for their old versions only to support old clusters.
  return apis.filter((api) => !builtIn.has(api.split("/")[0] ?? "") && !isTold(api));
}

/** Leaves out one item at a time, for as long as the rest is enough. */
async function fewestOf(items: string[], isEnough: (items: string[]) => Promise<boolean>): Promise<string[]> {
  let kept = items;
  for (const item of items) {
    const rest = kept.filter((other) => other !== item);
    if (rest.length && (await isEnough(rest))) kept = rest;
  }
  return kept;
}

async function checkVersion(
  failure: RenderFailure,
  checks: ClusterChecks,
  target: RenderTarget,
  retry: Retry,
): Promise<void> {
  const error = new NotChecked({
    kind: "needs-kubernetes-version",
    assumed: target.kubernetesVersion,
    output: failure.message,
  });
  if (failure.message.includes("chart requires kubeVersion")) throw error;
  if (!checks.kubeVersion) return;
  const named = failure.message.match(/\b1\.\d\d\b/g)?.slice(0, 2) ?? [];
  for (const kubernetesVersion of unique([...OTHER_VERSIONS, ...named]))
    if (!("status" in (await retry({ ...target, kubernetesVersion })))) throw error;
}

async function filesOffering(api: string, files: Snapshot): Promise<string[]> {
  const [group = "", version = ""] = api.split("/");
  const offers = (text: string): boolean => {
    if (!text.includes(group)) return false;
    const lines = new Set(text.split("\n").map((line) => line.replace(/["']/g, "").trim()));
    return (
      lines.has(`apiVersion: ${group}/${version}`) ||
      (lines.has("kind: CustomResourceDefinition") && lines.has(`group: ${group}`))
    );
  };
  const found: string[] = [];
  for (const file of files.files().filter((path) => /\.ya?ml$/.test(path)))
    if (offers(await files.text(file).catch(() => ""))) found.push(file);
  return found;
}

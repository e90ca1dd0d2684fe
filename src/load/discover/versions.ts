import { attempt } from "../../io/errors.ts";
import { isExactVersion } from "../../io/remote/versions.ts";
import type { VersionSource } from "../../model/argocd/version.ts";
import { compareVersions, DEFAULT_ARGOCD, versionInstalledBy } from "../../model/argocd/version.ts";
import type { Config } from "../../model/config/config.ts";
import { stringAt } from "../../model/json.ts";
import { parentOf } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { KnownInstance } from "../open/request.ts";
import type { RepoServer } from "../render/core/target.ts";
import type { InstanceScope } from "./scan/clusters.ts";
import { isInScope } from "./scan/clusters.ts";
import type { Scan } from "./scan/scan.ts";
import { looksRetired } from "./scan/scan.ts";

type KnownVersion = Pick<RepoServer, "version" | "versionFrom">;

interface Installed {
  path: string;
  version: string;
  /** An image's tag overrides the chart's. */
  isFromChart: boolean;
}

/**
 * The Argo CD that a version of the argo-cd chart installs. If it cannot be downloaded, our table gives the minor
 * version.
 */
async function versionOfChart(
  repository: string,
  constraint: string,
  { downloads }: Repos,
): Promise<string | undefined> {
  const chart = repository ? await attempt(downloads.chart(repository, "argo-cd", constraint)) : undefined;
  if (chart && !(chart instanceof Error))
    return stringAt(await chart.files.object("Chart.yaml"), "appVersion")?.replace(/^v/, "");
  return isExactVersion(constraint) ? versionInstalledBy(constraint) : undefined;
}

/** Tells which version each Argo CD runs: by its server, else the configuration, else what the target branch installs. */
export class ArgoCdVersions {
  readonly #config: Config;
  readonly #known: readonly KnownInstance[];
  readonly #installed: Installed[];

  private constructor(config: Config, known: readonly KnownInstance[], installed: Installed[]) {
    this.#config = config;
    this.#known = known;
    this.#installed = installed;
  }

  static async read(scans: Scan[], known: readonly KnownInstance[], repos: Repos): Promise<ArgoCdVersions> {
    const isConfigured = repos.config.argocdVersion !== undefined;
    const hints = isConfigured
      ? []
      : scans.flatMap(({ versions }) => versions).filter(({ path }) => !looksRetired(path));
    const installed = hints.map(async ({ hint, path }): Promise<Installed[]> => {
      const version = "version" in hint ? hint.version : await versionOfChart(hint.repository, hint.chart, repos);
      return version ? [{ path, version, isFromChart: "chart" in hint }] : [];
    });
    return new ArgoCdVersions(repos.config, known, (await Promise.all(installed)).flat());
  }

  of(scope: InstanceScope): KnownVersion {
    const { instances, argocdVersion } = this.#config;
    const names = [...this.#known.map(({ instance }) => instance), ...Object.keys(instances)];
    const isOwn = (name: string): boolean => isInScope(name, scope, names);
    const configured = Object.entries(instances).find(([name]) => isOwn(name))?.[1].argocdVersion;
    // With only one live server, it is this instance's, even if the operator calls it something else.
    const [onlyServer] = this.#known.length === 1 && !configured ? this.#known : [];
    const candidates: [VersionSource, string | undefined][] = [
      ["live", (this.#known.find(({ instance }) => isOwn(instance)) ?? onlyServer)?.version],
      ["configuration", configured ?? argocdVersion],
      ["git", this.#inGit(scope)],
    ];
    const [versionFrom = "assumed", version = DEFAULT_ARGOCD] = candidates.find(([, found]) => found) ?? [];
    return { version: version.replace(/^v/, ""), versionFrom };
  }

  /** Where several files disagree, the oldest version counts, since it has the fewest guards against a deletion. */
  #inGit({ instance }: InstanceScope): string | undefined {
    const named = this.#installed.filter(({ path }) => instance && path.split(/[/._]/).includes(instance));
    const all = named.length ? named : this.#installed;
    const overridden = new Set(all.filter(({ isFromChart }) => !isFromChart).map(({ path }) => parentOf(path)));
    return all
      .filter(({ isFromChart, path }) => !isFromChart || !overridden.has(parentOf(path)))
      .map(({ version }) => version)
      .sort(compareVersions)[0];
  }
}

import type { Monitor } from "../../io/progress.ts";
import type { RuntimeSettings } from "../../io/settings/settings.ts";
import type { LiveFacts } from "../../model/argocd/live.ts";
import type { Config } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import type { ContentMemo } from "../../util/content-memo.ts";

export interface LoadRequest extends Monitor {
  /** A work tree, or a bare mirror. */
  repo: string;
  /** The target branch's tip. By default, the repository's default branch. */
  base?: string;
  /** The change. By default, the working tree. */
  head?: string;
  /** Texts, by path, that take the place of the change's own in a scratch commit. */
  edited?: ReadonlyMap<string, string>;
  /** The repository's identity, where that is not `origin`'s URL. */
  url?: string;
  /** Further URLs that mean this repository, such as its SSH address on another host. */
  otherUrls?: string[];
  /** The branch that `base` stands for, where `base` is not its name. */
  targetBranch?: string;
  /** What `targetRevision: HEAD` follows. By default `origin/HEAD`, else `main` or `master`, else the target branch. */
  defaultBranch?: string;
  /** A file on disk, in place of the target branch's `.syncplan.yaml`. */
  configFile?: string;
  /** The operator's central policy, applied to the repository's configuration before it is validated. */
  policy?: (repositoryConfig: JsonObject) => JsonObject;
  /** Told which configuration governs, once it has been read. */
  onConfig?: (config: Config) => void;
  /**
   * Called with the paths that the rendered Applications read, whether or not they exist, and with those that their
   * counterparts in earlier environments read.
   */
  onReads?: (paths: string[], ofEarlierStages: string[]) => void;
  /** With live access: told what the plan rests on in Argo CD. */
  onLiveFacts?: (facts: LiveFacts) => void;
  known?: KnownInstance[];
  /** Render only the Applications of these names, and their neighbours. */
  only?: ReadonlySet<string>;
  /** Take no shortcut: render every Application and ask every question. Tests hold the ordinary plan equal to this one. */
  exhaustive?: boolean;
  /** What earlier loads of this repository have parsed. It changes the cost, never the result. */
  memo?: ContentMemo;
  runtime: RuntimeSettings;
}

/** What one Argo CD's API says that it holds. Git's own declaration of the same object wins. */
export interface KnownInstance {
  instance: string;
  /** Undefined when it could not be asked. */
  version?: string;
  applications: JsonObject[];
  projects: JsonObject[];
  clusters: KnownCluster[];
}

export interface KnownCluster {
  name: string;
  server: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  kubernetesVersion?: string;
  apiVersions?: string[];
}

import { Cache } from "../../io/disk/cache.ts";
import { removeAbandonedScratch, type Scratch, withScratch } from "../../io/disk/scratch.ts";
import { NotChecked, UnusableInput } from "../../io/errors.ts";
import {
  branchTip,
  type Checkout,
  commitEdits,
  commitWorkingTree,
  merge,
  openCheckout,
  resolveRef,
} from "../../io/git/checkout.ts";
import { GitError, git } from "../../io/git/git.ts";
import { ObjectStore } from "../../io/git/objects.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { repositoryId, withoutPassword } from "../../io/git/url.ts";
import type { Subject } from "../../io/remote/repositories.ts";
import { toolSpec } from "../../io/tools/catalog.ts";
import { openToolchain, type Toolchain } from "../../io/tools/toolchain.ts";
import { DEFAULT_ARGOCD } from "../../model/argocd/version.ts";
import type { Config } from "../../model/config/config.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { bothSides, eachSide } from "../../model/inputs/sides.ts";
import { ContentMemo } from "../../util/content-memo.ts";
import { unique } from "../../util/group.ts";
import { nameOf } from "../../util/paths.ts";
import { configPathIn, InvalidConfig, parseConfig, readConfig } from "./config.ts";
import { guessUrl } from "./identity.ts";
import { openRepos, type Repos } from "./repos.ts";
import type { LoadRequest } from "./request.ts";

/** `change` compares two commits. `commit` reads `head` alone, as if it were the default branch. */
type Mode = "change" | "commit";

const REMOTE_URL = /^([\w+]+:\/\/[^/]|[^/]+:[^/])/;

/** What lasts for one load. Loads share only the cache on disk and the request's `memo`. */
export interface Opened {
  repos: Repos;
  toolchain: Toolchain;
  commits: Sides<string>;
  conflicts: string[];
  problems: Problem[];
  assumptions: Assumption[];
}

async function resolveBase(checkout: Checkout, request: LoadRequest): Promise<{ commit: string; branch?: string }> {
  if (request.base) return resolveRef(checkout, request.base);
  const branch = request.targetBranch ?? request.defaultBranch ?? checkout.defaultBranch;
  const commit = branch && branchTip(checkout, branch);
  if (commit) return { commit, branch };
  if (branch) throw new UnusableInput(`there is no branch "${branch}" in ${checkout.path}. Name the base with --base.`);
  const current = await git(checkout.path, ["branch", "--show-current"]);
  return resolveRef(checkout, current || "HEAD");
}

/** The target branch's configuration governs the plan. The change's own is only checked, so that merging it breaks nothing. */
async function configure(
  files: Sides<Snapshot>,
  request: LoadRequest,
): Promise<Pick<Opened, "problems" | "assumptions"> & { config: Config }> {
  const read = (side: Snapshot): Promise<Config | UnusableInput> =>
    readConfig(side, request).catch((error) => (error instanceof UnusableInput ? error : Promise.reject(error)));
  const paths = eachSide((side) => configPathIn(files[side]) ?? "\0");
  const isEdited = !request.configFile && files.base.stat(paths.base)?.id !== files.head.stat(paths.head)?.id;
  const current = await read(files.base);
  const next = isEdited ? await read(files.head) : current;
  if (current instanceof Error) {
    if (next instanceof Error) throw current;
    const assumptions: Assumption[] = [{ kind: "config-mended", path: paths.base }];
    return { config: await parseConfig("", "the central policy", request.policy), problems: [], assumptions };
  }
  const assumptions: Assumption[] = isEdited ? [{ kind: "config-edited" }] : [];
  if (!(next instanceof Error)) return { config: current, problems: [], assumptions };
  const location = { path: paths.head, line: next instanceof InvalidConfig ? next.line : undefined };
  return {
    config: current,
    problems: [{ kind: "invalid-config", faults: next.message, location }],
    assumptions: [],
  };
}

/** Every name under which Applications may mean this repository. */
async function identify(
  request: LoadRequest,
  checkout: Checkout,
  files: Snapshot,
  { aliases }: Config,
): Promise<Pick<Subject, "url" | "ids"> & Pick<Opened, "assumptions">> {
  const given = withoutPassword(request.url ?? checkout.origin);
  const isNamed = Boolean(request.url) || aliases.length > 0 || REMOTE_URL.test(given);
  const guessed = isNamed ? undefined : await guessUrl(files);
  const url = given || withoutPassword(guessed ?? "");
  return {
    url,
    ids: [url, ...(guessed ? [guessed] : []), ...(request.otherUrls ?? []), ...aliases].map(repositoryId),
    assumptions: guessed ? [{ kind: "repository-url", url: withoutPassword(guessed) }] : [],
  };
}

async function nameBranches(
  request: LoadRequest,
  checkout: Checkout,
  baseBranch: string | undefined,
): Promise<Pick<Subject, "targetBranch" | "defaultBranch">> {
  const defaultBranch = request.defaultBranch ?? checkout.defaultBranch;
  const named = request.targetBranch ?? baseBranch ?? defaultBranch;
  const targetBranch = (named ?? (await git(checkout.path, ["branch", "--show-current"]))) || "main";
  return { targetBranch, defaultBranch: defaultBranch ?? targetBranch };
}

/**
 * Notes the files whose Git objects the clone lacks, as they may declare Applications. Throws if the change edits one.
 */
function missingFiles({ subject: { trees }, changes }: Repos): Assumption[] {
  const missing = SIDES.flatMap((side) => {
    const { files } = trees[side];
    return files.files().filter((path) => files.entry(path)?.isMissing && /\.(ya?ml|json)$/.test(path));
  });
  const [path] = changes.within(missing);
  if (path) throw new NotChecked({ kind: "missing-object", path });
  return missing.length ? [{ kind: "missing-files", paths: unique(missing) }] : [];
}

async function open(request: LoadRequest, mode: Mode, scratch: Scratch): Promise<Opened> {
  const { runtime, memo = new ContentMemo() } = request;
  const checkout = await openCheckout(request.repo, scratch.folder);
  const target = mode === "change" ? await resolveBase(checkout, request) : undefined;
  const own = request.head
    ? (await resolveRef(checkout, request.head)).commit
    : await commitWorkingTree(checkout, scratch.folder);
  const head = request.edited?.size ? await commitEdits(checkout, own, request.edited, scratch.folder) : own;
  const commits = { base: target?.commit ?? head, head };
  const { result, conflicts } =
    commits.base === head ? { result: head, conflicts: [] } : await merge(checkout, commits.base, head, own);
  const store = new ObjectStore(checkout.path, runtime.limits.fileBytes, checkout.env, memo);
  scratch.defer(() => store.close());
  const files = await bothSides(
    (side) => store.snapshot(side === "head" ? result : commits.base),
    commits.base === result,
  );
  const { config, problems, assumptions } = await configure(files, request);
  request.onConfig?.(config);

  const identity = await identify(request, checkout, files.head, config);
  const subject: Subject = {
    checkout,
    url: identity.url,
    ids: identity.ids,
    ...(await nameBranches(request, checkout, target?.branch)),
    trees: eachSide((side) => ({ files: files[side], revision: commits[side], follows: "merge" })),
  };
  const cache = new Cache(runtime.cacheDir, runtime.untrusted ? repositoryId(subject.url) : "");
  const repos = await openRepos({ ...request, memo }, subject, config, cache, scratch);
  scratch.defer(() => removeAbandonedScratch().catch(() => {}));
  scratch.defer(() => cache.trim(runtime.limits.cacheBytes));
  const toolchain = openToolchain(request, cache, scratch.folder);
  if (files.head.files().some((path) => nameOf(path) === "Chart.yaml")) {
    // Asking Helm for its version can go on while the repository is scanned.
    const findingHelm = toolchain.tools.find(toolSpec("helm", DEFAULT_ARGOCD)).catch(() => {});
    scratch.defer(() => findingHelm);
  }
  return {
    repos,
    toolchain,
    commits,
    conflicts,
    problems,
    assumptions: [...assumptions, ...identity.assumptions, ...missingFiles(repos)],
  };
}

/** Reads the trees and the configuration, and closes all when `work` ends. Throws `UnusableInput`. */
export function withRepository<T>(request: LoadRequest, mode: Mode, work: (opened: Opened) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    request.signal?.throwIfAborted();
    try {
      return await work(await open(request, mode, scratch));
    } catch (error) {
      if (error instanceof NotChecked) throw new UnusableInput(error.message);
      if (!(error instanceof GitError)) throw error;
      throw new UnusableInput(
        `Git cannot read ${request.repo}: ${error.message}. If an object is missing, run git fetch --refetch.`,
      );
    }
  });
}

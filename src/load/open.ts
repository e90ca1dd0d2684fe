import { UnusableInput } from "../io/errors.ts";
import { branchTip, type Checkout, commitWorkingTree, merge, openCheckout, resolveRef } from "../io/git/checkout.ts";
import { git } from "../io/git/git.ts";
import { ObjectStore } from "../io/git/objects.ts";
import type { Snapshot } from "../io/git/snapshot.ts";
import { repositoryId, withoutPassword } from "../io/git/url.ts";
import type { Config } from "../model/config/config.ts";
import type { Problem, Sides } from "../model/inputs.ts";
import { code } from "../model/prose.ts";
import { bothSides, eachSide } from "../model/sides.ts";
import { configPathIn, parseConfig, readConfig } from "./config.ts";
import { guessUrl } from "./discover/identity.ts";
import type { LoadRequest } from "./request.ts";
import { openSession, type Session, withScratch } from "./session.ts";

export interface Opened {
  session: Session;
  commits: Sides<string>;
  conflicts: string[];
  problems: Problem[];
  assumptions: string[];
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

/** The target branch's configuration rules. The change's own is only checked, so that merging it breaks nothing. */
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
    const assumptions = [
      `The target branch's ${code(paths.base)} is invalid. This change mends it, and is planned with the defaults.`,
    ];
    return { config: await parseConfig("", "the central policy", request.policy), problems: [], assumptions };
  }
  const assumptions = isEdited ? [`The edit to ${code(".syncplan.yaml")} takes effect once it is merged.`] : [];
  if (!(next instanceof Error)) return { config: current, problems: [], assumptions };
  const location = { path: paths.head, line: Number(/:(\d+):/.exec(next.message)?.[1]) || undefined };
  const fix = "Correct it: once merged, it would stop every plan.";
  return {
    config: current,
    problems: [{ kind: "invalid-file", introduced: true, message: next.message, fix, location }],
    assumptions: [],
  };
}

/** Reads the two trees and the configuration. With `single`, `head` alone is read, and stands for the default branch. */
export function withSession<T>(
  request: LoadRequest,
  single: boolean,
  work: (opened: Opened) => Promise<T>,
): Promise<T> {
  return withScratch(async (scratch, defer) => {
    request.signal?.throwIfAborted();
    const checkout = await openCheckout(request.repo, scratch);
    const target = single ? undefined : await resolveBase(checkout, request);
    const head = request.head
      ? (await resolveRef(checkout, request.head)).commit
      : await commitWorkingTree(checkout, scratch);
    const commits = { base: target?.commit ?? head, head };
    const { result, conflicts } =
      commits.base === head ? { result: head, conflicts: [] } : await merge(checkout, commits.base, head);
    const store = new ObjectStore(checkout.path, request.runtime.limits.fileBytes, checkout.env);
    defer(() => store.close());
    const files = await bothSides(
      (side) => store.snapshot(side === "head" ? result : commits.base),
      commits.base === result,
    );
    const { config, problems, assumptions } = await configure(files, request);
    request.onConfig?.(config);

    const given = withoutPassword(request.url ?? checkout.origin);
    const guessed =
      request.url || config.aliases.length || /^([\w+]+:\/\/[^/]|[^/]+:[^/])/.test(given)
        ? undefined
        : await guessUrl(files.head);
    if (guessed)
      assumptions.push(
        `This clone has no remote ${code("origin")}, so it is taken to be ${code(withoutPassword(guessed))}.`,
      );
    const url = given || withoutPassword(guessed ?? "");
    const knownDefault = request.defaultBranch ?? checkout.defaultBranch;
    const targetBranch =
      request.targetBranch ??
      target?.branch ??
      knownDefault ??
      (await git(checkout.path, ["branch", "--show-current"]));
    const subject = {
      checkout,
      url,
      ids: [url, ...(guessed ? [guessed] : []), ...(request.otherUrls ?? []), ...config.aliases].map(repositoryId),
      targetBranch: targetBranch || "main",
      defaultBranch: knownDefault ?? (targetBranch || "main"),
      trees: eachSide((side) => ({ files: files[side], revision: commits[side], follows: "merge" as const })),
    };
    return work({
      session: openSession(request, subject, config, scratch, defer),
      commits,
      conflicts,
      problems,
      assumptions,
    });
  });
}

import { copyFile, mkdir, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { UnusableInput } from "../errors.ts";
import { commitOf, git, tryGit } from "./git.ts";
import { withoutPassword } from "./url.ts";

/** The repository under review, as it is on disk. */
export interface Checkout {
  /** The work tree's root, or the bare repository. */
  path: string;
  gitDir: string;
  bare: boolean;
  shallow: boolean;
  /** It has every branch and tag of its origin, so a name that it lacks does not exist. */
  complete: boolean;
  origin: string;
  /** Commit ids, by full name. */
  refs: Map<string, string>;
  defaultBranch: string | undefined;
  /** Sends new objects to a scratch folder: planning never writes to the repository. */
  env: NodeJS.ProcessEnv;
}

export const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "syncplan"],
    [`GIT_${role}_EMAIL`, "syncplan@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

export async function openCheckout(repo: string, scratch: string): Promise<Checkout> {
  const facts = ["--is-bare-repository", "--is-shallow-repository", "--absolute-git-dir", "--git-path", "objects"];
  const format = "--format=%(refname) %(objectname) %(*objectname) %(symref)";
  const [about, remote, listing] = await Promise.all([
    tryGit(repo, ["rev-parse", ...facts, "--show-cdup"]),
    tryGit(repo, ["config", "--get-regexp", "^remote\\.origin\\.(url|fetch)$"]),
    tryGit(repo, ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes/origin"]),
  ]).catch((error) => {
    throw error.code === "ENOENT" ? new UnusableInput("git is not on the PATH. Install Git 2.38 or later.") : error;
  });
  if (about.code !== 0) throw new UnusableInput(`${repo} cannot be read as a Git repository: ${about.stderr.trim()}`);
  const [bare, shallow, gitDir = "", objects = "", up = ""] = about.stdout.toString().split("\n");
  const settings = remote.stdout.toString();
  const rows = [...listing.stdout.toString().matchAll(/^(\S+) (\S+) (\S*) (\S*)$/gm)];
  const refs = new Map(rows.map(([, name = "", id = "", peeled]) => [name, peeled || id]));
  const originHead = rows.find(([, name]) => name === "refs/remotes/origin/HEAD")?.[4];
  await mkdir(join(scratch, "objects"));
  return {
    path: resolve(repo, up),
    gitDir,
    bare: bare === "true",
    shallow: shallow === "true",
    complete: bare !== "true" && shallow !== "true" && !/\.fetch \+?refs\/heads\/[^*]/.test(settings),
    origin: withoutPassword(/\.url (.*)/.exec(settings)?.[1] ?? ""),
    refs,
    defaultBranch: branchName(originHead ?? "") ?? ["main", "master"].find((name) => branchTip({ refs }, name)),
    env: {
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(repo, objects)),
    },
  };
}

function branchName(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
}

/** Argo CD reads the origin, so its copy of a branch comes first. */
export function branchTip({ refs }: Pick<Checkout, "refs">, name: string): string | undefined {
  return refs.get(`refs/remotes/origin/${name}`) ?? refs.get(`refs/heads/${name}`);
}

/** The commit that the user's `ref` means, and the branch if it names one. */
export async function resolveRef(checkout: Checkout, ref: string): Promise<{ commit: string; branch?: string }> {
  for (const prefix of ["", "refs/tags/", "refs/heads/", "refs/remotes/", "refs/remotes/origin/"]) {
    const commit = ref.endsWith("HEAD") ? undefined : checkout.refs.get(prefix + ref);
    if (commit) return { commit, branch: branchName(prefix + ref) };
  }
  const commit = await commitOf(checkout.path, ref);
  if (commit) return { commit };
  throw new UnusableInput(`unknown ref "${ref}" in ${checkout.path}. Check its spelling, or run git fetch.`);
}

/** A commit of the working tree, untracked files included; `HEAD` itself when nothing is edited. */
export async function commitWorkingTree(checkout: Checkout, scratch: string): Promise<string> {
  const { commit } = await resolveRef(checkout, "HEAD");
  if (checkout.bare) return commit;
  const [index, copy] = [join(checkout.gitDir, "index"), join(scratch, "index")];
  const original = await stat(index).catch(() => undefined);
  if (original) {
    await copyFile(index, copy);
    // Keep the index's time: Git compares it with each file's to tell whether it must read the file again.
    await utimes(copy, original.atime, original.mtime);
  }
  const options = { env: { ...checkout.env, ...IDENTITY, GIT_INDEX_FILE: copy }, config: { "core.safecrlf": "false" } };
  await git(checkout.path, ["add", "--all"], options);
  const [tree, committed] = await Promise.all([
    git(checkout.path, ["write-tree"], options),
    git(checkout.path, ["rev-parse", `${commit}^{tree}`]),
  ]);
  if (tree === committed) return commit;
  return git(checkout.path, ["commit-tree", "--no-gpg-sign", "-p", commit, "-m", "Working tree", tree], options);
}

/** A commit on top of `parent`, in which these files have these texts. */
export async function commitEdits(
  checkout: Checkout,
  parent: string,
  texts: ReadonlyMap<string, string>,
  scratch: string,
): Promise<string> {
  const env = { ...checkout.env, ...IDENTITY, GIT_INDEX_FILE: join(scratch, "edited-index") };
  const run = (args: string[], input?: string): Promise<string> => git(checkout.path, args, { env, input });
  await run(["read-tree", parent]);
  for (const [path, text] of texts) {
    const blob = await run(["hash-object", "-w", "--stdin"], text);
    await run(["update-index", "-z", "--index-info"], `100644 ${blob}\t${path}\0`);
  }
  return run(["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Edits", await run(["write-tree"])]);
}

/** What merging `head` into `base` gives: a tree or a commit, and the files in conflict. */
export async function merge(
  { path, env }: Pick<Checkout, "path" | "env">,
  base: string,
  head: string,
  unedited = head,
): Promise<{ result: string; conflicts: string[] }> {
  // From a scratch commit, with its fixed date, Git would walk the whole history. Its parent gives the same answer.
  const ancestor = (await tryGit(path, ["merge-base", base, unedited], { env })).stdout.toString().trim();
  if (ancestor === base) return { result: head, conflicts: [] };
  if (!ancestor) {
    throw new UnusableInput("the two commits share no history here. In a shallow clone, run git fetch --unshallow.");
  }
  const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { code, stdout, stderr } = await tryGit(path, ["merge-tree", ...flags, base, head], { env });
  const [result, ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  if (result && (code === 0 || code === 1)) return { result, conflicts };
  const isUsageError = code === 129 || /unknown rev --write-tree/.test(stderr);
  throw new UnusableInput(
    `git merge-tree failed${isUsageError ? "; it needs Git 2.38 or later" : ""}: ${stderr.trim()}`,
  );
}

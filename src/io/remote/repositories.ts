import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Side, Sides } from "../../model/inputs/inputs.ts";
import type { ResolvedSource } from "../../model/inputs/render.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { attempt, NotChecked, Refused } from "../errors.ts";
import type { Checkout } from "../git/checkout.ts";
import { commitOf, git } from "../git/git.ts";
import { ObjectStore } from "../git/objects.ts";
import { Snapshot } from "../git/snapshot.ts";
import { repositoryId, withoutPassword } from "../git/url.ts";
import type { RemoteAccess } from "./access.ts";
import { readFolder } from "./archive.ts";
import { localFolderFor } from "./downloads.ts";
import { type GitRemote, openRemote } from "./git-remote.ts";
import { findRevision } from "./revisions.ts";
import type { Submodules } from "./submodules.ts";
import { fetchSubmodules } from "./submodules.ts";

/** The files that a source reads. */
export interface Tree {
  files: Snapshot;
  revision: string;
  follows: ResolvedSource["follows"];
}

/** The repository under review. */
export interface Subject {
  checkout: Checkout;
  /** Every `repositoryId` that means it. */
  ids: string[];
  url: string;
  targetBranch: string;
  defaultBranch: string;
  trees: Sides<Tree>;
}

const MAX_SUBMODULE_DEPTH = 4;

interface Wanted {
  revision: string;
  tagPrefix?: string;
}

function unknownRevision(revision: string, hint = ""): Refused {
  return new Refused(`unable to resolve '${revision}' to a commit SHA${hint}`, undefined, "revision");
}

/** Turns a Git source's `repoURL` and `targetRevision` into files. */
export class Repositories {
  readonly #subject: Subject;
  readonly #access: RemoteAccess;
  readonly #stores = new Map<string, ObjectStore>();
  readonly #isOwn = new Memo<boolean>();
  readonly #trees = new Memo<Promise<Tree>>();
  readonly #remotes = new Memo<Promise<{ remote: GitRemote; refs: Map<string, string> }>>();

  constructor(subject: Subject, access: RemoteAccess) {
    this.#subject = subject;
    this.#access = access;
  }

  isOwn(url: string): boolean {
    return this.#isOwn.get(url, () => this.#subject.ids.includes(repositoryId(url)));
  }

  /** Only a source that tracks the target branch moves with the merge. */
  moves(url: string, revision = ""): boolean {
    const { targetBranch, defaultBranch } = this.#subject;
    const branch = revision === "" || revision === "HEAD" ? defaultBranch : revision.replace(/^refs\/heads\//, "");
    return branch === targetBranch && this.isOwn(url);
  }

  async open(url: string, revision: string | undefined, side: Side, tagPrefix?: string): Promise<Tree> {
    if (this.moves(url, revision)) return this.#subject.trees[side];
    return this.#trees.get(keyOf(repositoryId(url), revision, tagPrefix), () =>
      this.#withSubmodules(url, { revision: revision || "HEAD", tagPrefix }, 0),
    );
  }

  submodulesOf(files: Snapshot, url: string, depth = 0): Promise<Submodules> {
    return fetchSubmodules(files, url, async (inner, commit) => {
      const open = (): Promise<Tree> => this.#withSubmodules(inner, { revision: commit }, depth + 1);
      return (await this.#trees.get(keyOf(repositoryId(inner), commit, depth), open)).files;
    });
  }

  async #withSubmodules(url: string, wanted: Wanted, depth: number): Promise<Tree> {
    const tree = await this.#find(url, wanted);
    if (depth >= MAX_SUBMODULE_DEPTH) return tree;
    return { ...tree, files: tree.files.withSubmodules(await this.submodulesOf(tree.files, url, depth)) };
  }

  #find(url: string, wanted: Wanted): Promise<Tree> {
    if (this.isOwn(url)) return this.#own(wanted);
    const folder = localFolderFor(this.#access.runtime, url);
    return folder ? this.#mapped(url, folder, wanted) : this.#remote(url, wanted);
  }

  close(): void {
    for (const store of this.#stores.values()) store.close();
  }

  /**
   * A revision of this repository. A full clone has every ref, while a mirror or a shallow clone may have to ask its
   * origin.
   */
  async #own(wanted: Wanted): Promise<Tree> {
    const { revision } = wanted;
    const { checkout, url, defaultBranch } = this.#subject;
    const refs = new Map(checkout.refs);
    for (const [ref, commit] of checkout.refs) refs.set(ref.replace("refs/remotes/origin/", "refs/heads/"), commit);
    const local = await this.#local(checkout.path, refs, revision === "HEAD" ? { revision: defaultBranch } : wanted);
    if (local && (!checkout.bare || local.follows === "pinned")) return local;
    if (checkout.complete) throw unknownRevision(revision, ". If it is new, run git fetch --tags.");
    const fetched = await attempt(this.#remote(url, wanted));
    if (fetched instanceof NotChecked && local) return local;
    if (fetched instanceof Error) throw fetched;
    return fetched;
  }

  async #mapped(url: string, folder: string, wanted: Wanted): Promise<Tree> {
    const missing = new NotChecked({
      kind: "not-in-local-folder",
      repository: withoutPassword(url),
      missing: wanted.revision,
    });
    if (!existsSync(folder)) throw missing;
    if (!existsSync(join(folder, ".git")) && !existsSync(join(folder, "HEAD"))) {
      const files = Snapshot.of(await readFolder(folder));
      return { files, revision: files.entry("")?.id ?? "", follows: "floating" };
    }
    const listing = await git(folder, ["show-ref", "--head"]).catch(() => "");
    const rows = [...listing.matchAll(/^(\w+) (.+)$/gm)];
    const refs = new Map(
      rows.map(([, id = "", ref = ""]) => [ref.replace(/^refs\/remotes\/origin\//, "refs/heads/"), id]),
    );
    return (await this.#local(folder, refs, wanted)) ?? Promise.reject(missing);
  }

  async #local(repo: string, refs: Map<string, string>, { revision, tagPrefix }: Wanted): Promise<Tree | undefined> {
    const found = findRevision(refs, revision, tagPrefix);
    const commit = found && (await commitOf(repo, found.commit));
    return found && commit ? this.#tree(repo, commit, found.follows) : undefined;
  }

  async #remote(url: string, { revision, tagPrefix }: Wanted): Promise<Tree> {
    const { remote, refs } = await this.#remotes.get(repositoryId(url), async () => {
      const opened = await openRemote(url, this.#access);
      return { remote: opened, refs: await opened.refs() };
    });
    const other = /^refs\/(?!heads|tags)[\w./-]+$/.test(revision);
    const found = other
      ? ({ commit: keyOf(Date.now()), ref: revision, follows: "floating" } as const)
      : findRevision(refs, revision, tagPrefix);
    const fetched = found && (await remote.fetch(found));
    if (!found || !fetched) throw unknownRevision(revision);
    return this.#tree(fetched.mirror, fetched.commit, found.follows);
  }

  async #tree(repo: string, commit: string, follows: Tree["follows"]): Promise<Tree> {
    const store = this.#stores.get(repo) ?? new ObjectStore(repo, this.#access.runtime.limits.fileBytes);
    this.#stores.set(repo, store);
    return { files: await store.snapshot(commit), revision: commit, follows };
  }
}
